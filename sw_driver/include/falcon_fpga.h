/* falcon-fpga: Falcon (round 3) and SOLMAE, at degrees 512 and 1024, on the falcon_accel.
 *
 * Keys and signatures are in the standard encodings. A call blocks until it is done or has timed
 * out. Devices and signers may be shared between threads, whose jobs then overlap on the cores; a
 * stream belongs to one thread at a time. In a forked child, inherited handles can only be closed,
 * except for the devices and signers of the `server` backend.
 *
 * An output is a buffer and a `size_t* x_bytes`, which holds the buffer's size before the call and
 * the output's size after it. A pointer may be NULL when its size is 0. */
#ifndef FALCON_FPGA_H_
#define FALCON_FPGA_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FALCON_FPGA_API __attribute__((visibility("default")))
#define FALCON_FPGA_CHECKED FALCON_FPGA_API __attribute__((warn_unused_result))

#define FALCON_FPGA_VERSION "1.2.0"

/* Sizes in bytes. `degree` is 512 or 1024. Those of keys hold for both schemes. */
#define FALCON_FPGA_PRIVATE_KEY_BYTES(degree) ((degree) == 512 ? 1281u : 2305u)
#define FALCON_FPGA_PUBLIC_KEY_BYTES(degree) ((degree) == 512 ? 897u : 1793u)
#define FALCON_FPGA_COMPRESSED_MAX_BYTES(degree) ((degree) == 512 ? 752u : 1462u)
#define FALCON_FPGA_PADDED_BYTES(degree) ((degree) == 512 ? 666u : 1280u)
#define FALCON_FPGA_CT_BYTES(degree) ((degree) == 512 ? 809u : 1577u)
#define FALCON_FPGA_SOLMAE_SIGNATURE_BYTES(degree) ((degree) == 512 ? 666u : 1375u)
#define FALCON_FPGA_LONGEST_SIGNATURE_BYTES(degree) FALCON_FPGA_CT_BYTES(degree)
#define FALCON_FPGA_MAX_SIGNATURE_BYTES 2048u /* room for either degree in any format */
#define FALCON_FPGA_NONCE_BYTES 40u
#define FALCON_FPGA_MAX_SEED_BYTES 4096u
#define FALCON_FPGA_MAX_NAME_BYTES 64u
#define FALCON_FPGA_ERROR_TEXT_BYTES 320u

typedef struct falcon_fpga_device falcon_fpga_device;
typedef struct falcon_fpga_signer falcon_fpga_signer;
typedef struct falcon_fpga_stream falcon_fpga_stream;
typedef struct falcon_fpga_queue falcon_fpga_queue;

/* ---- Results -------------------------------------------------------------------------------- */
/* Later releases may add errors. Anything but FALCON_FPGA_OK is a failure, in verification too. */
typedef enum falcon_fpga_status {
  FALCON_FPGA_OK = 0,
  FALCON_FPGA_INVALID_SIGNATURE = 1, /* malformed, or not made for this key and message */
  FALCON_FPGA_ERROR_ARGUMENT = 2,
  FALCON_FPGA_ERROR_KEY = 3,          /* a private or public key was refused */
  FALCON_FPGA_ERROR_SHORT_BUFFER = 4, /* an output does not fit */
  FALCON_FPGA_ERROR_NO_CORE = 5,      /* this design was built without the core or scheme */
  FALCON_FPGA_ERROR_BACKEND = 6,      /* the backend is unavailable, or its transport failed */
  FALCON_FPGA_ERROR_BUSY = 7,         /* another handle or process holds the device */
  FALCON_FPGA_ERROR_BITSTREAM = 8,    /* not a falcon_accel, or not this release's */
  FALCON_FPGA_ERROR_TIMEOUT = 9,
  FALCON_FPGA_ERROR_BUS = 10,       /* memory answered the accelerator with an error */
  FALCON_FPGA_ERROR_RESET = 11,     /* the accelerator was reset during the job */
  FALCON_FPGA_ERROR_JOB = 12,       /* the hardware refused a job as malformed */
  FALCON_FPGA_ERROR_INTEGRITY = 13, /* a fault was detected, and the output withheld */
  FALCON_FPGA_ERROR_SYSTEM = 14,    /* the operating system gave no memory or no randomness */
  FALCON_FPGA_ERROR_CANCELLED = 15, /* the caller stopped the batch before this request was done */
  FALCON_FPGA_ERROR_CLOSED = 16,    /* the device or signer has been shut down */
} falcon_fpga_status;

