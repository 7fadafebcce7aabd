/* What the parts of the OpenSSL provider share. They use only OpenSSL 3.0's interface. */
#ifndef FALCON_FPGA_OPENSSL_PROVIDER_H_
#define FALCON_FPGA_OPENSSL_PROVIDER_H_

#include <falcon_fpga.h>
#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <stdbool.h>

#include "keyfiles.h"

/* X(name, degree, format, last number of the OID, TLS code point, other names), all oqs-provider's.
 * The other names stand for its older OIDs, which are read and verified but never written. */
#define FALCON_OID(number) "1.3.9999.3." #number
#define OLDER_NAME(name, number) #name "-oid" #number
#define OLDER(name, number) ":" OLDER_NAME(name, number) ":" FALCON_OID(number)
#define FOR_EACH_ALGORITHM(X)                                                            \
  X(falcon512, 512, COMPRESSED, 11, 0xFED7, OLDER(falcon512, 1) OLDER(falcon512, 6))     \
  X(falcon1024, 1024, COMPRESSED, 14, 0xFEDA, OLDER(falcon1024, 4) OLDER(falcon1024, 9)) \
  X(falconpadded512, 512, PADDED, 16, 0xFEDC, "")                                        \
  X(falconpadded1024, 1024, PADDED, 19, 0xFEDF, "")

typedef struct {
  const char *name, *oid;
  unsigned degree;
  falcon_fpga_format format;
  unsigned tls_code_point;
} algorithm;

/* X(form, its output property, structure, whether it is PEM, the further arguments). For a caller
 * who names no structure, OpenSSL takes the last that fits, so the plain private key follows the
 * encrypted one. */
#define FOR_EACH_ENCODER(X, ...)                                                               \
  X(encrypted_der, "der,structure=EncryptedPrivateKeyInfo", ENCRYPTED_PRIVATE_KEY_INFO, false, \
    __VA_ARGS__)                                                                               \
  X(encrypted_pem, "pem,structure=EncryptedPrivateKeyInfo", ENCRYPTED_PRIVATE_KEY_INFO, true,  \
    __VA_ARGS__)                                                                               \
  X(private_der, "der,structure=PrivateKeyInfo", PRIVATE_KEY_INFO, false, __VA_ARGS__)         \
  X(private_pem, "pem,structure=PrivateKeyInfo", PRIVATE_KEY_INFO, true, __VA_ARGS__)          \
  X(public_der, "der,structure=SubjectPublicKeyInfo", PUBLIC_KEY_INFO, false, __VA_ARGS__)     \
  X(public_pem, "pem,structure=SubjectPublicKeyInfo", PUBLIC_KEY_INFO, true, __VA_ARGS__)      \
  X(text, "text", TEXT, false, __VA_ARGS__)

#define DECLARE_ENCODER(form, output, structure, is_pem, name) \
  extern const OSSL_DISPATCH name##_##form##_encoder[];
#define DECLARE_ALGORITHM(name, ...)                                            \
  extern const algorithm name##_algorithm;                                      \
  extern const OSSL_DISPATCH name##_key_management[], name##_private_decoder[], \
      name##_public_decoder[];                                                  \
  FOR_EACH_ENCODER(DECLARE_ENCODER, name)
FOR_EACH_ALGORITHM(DECLARE_ALGORITHM)

extern const OSSL_DISPATCH signature_functions[], store_functions[];

#define FUNCTION(id, function) {OSSL_FUNC_##id, (void (*)(void))(function)}
#define END_OF_FUNCTIONS {0, NULL}

/* ---- algorithms.c --------------------------------------------------------------------------- */

variant variant_named(const algorithm* algorithm);
unsigned security_bits(const algorithm* algorithm);
size_t max_signature_bytes(const algorithm* algorithm);

bool register_oids(const OSSL_CORE_HANDLE* core, OSSL_FUNC_core_obj_create_fn* create,
                   OSSL_FUNC_core_obj_add_sigid_fn* add_signature);
OSSL_FUNC_provider_query_operation_fn query_operation;
OSSL_FUNC_provider_get_capabilities_fn get_capabilities;

/* ---- provider.c ----------------------------------------------------------------------------- */

#define RELEASE(major, minor) ((major) * 100 + (minor))

typedef struct provider {
  const OSSL_CORE_HANDLE* core;
  OSSL_FUNC_core_new_error_fn* new_error;
  OSSL_FUNC_core_set_error_debug_fn* set_error_debug;
  OSSL_FUNC_core_vset_error_fn* set_error;
  OSSL_LIB_CTX* library; /* the application's providers, for ciphers and BIOs */
  long release;          /* of the OpenSSL that loaded us, as RELEASE() */
  char* backend;         /* NULL: $FALCON_FPGA_BACKEND */
  falcon_fpga_device* _Atomic device;
  _Atomic unsigned time_outs; /* while opening the device or loading a key */
} provider;

/* An error's reason is a falcon_fpga_status. Gives 0, which is failure to OpenSSL. */
#define FAIL(provider, ...) (raise_error(provider, __FILE__, __LINE__, __func__, __VA_ARGS__), 0)
/* Calls the driver and gives its status, whose cause it raises. */
#define CALL(provider, call) \
  (driver_calls++, end_driver_call(provider, __FILE__, __LINE__, __func__, call))
