/* The seam between the public calls and what serves them: this process's own accelerator, or a
 * server. Above it are the handles, their lifetime and the checks on arguments. Below it are keys,
 * nonces and seeds.
 *
 * Any function may be called from many threads at once, and shut_down and wipe_key also while
 * others run, which then give FALCON_FPGA_ERROR_CLOSED. Failures are reported with fail(), and
 * cycles with set_last_cycles(), except in a batch. */
#ifndef FALCON_DRIVER_SERVICE_H_
#define FALCON_DRIVER_SERVICE_H_

#include <stdbool.h>

#include "errors.h"
#include "falcon_job.h"

enum {
  MAX_KEY_BYTES = FALCON_FPGA_PRIVATE_KEY_BYTES(1024),
  MAX_PUBLIC_KEY_BYTES = FALCON_FPGA_PUBLIC_KEY_BYTES(1024),
  FRESH_SEED_BYTES = 48, /* as much as the reference draws from the system */
  MOST_LOOPBACK_BYTES = 4096,
};

typedef falcon_input span;

/* The first member of a falcon_fpga_signer. */
typedef struct {
  void* state; /* the service's own, which starts as zeros */
  size_t private_key_bytes, public_key_bytes;
  uint8_t private_key[MAX_KEY_BYTES];        /* zeroed once wipe_key has returned */
  uint8_t* public_key;                       /* apart, so that a signer takes one locked page */
  char name[FALCON_FPGA_MAX_NAME_BYTES + 1]; /* of a server's key, in place of `private_key` */
  bool is_padded;
} signing_key;

static inline signing_key* key_of(falcon_fpga_signer* signer) { return (signing_key*)signer; }

/* An error unless this memory from falcon_fpga_secret_alloc is locked against swapping. */
falcon_fpga_status require_locked(const void* secret);

/* Unlike memcpy, it leaves nothing in vector registers, which signals and dumps save. */
void copy_secret(void* to, const void* from, size_t bytes);

/* A batch that nobody waits for. `finished` is called once, from any thread. */
typedef struct posted_batch {
  falcon_fpga_batch* batch;
  void (*finished)(struct posted_batch* posted);
} posted_batch;

/* With a key a stream signs; otherwise it verifies, and the service must copy both inputs. */
typedef struct {
  signing_key* key;
  falcon_fpga_format format;
  span public_key, signature;
} stream_purpose;

typedef struct service {
  /* The name must last until `destroy`. */
  falcon_fpga_status (*describe)(void* backend, falcon_fpga_info* info);
  /* Wipes all keys and lets go of the hardware. It may be called again, and from `progress`. This
   * and wipe_key give FALCON_FPGA_ERROR_BUSY only to be called later, from outside any call. */
  falcon_fpga_status (*shut_down)(void* backend);
  /* The last call, after shut_down. */
  void (*destroy)(void* backend);
  /* Called in a child during fork(), so only with async-signal-safe means. It returns whether the
   * device and its signers work in the child. If not, the service is never called again there. */
  bool (*after_fork)(void* backend);

  /* Optional. Called as the process ends, perhaps from a signal handler in the middle of another of
   * these functions, so it must not wait for a lock. */
  void (*at_exit)(void* backend);

  falcon_fpga_status (*report)(void* backend, char* json, size_t* json_bytes); /* optional */
  falcon_fpga_status (*clock_cycles)(void* backend, uint64_t* cycles);
  falcon_fpga_status (*loopback)(void* backend, span in, void* out);
  falcon_fpga_status (*self_test)(void* backend, bool reinstates);
  falcon_fpga_status (*zeroize)(void* backend);
  falcon_fpga_status (*run_job)(void* backend, span job, void* result, size_t* result_bytes);

  /* `seed.data` is NULL for a fresh key. Both outputs have room for their degree. */
  falcon_fpga_status (*generate_keypair)(void* backend, falcon_fpga_scheme scheme, unsigned degree,
                                         span seed, void* private_key, void* public_key);
  /* Optional. Only a service that has it is given keys with names. */
  falcon_fpga_status (*create_key)(void* backend, const char* name, falcon_fpga_scheme scheme,
                                   unsigned degree);
  size_t key_state_bytes;
  /* Fills in `public_key`, whose size is set unless the key has a name. A failure keeps nothing. */
  falcon_fpga_status (*load_key)(void* backend, signing_key* key);
  /* It may be called again, also at the same time, and after shut_down. */
  falcon_fpga_status (*wipe_key)(void* backend, signing_key* key);

  /* Runs a batch; a single signature or verification is a batch of one. Requests whose status is
   * not REQUEST_PENDING have been refused already. Each of the others is settled through batch.h,
   * which also has the calls for progress and cancelling. */
  void (*run)(void* backend, falcon_fpga_batch* batch);
  /* For queues. `post` returns at once. `drive` works on posted batches for a short while, and is
   * called as long as any of the queue's is unfinished. */
  void (*post)(void* backend, posted_batch* posted);
  void (*drive)(void* backend);

  /* No call but stream_free follows a failure or the end, and none at all is made in a forked
   * child. stream_free also follows a stream_open that has failed, once that has set `stream`. */
  falcon_fpga_status (*stream_open)(void* backend, const stream_purpose* purpose, void** stream,
                                    size_t* piece_bytes);
  /* Each piece but the last has `piece_bytes`. Only the last gives a signature, for which there is
   * FALCON_FPGA_MAX_SIGNATURE_BYTES of room; `signature` is otherwise NULL. */
  falcon_fpga_status (*stream_piece)(void* stream, span piece, bool ends, uint8_t* signature,
                                     size_t* signature_bytes);
  void (*stream_free)(void* stream);
} service;

/* What opening a backend gives. */
typedef struct {
  const struct service* service;
  void* backend;
} connection;

/* Drives an accelerator from this process. Copies the transport, and calls its `close` also when it
 * fails. */
falcon_fpga_status open_local(const falcon_fpga_transport* transport,
                              const falcon_fpga_options* options, connection* connected);

/* Parses NAME[:SETTING=VALUE,...], and opens that backend. */
falcon_fpga_status open_backend(const char* description, const falcon_fpga_options* options,
                                connection* connected);

#endif /* FALCON_DRIVER_SERVICE_H_ */