/* The version of the library that is running. */
FALCON_FPGA_API const char* falcon_fpga_version(void);

/* What a status means in general. */
FALCON_FPGA_API const char* falcon_fpga_status_text(falcon_fpga_status status);

/* The cause of this thread's last failure, as one line. Valid until the thread's next call. */
FALCON_FPGA_API const char* falcon_fpga_last_error(void);

/* For a library that is built on this one: makes `cause` that line, and returns `status`. */
FALCON_FPGA_API falcon_fpga_status falcon_fpga_fail(falcon_fpga_status status, const char* cause);

/* The hardware's cycles for this thread's last operation. For a lone job they are its own, without
 * reloading a displaced key or verifying after signing. For a batch or a message in pieces they are
 * all that passed on the clock, from its first job to its last. 0 if no job ran, and on the model.
 */
FALCON_FPGA_API uint64_t falcon_fpga_last_cycles(void);

/* ---- Devices -------------------------------------------------------------------------------- */
enum falcon_fpga_option_flag {
  /* Hand signatures over without first checking them on a verification core. Without this flag, a
   * design that has no such core refuses to sign. */
  FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN = 1,
  /* Refuse to load a key that cannot be locked against swapping. */
  FALCON_FPGA_LOCK_KEYS = 0x100,
};

/* Zero in a field selects its default. */
typedef struct falcon_fpga_options {
  size_t size;         /* sizeof(falcon_fpga_options) */
  uint32_t flags;      /* falcon_fpga_option_flag */
  uint32_t timeout_ms; /* for each job; default 2,000. On `rtl`, simulated time at 200 MHz. */
} falcon_fpga_options;

/* Opens a backend, written NAME or NAME:SETTING=VALUE,SETTING=VALUE:
 *
 *   model   the cores' C++, run natively    signers, keygens, verifiers (default 1 each)
 *   rtl     the Verilated design            library (default $FALCON_FPGA_RTL_LIBRARY)
 *   uio     Linux UIO and u-dma-buf         device, buffer
 *   xrt     XRT                             xclbin, ip, device
 *   server  a falcon-fpga-server            socket
 *
 * A NULL backend means $FALCON_FPGA_BACKEND. There is no default, and no fallback from one backend
 * to another. `options` may be NULL. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_open(const char* backend,
                                                        const falcon_fpga_options* options,
                                                        falcon_fpga_device** device);

/* Shuts the device down, and frees it with all its signers. Calls under way end first, but none may
 * begin. The handles are gone whatever the status; a failure means that a core may hold a key. */
FALCON_FPGA_API falcon_fpga_status falcon_fpga_close(falcon_fpga_device* device);

/* Stops batches, wipes every key from the cores and the library, and lets go of the hardware. All
 * handles stay valid, and later calls on them give FALCON_FPGA_ERROR_CLOSED. Any thread may call
 * this at any time, and more than once. */
FALCON_FPGA_API falcon_fpga_status falcon_fpga_shut_down(falcon_fpga_device* device);

/* In place of falcon_fpga_close: gives up only this handle. The device is closed once its signers,
 * streams and queues have been freed too, in any order. */
FALCON_FPGA_API void falcon_fpga_release(falcon_fpga_device* device);

typedef enum falcon_fpga_scheme {
  FALCON_FPGA_SCHEME_FALCON = 1,
  FALCON_FPGA_SCHEME_SOLMAE = 2,
} falcon_fpga_scheme;

