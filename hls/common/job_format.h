/* The job format: what the driver writes, the wrapper routes and the cores read. This is its only
 * definition. C and C++ include it; scripts/generators/job_format.py reads it for the RTL, for
 * Python and for the manual, so each member of an enum stays a `NAME = number,` or
 * `NAME = FALCON_FIELD(...),` line. Released numbers never change. */
#ifndef FALCON_JOB_FORMAT_H_
#define FALCON_JOB_FORMAT_H_

#include <stdint.h>

/* A field of a record of little-endian 64-bit words. Bits that no field names are zero. */
#define FALCON_FIELD(word, lowest_bit, bits) ((word) << 12 | (lowest_bit) << 6 | ((bits) - 1))
#define FALCON_FIELD_WORD(field) ((field) >> 12)
#define FALCON_FIELD_SHIFT(field) ((field) >> 6 & 63)
#define FALCON_FIELD_MASK(field) (~(uint64_t)0 >> (63 - ((field) & 63)))

/* `words` is an array. FALCON_PUT needs the field to be zero, and the value to fit. */
#define FALCON_GET(words, field) \
  ((words)[FALCON_FIELD_WORD(field)] >> FALCON_FIELD_SHIFT(field) & FALCON_FIELD_MASK(field))
#define FALCON_PUT(words, field, value) \
  ((words)[FALCON_FIELD_WORD(field)] |= (uint64_t)(value) << FALCON_FIELD_SHIFT(field))

/* A job is a header and then its sections, in the order of falcon_job_section, each padded to whole
 * words (the padding's value is ignored). A section that the opcode and flags do not use must be
 * empty. A core reads every word that the header announces, whatever is wrong with the job, and
 * writes exactly one result. */
enum falcon_job_header {
  FALCON_HEADER_VERSION = FALCON_FIELD(0, 0, 8),
  FALCON_HEADER_OPCODE = FALCON_FIELD(0, 8, 8),
  FALCON_HEADER_CORE = FALCON_FIELD(0, 16, 8),
  FALCON_HEADER_FLAGS = FALCON_FIELD(0, 24, 8),
  FALCON_HEADER_KEY_HANDLE = FALCON_FIELD(0, 32, 32),
  FALCON_HEADER_FORMAT = FALCON_FIELD(1, 0, 8),
  FALCON_HEADER_LOGN = FALCON_FIELD(1, 8, 8),
  FALCON_HEADER_KEY_BYTES = FALCON_FIELD(1, 16, 16),
  FALCON_HEADER_MESSAGE_BYTES = FALCON_FIELD(1, 32, 32),
  FALCON_HEADER_SIGNATURE_BYTES = FALCON_FIELD(2, 0, 16),
  FALCON_HEADER_CONTEXT_BYTES = FALCON_FIELD(2, 16, 16),
  FALCON_HEADER_NONCE_BYTES = FALCON_FIELD(2, 32, 16),
  FALCON_HEADER_SEED_BYTES = FALCON_FIELD(2, 48, 16),
};

enum falcon_job_section {
  FALCON_SECTION_KEY = 0,
  FALCON_SECTION_SIGNATURE = 1,
  FALCON_SECTION_CONTEXT = 2,
  FALCON_SECTION_NONCE = 3,
  FALCON_SECTION_MESSAGE = 4,
  FALCON_SECTION_SEED = 5,
};

/* A result is this word and then up to two sections, each padded with zeros to whole words. Both
 * are empty unless the status is FALCON_STATUS_OK. */
enum falcon_job_result {
  FALCON_RESULT_STATUS = FALCON_FIELD(0, 0, 8),
  FALCON_RESULT_FIRST_BYTES = FALCON_FIELD(0, 32, 16),
  FALCON_RESULT_SECOND_BYTES = FALCON_FIELD(0, 48, 16),
};

/* An entry of the submission ring. The last piece of a SIGN may ask for a check: the wrapper then
 * has that verifier judge the signature in the result buffer, and completes the job only after the
 * verdict. Unless the piece is also the first, the verifier's context stands right behind the job.
 */
