/* What falcon-fpga-server and its clients say to each other over a Unix stream socket.
 *
 * Both directions carry frames: a header and a body, in the machine's byte order. A reply has its
 * request's id, and replies come in any order. A reply's code is a falcon_fpga_status, and the body
 * of a failure is its cause. A frame with id 0 answers nothing: with FALCON_FPGA_OK it is a
 * heartbeat, and otherwise it says why the server is hanging up.
 *
 * The client numbers its keys, streams and batches. A number means nothing to another client.
 * A client that opens a named key again sends the public key that it had, and gets no other. */
#ifndef FALCON_DRIVER_REMOTE_PROTOCOL_H_
#define FALCON_DRIVER_REMOTE_PROTOCOL_H_

#include <stdbool.h>
#include <string.h>

#include "falcon_fpga.h"

/* "FALCONsv". The header, the hello and the parting frame stay the same in every version. */
#define PROTOCOL_MAGIC UINT64_C(0x76734E4F434C4146)

enum {
  PROTOCOL_VERSION = 4,
  MAX_BODY_BYTES = 128 << 10,
  MAX_ENTRIES = 128,
  MAX_REPLY_BYTES = (MAX_ENTRIES + 1) * FALCON_FPGA_MAX_SIGNATURE_BYTES,
  CREDIT_BYTES = 4096,
  HEARTBEAT_MS = 250, /* while a request is unanswered */
};

typedef struct {
  uint32_t bytes; /* of the body */
  uint32_t id;
  uint16_t code;
  uint16_t count; /* of entries in the body */
  uint32_t option;
  uint64_t value; /* in a reply, the operation's cycles */
} frame_header;

/* clang-format off */
typedef enum {
  /*                     option    value     body             the reply's body */
  ASK_HELLO = 1,      /* version   magic     (`count` is 1 if it takes unchecked signatures) */
  ASK_GOODBYE,        /* wipes the client's keys, and the server hangs up */
  ASK_CANCEL,         /*           batch */
  ASK_INFO,           /*                                      falcon_fpga_info from INFO_OFFSET */
  ASK_REPORT,         /*                                      JSON */
  ASK_CLOCK,          /*                                      the count */
  ASK_LOOPBACK,       /*                     bytes            the same */
  ASK_SELF_TEST,      /* may put retired cores back */
  ASK_ZEROIZE,
  ASK_CREATE_KEY,     /* both      time      name: see below */
  ASK_RUN_JOB,        /* capacity            job              result */
  ASK_GENERATE,       /* degree    scheme    seed, or none    private key, public key */
  ASK_LOAD_KEY,       /*           key       private key      public key */
  ASK_OPEN_KEY,       /* name size key       name, public key public key; `option` is its format */
  ASK_CLOSE_KEY,      /*           key */
  ASK_SIGN,           /*           batch     entries          outcomes, signatures, cause */
  ASK_SIGN_SEEDED,    /*           batch     entries          the same */
  ASK_VERIFY,         /*           batch     entries          outcomes, cause */
  ASK_OPEN_STREAM,    /* batch     stream    one entry, which signs if it names a key */
  ASK_UPDATE_STREAM,  /*           stream    bytes */
  ASK_END_STREAM,     /*           stream    last bytes       signature, or none */
  ASK_FREE_STREAM,    /*           stream */
  ASK_ANNOUNCE,       /*           batch     announcements */
  ASK_LIMIT,
} request_code;
/* clang-format on */

/* ASK_CREATE_KEY's option is scheme << 16 | degree. Its time, in nanoseconds, becomes the file's,
 * by which the next server tells a request that is sent again from one for a name that is taken. */

#define INFO_OFFSET offsetof(falcon_fpga_info, version_major)

enum { PART_MESSAGE, PART_PUBLIC_KEY, PART_SIGNATURE, PART_COUNT };
enum { PART_SEED = PART_PUBLIC_KEY, PART_NONCE = PART_SIGNATURE };

/* One signature to make or check. Its parts follow it, unaligned. */
typedef struct {
  uint64_t key;
  uint32_t format;
  uint32_t part_bytes[PART_COUNT];
} entry_header;

/* In a batch's reply, `option` is the entry that the cause belongs to, and `count` its size. */
typedef struct {
  uint16_t status;
  uint16_t signature_bytes;
} entry_outcome;

/* How often a batch of several requests will use a named key, so that the audit takes one line. */
typedef struct {
  uint64_t key, count;
} announcement;

/* Each class of request has its own credits, so that no class waits for another. A client keeps its
 * unanswered requests within them, and so the server can always read on. */
typedef enum { CLASS_PROMPT, CLASS_BULK, CLASS_STREAM, CLASS_SLOW, CLASS_COUNT } request_class;
static const unsigned credits_of_class[CLASS_COUNT] = {384, 400, 160, 80};

static inline request_class class_of(const frame_header* request) {
  const unsigned code = request->code;
  if (code >= ASK_SELF_TEST && code <= ASK_GENERATE) return CLASS_SLOW;
  if (code == ASK_LOOPBACK || (code >= ASK_OPEN_STREAM && code <= ASK_END_STREAM)) {
    return CLASS_STREAM;
  }
  return request->count > 1 ? CLASS_BULK : CLASS_PROMPT;
}

/* Whether a request or its reply may hold a private key or a seed. */
static inline bool is_secret(const frame_header* request) {
  const unsigned code = request->code;
  return (code >= ASK_RUN_JOB && code <= ASK_LOAD_KEY) || code == ASK_SIGN_SEEDED;
}

/* What a request and its reply take of the server's memory. Locked memory is scarce and dear. */
static inline unsigned credits_of(const frame_header* request) {
  const unsigned code = request->code;
  const unsigned room = code == ASK_VERIFY ? 0 : FALCON_FPGA_MAX_SIGNATURE_BYTES;
  const unsigned reply = code == ASK_RUN_JOB    ? (unsigned)MAX_BODY_BYTES
                         : code == ASK_LOOPBACK ? request->bytes
                                                : request->count * room;
  return (is_secret(request) ? 12 : 1) + (request->bytes + reply) / CREDIT_BYTES;
}

/* Copies part of a body. memcpy would leave secrets in vector registers, which dumps hold. */
static inline void copy_body(const frame_header* request, void* to, const void* from,
                             size_t bytes) {
  if (is_secret(request)) {
    for (size_t i = 0; i < bytes; i++) ((volatile uint8_t*)to)[i] = ((const uint8_t*)from)[i];
  } else if (bytes) {
    memcpy(to, from, bytes);
  }
}

#endif /* FALCON_DRIVER_REMOTE_PROTOCOL_H_ */