typedef struct falcon_fpga_info {
  size_t size;                           /* set by the caller to sizeof(falcon_fpga_info) */
  const char* backend;                   /* its name; valid until the device is closed */
  uint32_t version_major, version_minor; /* of the hardware */
  uint32_t signers, keygens, verifiers;  /* how many cores of each kind */
  uint32_t counts_cycles;                /* 0 on the model */
  uint32_t verifies_after_sign;
  uint32_t piece_bytes;     /* a longer message goes to the hardware in several jobs */
  uint32_t schemes;         /* the sum of the falcon_fpga_scheme values that the design has */
  uint32_t sign_contexts;   /* signatures that a signing core works on at once; twice that at 512 */
  uint32_t key_slots;       /* keys that each signing core holds */
  uint32_t uses_rings;      /* always 1 */
  uint32_t retired_signers; /* signing cores that are out of use after a wrong known answer */
  uint32_t degrees;         /* the sum of those that the design has */
  uint32_t retired_keygens, retired_verifiers;
} falcon_fpga_info;

FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_get_info(falcon_fpga_device* device,
                                                            falcon_fpga_info* info);

/* The server's counts, as JSON. FALCON_FPGA_ERROR_ARGUMENT on any other backend. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_server_report(falcon_fpga_device* device,
                                                                 char* json, size_t* json_bytes);

/* The free-running counter of the core clock. 0 on the model. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_clock_cycles(falcon_fpga_device* device,
                                                                uint64_t* cycles);

/* Sends `bytes` bytes through the DMA engine and back, without any core. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_loopback(falcon_fpga_device* device,
                                                            const void* in, void* out,
                                                            size_t bytes);

/* Tests the DMA engine and the interrupt, and runs known answers of each scheme and degree on every
 * core. A missing interrupt gives FALCON_FPGA_ERROR_TIMEOUT. A wrong answer gives
 * FALCON_FPGA_ERROR_INTEGRITY and retires its core. A retired core that passes is used again. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_self_test(falcon_fpga_device* device);

/* The same, except that a retired core stays retired. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_check_health(falcon_fpga_device* device);

/* Wipes every core. Open signers stay valid, and reload their keys when they next sign. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_zeroize(falcon_fpga_device* device);

/* ---- Keys ----------------------------------------------------------------------------------- */
/* Zeroed memory for a key or a seed, aligned to 64 bytes. It is left out of core dumps, and locked
 * against swapping as far as `ulimit -l` allows. Each call takes whole pages. NULL: out of memory.
 */
FALCON_FPGA_API void* falcon_fpga_secret_alloc(size_t bytes);

/* Wipes and frees it. `secret` may be NULL. */
FALCON_FPGA_API void falcon_fpga_secret_free(void* secret);

/* With a NULL seed, randomness comes from the operating system. A seed gives the key pair that the
 * reference derives from SHAKE256(seed), and is as secret as the private key. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_generate_keypair(
    falcon_fpga_device* device, unsigned degree, const void* seed, size_t seed_bytes,
    void* private_key, size_t* private_key_bytes, void* public_key, size_t* public_key_bytes);

/* The same for either scheme. Every other call takes the scheme from the key's header byte. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_generate_scheme_keypair(
    falcon_fpga_device* device, falcon_fpga_scheme scheme, unsigned degree, const void* seed,
    size_t seed_bytes, void* private_key, size_t* private_key_bytes, void* public_key,
    size_t* public_key_bytes);

/* The scheme that the header byte of a private or public key names; Falcon if it names none. */
FALCON_FPGA_API falcon_fpga_scheme falcon_fpga_key_scheme(const void* key, size_t key_bytes);

/* Checks and expands a private key on a signing core. Any number of signers can be open: each
 * keeps a copy of its encoded key, to reload it after another has displaced it. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_load_key(falcon_fpga_device* device,
                                                            const void* private_key,
                                                            size_t private_key_bytes,
                                                            falcon_fpga_signer** signer);

/* A signer for a key that the server holds under this name, and never gives out. A key that is
 * missing, or that this user may not use, is FALCON_FPGA_ERROR_KEY. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_open_key(falcon_fpga_device* device,
                                                            const char* name,
                                                            falcon_fpga_signer** signer);

/* Has the server generate and store such a key. Only its own user may, and the name must be new. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_create_key(falcon_fpga_device* device,
                                                              const char* name,
                                                              falcon_fpga_scheme scheme,
                                                              unsigned degree);

FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_signer_public_key(
    const falcon_fpga_signer* signer, void* public_key, size_t* public_key_bytes);

/* 1 if this is the signer's key, otherwise 0. The time does not depend on the keys' contents. */
FALCON_FPGA_API int falcon_fpga_signer_holds(const falcon_fpga_signer* signer,
                                             const void* private_key, size_t private_key_bytes);