enum falcon_job_descriptor {
  FALCON_DESCRIPTOR_JOB_ADDRESS = FALCON_FIELD(0, 0, 64),
  FALCON_DESCRIPTOR_RESULT_ADDRESS = FALCON_FIELD(1, 0, 64),
  FALCON_DESCRIPTOR_JOB_BYTES = FALCON_FIELD(2, 0, 32),
  FALCON_DESCRIPTOR_RESULT_BYTES = FALCON_FIELD(2, 32, 32),
  FALCON_DESCRIPTOR_TAG = FALCON_FIELD(3, 0, 16),
  FALCON_DESCRIPTOR_CHECK_CORE = FALCON_FIELD(3, 16, 4),
  /* Of the public key. Zero asks for no check, and the other two fields are then zero too. */
  FALCON_DESCRIPTOR_CHECK_KEY_BYTES = FALCON_FIELD(3, 20, 12),
  /* From the job's address to the public key, in bytes: signed, and a multiple of 8. */
  FALCON_DESCRIPTOR_CHECK_KEY_OFFSET = FALCON_FIELD(3, 32, 32),
};

/* An entry of the completion ring. The phase is 1 on the first lap of the ring, then alternates. */
enum falcon_job_completion {
  FALCON_COMPLETION_TAG = FALCON_FIELD(0, 0, 16),
  FALCON_COMPLETION_STATUS = FALCON_FIELD(0, 16, 8),
  /* A verifier has accepted the signature. */
  FALCON_COMPLETION_CHECKED = FALCON_FIELD(0, 24, 1),
  FALCON_COMPLETION_PHASE = FALCON_FIELD(0, 31, 1),
  FALCON_COMPLETION_CYCLES = FALCON_FIELD(0, 32, 32),
};

enum falcon_job_layout {
  FALCON_JOB_VERSION = 1,
  FALCON_JOB_HEADER_WORDS = 3,
  FALCON_JOB_NONCE_BYTES = 40,
  /* The hash state between two pieces of a message. Opaque to the host; it holds no key or seed. */
  FALCON_JOB_CONTEXT_BYTES = 248,
  FALCON_JOB_DESCRIPTOR_WORDS = 4,
  /* The lowest bit of FALCON_FLAG_KEY_SLOT. */
  FALCON_JOB_KEY_SLOT_SHIFT = 4,
};

/* The high nibble names the kind of core; `core` counts within that kind. */
enum falcon_job_opcode {
  /* message -> the same bytes. Served by the wrapper. */
  FALCON_OP_LOOPBACK = 0x01,
  /* key (private), non-zero key_handle -> public key. */
  FALCON_OP_LOAD_KEY = 0x10,
  /* nonce (first piece) or context (later pieces), message; in the last piece also seed, format
   * and key_handle -> signature (last piece) or context (earlier pieces). */
  FALCON_OP_SIGN = 0x11,
  /* With key_handle 0, wipes all of the signer's keys and its working memory. With another, wipes
   * the key in the slot that the flags name and all working memory, and leaves the other keys. */
  FALCON_OP_ZEROIZE = 0x12,
  /* logn, seed -> private key, public key. */
  FALCON_OP_GENERATE_KEYPAIR = 0x20,
  /* The same for SOLMAE. */
  FALCON_OP_GENERATE_SOLMAE_KEYPAIR = 0x21,
  /* Wipes the key generator. */
  FALCON_OP_ZEROIZE_KEYGEN = 0x22,
  /* signature (first and last piece), context (later pieces), message; in the last piece also key
   * (public) and format -> only a status (last piece) or context (earlier pieces). */
  FALCON_OP_VERIFY = 0x30,
  /* Wipes the verifier. */
  FALCON_OP_ZEROIZE_VERIFIER = 0x32,
};

/* The pieces are those of SIGN and VERIFY. A whole message is both first and last, a middle piece
 * is neither. Every piece but the last holds a multiple of 8 message bytes. */