#define SUCCEEDED(provider, call) (CALL(provider, call) == FALCON_FPGA_OK)
/* Gives something back to the driver. But exit() in a signal handler runs a program's clean-up on a
 * thread that may be inside the driver, and would wait there for itself. The driver's own wiping at
 * exit then takes care of it. */
#define GIVE_BACK(call) \
  (driver_calls ? (void)0 : (driver_calls++, (void)(call), (void)driver_calls--))
extern _Thread_local volatile unsigned driver_calls; /* under way on this thread */
/* Gives the pointer, and raises an error if it is NULL. OpenSSL 3.0's allocator raises none. */
#define ALLOCATED(provider, pointer) allocated(provider, __FILE__, __LINE__, __func__, pointer)

__attribute__((format(printf, 6, 7))) void raise_error(const provider* provider, const char* file,
                                                       int line, const char* function,
                                                       falcon_fpga_status reason, const char* cause,
                                                       ...);
falcon_fpga_status end_driver_call(const provider* provider, const char* file, int line,
                                   const char* function, falcon_fpga_status status);
void* allocated(const provider* provider, const char* file, int line, const char* function,
                void* pointer);

/* ---- parameters.c: each raises an error when it gives false --------------------------------- */

/* Refuses any parameter that `known` does not name. */
bool takes_all(const provider* provider, const OSSL_PARAM* given, const OSSL_PARAM* known);
/* These leave the output alone if the parameter is not given. */
bool take_bytes(const provider* provider, const OSSL_PARAM* given, const char* name, span* bytes);
bool take_text(const provider* provider, const OSSL_PARAM* given, const char* name,
               const char** text);
/* These do nothing if the parameter is not wanted. */
bool give_bytes(const provider* provider, OSSL_PARAM* wanted, const char* name, span bytes);
bool give_text(const provider* provider, OSSL_PARAM* wanted, const char* name, const char* text);
bool give_number(const provider* provider, OSSL_PARAM* wanted, const char* name, size_t number);

/* ---- hardware.c ----------------------------------------------------------------------------- */

typedef struct {
  provider* provider;
  const algorithm* algorithm;
  bool has_public_key; /* always, once it has a private key */
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
  uint8_t* private_key;                      /* NULL, or from falcon_fpga_secret_alloc */
  char name[FALCON_FPGA_MAX_NAME_BYTES + 1]; /* in its place, if the server holds it */
  _Atomic bool is_unproven; /* the halves came together, and no core has compared them yet */
  falcon_fpga_signer* _Atomic signer;
} key;

/* Each is made at its first use and then kept. NULL, with an error raised, if that fails. */
falcon_fpga_device* device_of(provider* provider);
falcon_fpga_signer* signer_of(key* key);

/* Asks the server for the key's algorithm and public half. */
key* open_named_key(provider* provider, const char* name);
bool derive_public_key(key* key);
/* Before the public half is used on its own: fails unless it is known to be the private half's. */
bool prove_halves(key* key);
/* Before a use that needs no accelerator: fails only if one is at hand, and refutes the pair. */
bool try_halves(key* key);

/* ---- keys.c --------------------------------------------------------------------------------- */

key* new_key(provider* provider, const algorithm* algorithm);
void free_key(key* key);
/* memcpy would leave bytes in vector registers, which go into core dumps and onto the stack. */
void copy_secret(uint8_t* to, span from);
span private_half(const key* key);
span public_half(const key* key);
/* Fills a new key with either half or both, in the standard encodings. */
bool set_halves(key* key, span private_key, span public_key);
static inline bool can_sign(const key* key) { return key->private_key || *key->name; }
int import_key(key* key, int selection, const OSSL_PARAM* given);
int export_key(key* key, int selection, OSSL_CALLBACK* callback, void* argument);
/* Whether OpenSSL wants a private key, or only a public one. Selecting nothing leaves it open. */
OSSL_FUNC_encoder_does_selection_fn selects_private, selects_public;

/* ---- store.c -------------------------------------------------------------------------------- */

/* Makes a new key stand for one that the server holds. */
bool set_name(key* key, const char* name, span public_key);

/* ---- decoders.c ----------------------------------------------------------------------------- */

/* Offers a key to OpenSSL, which sets `*made` to NULL if it takes it. */
int hand_over(key** made, OSSL_CALLBACK* callback, void* argument);

/* ---- messages.c ----------------------------------------------------------------------------- */

/* A message that is being signed or verified. */
typedef struct {
  provider* provider;
  key* key; /* OpenSSL keeps it alive */
  bool is_signed;
  bool names_digest; /* see start() in signatures.c */
  struct gathered* gathered;
  falcon_fpga_stream* stream;
  uint8_t* signature; /* the one to verify, once it is known */
  size_t signature_bytes;
  const char* lost; /* why the message so far is gone, or NULL */
} message;

void drop_message(message* message, const char* why);
bool copy_message(message* copy, message* original);
int add_part(message* message, const uint8_t* part, size_t bytes);
bool set_signature(message* message, span signature);
/* `last` follows the parts so far. A message that had no other part leaves nothing behind. */
int sign_message(message* message, span last, uint8_t* signature, size_t* bytes);
int verify_message(message* message, span last, span signature);
int refuse_digest(const provider* provider);

#endif /* FALCON_FPGA_OPENSSL_PROVIDER_H_ */