/* Wipes the key from the cores and the library. The handle stays valid, as after
 * falcon_fpga_shut_down; requests that have not been signed give FALCON_FPGA_ERROR_CLOSED. */
FALCON_FPGA_API falcon_fpga_status falcon_fpga_signer_shut_down(falcon_fpga_signer* signer);

/* Shuts the signer down and frees it, whatever the status. */
FALCON_FPGA_API falcon_fpga_status falcon_fpga_signer_close(falcon_fpga_signer* signer);

/* Loads the key, reads its public key and closes it. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_public_key_from_private(
    falcon_fpga_device* device, const void* private_key, size_t private_key_bytes, void* public_key,
    size_t* public_key_bytes);

/* ---- Signatures ----------------------------------------------------------------------------- */
/* SOLMAE has one format, of 666 / 1,375 bytes, which both COMPRESSED and PADDED name. */
typedef enum falcon_fpga_format {
  FALCON_FPGA_FORMAT_ANY = 0,        /* verification only */
  FALCON_FPGA_FORMAT_COMPRESSED = 1, /* about 655 / 1,270 bytes */
  FALCON_FPGA_FORMAT_PADDED = 2,     /* 666 / 1,280 bytes */
  FALCON_FPGA_FORMAT_CT = 3,         /* 809 / 1,577 bytes; hashes in constant time */
} falcon_fpga_format;

/* PADDED for a named key whose file asks for that, and otherwise COMPRESSED. */
FALCON_FPGA_API falcon_fpga_format falcon_fpga_signer_format(const falcon_fpga_signer* signer);

/* Signs with fresh randomness from the operating system. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_sign(falcon_fpga_signer* signer,
                                                        falcon_fpga_format format,
                                                        const void* message, size_t message_bytes,
                                                        void* signature, size_t* signature_bytes);

/* FOR TESTS ONLY: a seed or nonce that is known or used twice can reveal the private key.
 * `nonce` is 40 bytes, or NULL for the first 40 bytes of SHAKE256(seed). */
FALCON_FPGA_CHECKED falcon_fpga_status
falcon_fpga_sign_seeded(falcon_fpga_signer* signer, falcon_fpga_format format, const void* message,
                        size_t message_bytes, const void* seed, size_t seed_bytes,
                        const void* nonce, void* signature, size_t* signature_bytes);

/* FALCON_FPGA_OK only for a valid signature. Any malformed one is FALCON_FPGA_INVALID_SIGNATURE. */
FALCON_FPGA_CHECKED falcon_fpga_status
falcon_fpga_verify(falcon_fpga_device* device, falcon_fpga_format format, const void* public_key,
                   size_t public_key_bytes, const void* message, size_t message_bytes,
                   const void* signature, size_t signature_bytes);