enum falcon_job_flag {
  FALCON_FLAG_FIRST_PIECE = 0x01,
  FALCON_FLAG_LAST_PIECE = 0x02,
  /* Tests only; set in every piece. The nonce section holds the seed, the nonce is the first 40
   * bytes of SHAKE256(seed), and the sampler's seeds follow them in that stream. */
  FALCON_FLAG_NONCE_FROM_SEED = 0x04,
  /* Two bits that name one of a signer's expanded keys, in LOAD_KEY, SIGN and ZEROIZE. A slot that
   * the signer lacks is BAD_FLAGS. */
  FALCON_FLAG_KEY_SLOT = 0x30,
};

enum falcon_job_signature_format {
  FALCON_FORMAT_ANY = 0, /* verification only */
  FALCON_FORMAT_COMPRESSED = 1,
  FALCON_FORMAT_PADDED = 2,
  FALCON_FORMAT_CT = 3,
};

enum falcon_job_status {
  FALCON_STATUS_OK = 0x00,

  /* The job is malformed. A loaded key stays loaded. */
  FALCON_STATUS_BAD_VERSION = 0x01,
  FALCON_STATUS_BAD_OPCODE = 0x02,
  FALCON_STATUS_BAD_FLAGS = 0x03,
  FALCON_STATUS_BAD_FORMAT = 0x04,
  FALCON_STATUS_BAD_DEGREE = 0x05,  /* logn, in the job or in a key's header, is not 9 or 10 */
  FALCON_STATUS_BAD_SECTION = 0x06, /* a section is missing, unexpected or of the wrong length */
  FALCON_STATUS_BAD_CONTEXT = 0x07,
  FALCON_STATUS_BAD_KEY_HANDLE = 0x08, /* LOAD_KEY with handle 0 */
  FALCON_STATUS_KEY_NOT_LOADED = 0x09, /* the signer holds no key, or one of another handle */
  FALCON_STATUS_NO_SUCH_SCHEME = 0x0A, /* the design was built without the job's scheme */

  /* The key is refused. After LOAD_KEY, no key is loaded. */
  FALCON_STATUS_KEY_HEADER = 0x10,
  FALCON_STATUS_KEY_LENGTH = 0x11,
  FALCON_STATUS_KEY_COEFFICIENT = 0x12,
  FALCON_STATUS_KEY_NOT_INVERTIBLE = 0x13,
  FALCON_STATUS_KEY_NOT_NTRU = 0x14,     /* no small G gives fG - gF = q */
  FALCON_STATUS_KEY_OUT_OF_RANGE = 0x15, /* a tree leaf is outside the sampler's range */

  /* The signature does not verify. */
  FALCON_STATUS_SIGNATURE_HEADER = 0x20,
  FALCON_STATUS_SIGNATURE_ENCODING = 0x21,
  FALCON_STATUS_SIGNATURE_MISMATCH = 0x22, /* to the key and message: its norm is over the bound */

  /* The core gave up. */
  FALCON_STATUS_RETRY_LIMIT = 0x30,
  FALCON_STATUS_KEY_INTEGRITY = 0x31,

  /* Reported by the wrapper. */
  FALCON_STATUS_NO_SUCH_CORE = 0x40,
  FALCON_STATUS_JOB_LENGTH = 0x41, /* the header disagrees with the length that was queued */
  FALCON_STATUS_BAD_ADDRESS = 0x42,
  FALCON_STATUS_RESULT_TOO_LARGE = 0x43,
  FALCON_STATUS_BUS_READ_ERROR = 0x44,
  FALCON_STATUS_BUS_WRITE_ERROR = 0x45,
  FALCON_STATUS_BAD_DESCRIPTOR = 0x46, /* it could not be read, or sets a reserved bit */
  FALCON_STATUS_CHECK_FAILED = 0x47,   /* the verifier did not accept the signature */
};

#endif /* FALCON_JOB_FORMAT_H_ */