/* ---- Streams: messages of any length, in bounded memory ------------------------------------- */
/* Any number of streams can be open; one holds no core between calls. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_sign_init(falcon_fpga_signer* signer,
                                                             falcon_fpga_format format,
                                                             falcon_fpga_stream** stream);

FALCON_FPGA_CHECKED falcon_fpga_status
falcon_fpga_verify_init(falcon_fpga_device* device, falcon_fpga_format format,
                        const void* public_key, size_t public_key_bytes, const void* signature,
                        size_t signature_bytes, falcon_fpga_stream** stream);

/* Appends to the message. After a failure, later calls on the stream repeat that failure. The
 * verdict on a signature, however malformed, comes only from falcon_fpga_verify_final. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_update(falcon_fpga_stream* stream,
                                                          const void* data, size_t bytes);

/* Each ends its stream, which can then only be freed. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_sign_final(falcon_fpga_stream* stream,
                                                              void* signature,
                                                              size_t* signature_bytes);
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_verify_final(falcon_fpga_stream* stream);

FALCON_FPGA_API void falcon_fpga_stream_free(falcon_fpga_stream* stream);

/* ---- Batches: keep every core busy ---------------------------------------------------------- */
typedef struct falcon_fpga_sign_request {
  falcon_fpga_signer* signer;
  const void* message;
  size_t message_bytes;
  void* signature;
  size_t signature_bytes; /* the buffer's size, then the signature's */
  falcon_fpga_format format;
  falcon_fpga_status status; /* output */
} falcon_fpga_sign_request;

typedef struct falcon_fpga_verify_request {
  const void* public_key;
  size_t public_key_bytes;
  const void* message;
  size_t message_bytes;
  const void* signature;
  size_t signature_bytes;
  falcon_fpga_format format;
  falcon_fpga_status status; /* output */
} falcon_fpga_verify_request;

/* Each request gets its own status. The call returns FALCON_FPGA_OK if all of those are; otherwise
 * the first error, or FALCON_FPGA_INVALID_SIGNATURE if there is no other. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_sign_many(falcon_fpga_device* device,
                                                             falcon_fpga_sign_request* requests,
                                                             size_t count);
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_verify_many(falcon_fpga_device* device,
                                                               falcon_fpga_verify_request* requests,
                                                               size_t count);

/* FOR TESTS ONLY: the arguments of falcon_fpga_sign_seeded for one request. */
typedef struct falcon_fpga_seed {
  const void* seed;
  size_t seed_bytes;
  const void* nonce;
} falcon_fpga_seed;

/* A batch that can be watched, stopped or queued. Zero it, and fill in the inputs. Until it is
 * done, it and all that it points to must stay in place and unchanged. */
typedef struct falcon_fpga_batch {
  size_t size;                                 /* sizeof(falcon_fpga_batch) */
  falcon_fpga_sign_request* sign_requests;     /* either these */
  falcon_fpga_verify_request* verify_requests; /* or these */
  size_t count;
  const falcon_fpga_seed* seeds; /* FOR TESTS ONLY: NULL, or one for each sign request */
  /* Optional. falcon_fpga_run_batch calls it on the caller's thread about every 50 ms, and once at
   * the end. Anything but 0 cancels the batch. It may call this library. */
  int (*progress)(struct falcon_fpga_batch* batch);
  void* context; /* the caller's own */

  /* Outputs. Only `done` is valid in `progress`. */
  size_t done;               /* how many requests have been answered; cancelled ones have not */
  uint64_t cycles;           /* as falcon_fpga_last_cycles */
  falcon_fpga_status status; /* as falcon_fpga_sign_many returns */
  int cancelled;             /* set by falcon_fpga_cancel */
  size_t failed_request;     /* the one that `status` is from; `count` if it is from none */
  char error[FALCON_FPGA_ERROR_TEXT_BYTES]; /* the cause of `status` */
} falcon_fpga_batch;

FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_run_batch(falcon_fpga_device* device,
                                                             falcon_fpga_batch* batch);

/* Makes a batch end soon, running or queued; its unfinished requests get
 * FALCON_FPGA_ERROR_CANCELLED. Returns at once. Safe in any thread and in a signal handler. */
FALCON_FPGA_API void falcon_fpga_cancel(falcon_fpga_batch* batch);

/* For a language whose signal handlers cannot run during a C call. Every call of this process that
 * waits, but for those that wipe, runs `check` on its own thread about every 50 ms. Anything but 0
 * ends the call soon, with FALCON_FPGA_ERROR_CANCELLED unless it is done by then. `check` may call
 * this library. NULL, the default, turns it off. */
FALCON_FPGA_API void falcon_fpga_on_wait(int (*check)(void));

/* ---- Queues: batches without waiting --------------------------------------------------------- */
/* Starts one thread, which runs the queue's batches side by side. Threads may share a queue. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_queue_open(falcon_fpga_device* device,
                                                              falcon_fpga_queue** queue);

/* For poll(): readable while a batch waits to be collected. Do not read or close it. */
FALCON_FPGA_API int falcon_fpga_queue_descriptor(const falcon_fpga_queue* queue);

/* Returns at once. After FALCON_FPGA_OK, falcon_fpga_collect gives the batch back exactly once. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_submit(falcon_fpga_queue* queue,
                                                          falcon_fpga_batch* batch);

/* A batch that is done, or NULL. It does not wait. */
FALCON_FPGA_API falcon_fpga_batch* falcon_fpga_collect(falcon_fpga_queue* queue);

/* Cancels the batches that are left, waits until they have ended, and frees the queue. */
FALCON_FPGA_API void falcon_fpga_queue_close(falcon_fpga_queue* queue);

/* ---- NIST's signature API ------------------------------------------------------------------- */
/* Chooses the device and the random source of the calls below, for the whole process. By default,
 * and for NULL, they open $FALCON_FPGA_BACKEND once and use the operating system's randomness.
 * `randombytes` returns 0 on success; it is drawn from as in the round-3 submission. */
FALCON_FPGA_API void falcon_fpga_nist_configure(falcon_fpga_device* device,
                                                int (*randombytes)(unsigned char* out,
                                                                   unsigned long long bytes));

/* They return 0, or -1 with the cause in falcon_fpga_last_error(). */
FALCON_FPGA_CHECKED int falcon_fpga_nist_keypair(unsigned degree, unsigned char* pk,
                                                 unsigned char* sk);
FALCON_FPGA_CHECKED int falcon_fpga_nist_sign(unsigned degree, unsigned char* sm,
                                              unsigned long long* smlen, const unsigned char* m,
                                              unsigned long long mlen, const unsigned char* sk);
FALCON_FPGA_CHECKED int falcon_fpga_nist_open(unsigned degree, unsigned char* m,
                                              unsigned long long* mlen, const unsigned char* sm,
                                              unsigned long long smlen, const unsigned char* pk);

/* The most that `sm` is longer than its message. */
#define FALCON_FPGA_NIST_OVERHEAD_BYTES(degree) ((degree) == 512 ? 690u : 1330u)

/* Define FALCON_FPGA_NIST_DEGREE as 512 or 1024, and this header stands in for NIST's api.h. */
#ifdef FALCON_FPGA_NIST_DEGREE
#define CRYPTO_ALGNAME (FALCON_FPGA_NIST_DEGREE == 512 ? "Falcon-512" : "Falcon-1024")
#define CRYPTO_SECRETKEYBYTES FALCON_FPGA_PRIVATE_KEY_BYTES(FALCON_FPGA_NIST_DEGREE)
#define CRYPTO_PUBLICKEYBYTES FALCON_FPGA_PUBLIC_KEY_BYTES(FALCON_FPGA_NIST_DEGREE)
#define CRYPTO_BYTES FALCON_FPGA_NIST_OVERHEAD_BYTES(FALCON_FPGA_NIST_DEGREE)

static inline int crypto_sign_keypair(unsigned char* pk, unsigned char* sk) {
  return falcon_fpga_nist_keypair(FALCON_FPGA_NIST_DEGREE, pk, sk);
}
static inline int crypto_sign(unsigned char* sm, unsigned long long* smlen, const unsigned char* m,
                              unsigned long long mlen, const unsigned char* sk) {
  return falcon_fpga_nist_sign(FALCON_FPGA_NIST_DEGREE, sm, smlen, m, mlen, sk);
}
static inline int crypto_sign_open(unsigned char* m, unsigned long long* mlen,
                                   const unsigned char* sm, unsigned long long smlen,
                                   const unsigned char* pk) {
  return falcon_fpga_nist_open(FALCON_FPGA_NIST_DEGREE, m, mlen, sm, smlen, pk);
}
#endif

/* FOR TESTS ONLY: what NIST's generator yields from the `seed` of a vector in a .rsp file. */
FALCON_FPGA_API void falcon_fpga_nist_seeds(const uint8_t seed[48], uint8_t key_seed[48],
                                            uint8_t nonce[40], uint8_t sign_seed[48]);

/* ---- Your own transport, and raw jobs ------------------------------------------------------- */
enum falcon_fpga_transport_flag {
  FALCON_FPGA_TRANSPORT_NO_CLOCK = 1, /* cycle counts mean nothing */
  /* The DMA buffer is cached or write-combining, and not device memory, so memcpy may touch it. A
   * `sync_for_cpu` says so too. */
  FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY = 2,
  /* It is cached, and the driver is to clean and invalidate it with the processor's own
   * instructions, in place of the two `sync` callbacks. Not on 32-bit Arm. */
  FALCON_FPGA_TRANSPORT_CACHED = 4,
};

/* From `wait`: it listened until the time was up, and no interrupt came. Not a failure. */
enum { FALCON_FPGA_NO_INTERRUPT = 0x10000 };
/* From any callback: it may not have done its work, because the calling thread is to stop. That
 * thread's call is cancelled, the device restarted, and other threads' jobs sent again. */
enum { FALCON_FPGA_CALLER_INTERRUPTED = 0x10001 };

/* Access to one falcon_accel. Callbacks that return int give 0 on success. They are called from
 * any thread that uses the device, one at a time, and must not call this library, but for
 * falcon_fpga_shut_down, which then takes effect as the call under way returns. */
typedef struct falcon_fpga_transport {
  size_t size; /* sizeof(falcon_fpga_transport) */
  const char* name;
  void* context;
  uint64_t flags; /* falcon_fpga_transport_flag */

  /* The registers' physical address. It names a lock file in $FALCON_FPGA_LOCK_DIR (default
   * /run/lock) that keeps other handles and processes out. 0 for a private simulation. */
  uint64_t register_address;

  /* One contiguous DMA buffer, 64-byte aligned. 1 MiB suits any design. */
  void* memory;
  size_t memory_bytes;
  uint64_t memory_bus_address;

  int (*read32)(void* context, uint32_t offset, uint32_t* value);
  int (*write32)(void* context, uint32_t offset, uint32_t value);

  /* The rest may be NULL. Cache maintenance covers whole 64-byte lines of the buffer. */
  int (*sync_for_device)(void* context, size_t offset, size_t bytes);
  int (*sync_for_cpu)(void* context, size_t offset, size_t bytes);
  /* Returns when the interrupt line is high or the time is up, or sooner. NULL: poll. A lost
   * interrupt is reported only if this returns FALCON_FPGA_NO_INTERRUPT when the time is up. */
  int (*wait)(void* context, uint32_t microseconds);
  /* The clock for time-outs. NULL: the system's monotonic clock. */
  uint64_t (*now_microseconds)(void* context);
  /* If `memory_in_use`, a timed-out job may still write to the buffer: do not free it. */
  void (*close)(void* context, int memory_in_use);
  /* Why the last callback failed, as one line, or NULL. */
  const char* (*failure)(void* context);
  /* The registers, mapped into this process; read32 and write32 are then not used. */
  volatile void* registers;
  /* In place of `wait`: the path of the UIO device that the interrupt reaches. If an axi_intc lies
   * between, with its master enable on, also its mapped registers and the number of its input. */
  const char* interrupt_device;
  volatile void* interrupt_controller;
  uint32_t interrupt_input;
} falcon_fpga_transport;

/* Like falcon_fpga_open. Copies the structure, and calls its `close` also when opening fails. */
FALCON_FPGA_CHECKED falcon_fpga_status
falcon_fpga_open_transport(const falcon_fpga_transport* transport,
                           const falcon_fpga_options* options, falcon_fpga_device** device);

/* For bring-up and tests: runs a job exactly as given (docs/registers-and-jobs.md), and returns
 * its result with the header word. A refusal by the hardware is returned as its error. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_run_job(falcon_fpga_device* device,
                                                           const void* job, size_t job_bytes,
                                                           void* result, size_t* result_bytes);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_FPGA_H_ */
