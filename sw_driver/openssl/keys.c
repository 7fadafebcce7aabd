/* Key management: making, comparing, checking, importing and exporting keys. */
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <string.h>

#include "provider.h"

enum { PRIVATE = OSSL_KEYMGMT_SELECT_PRIVATE_KEY, PUBLIC = OSSL_KEYMGMT_SELECT_PUBLIC_KEY };

int selects_private(void* provider, int selection) {
  (void)provider;
  return !selection || selection & PRIVATE;
}

int selects_public(void* provider, int selection) {
  (void)provider;
  return !selection || (selection & (PRIVATE | PUBLIC)) == PUBLIC;
}

key* new_key(provider* provider, const algorithm* algorithm) {
  key* const made = ALLOCATED(provider, OPENSSL_zalloc(sizeof *made));
  if (made) made->provider = provider, made->algorithm = algorithm;
  return made;
}

void free_key(key* key) {
  if (!key) return;
  GIVE_BACK(falcon_fpga_signer_close(key->signer));
  GIVE_BACK(falcon_fpga_secret_free(key->private_key));
  OPENSSL_free(key);
}

void copy_secret(uint8_t* to, span from) {
  for (size_t i = 0; i < from.bytes; i++) ((volatile uint8_t*)to)[i] = from.data[i];
}

span private_half(const key* key) {
  return (span){key->private_key, FALCON_FPGA_PRIVATE_KEY_BYTES(key->algorithm->degree)};
}

span public_half(const key* key) {
  return (span){key->has_public_key ? key->public_key : NULL,
                FALCON_FPGA_PUBLIC_KEY_BYTES(key->algorithm->degree)};
}

static int check_shape(const key* key, span given, size_t bytes, uint8_t header, const char* half) {
  header |= key->algorithm->degree == 512 ? 9 : 10;
  /* GUARD: provider_key_length */
  if (!given.data || (given.bytes == bytes && given.data[0] == header)) return 1;
  return FAIL(key->provider, FALCON_FPGA_ERROR_KEY,
              "a %s key of %s has %zu bytes and starts with 0x%02X; this one, of %zu, does not",
              half, key->algorithm->name, bytes, header, given.bytes);
}

static bool make_room_for_private_half(key* key) {
  key->private_key = ALLOCATED(key->provider, falcon_fpga_secret_alloc(private_half(key).bytes));
  return key->private_key;
}

bool set_halves(key* key, span private_key, span public_key) {
  if (key->has_public_key || key->private_key || (!private_key.data && !public_key.data)) {
    return FAIL(key->provider, FALCON_FPGA_ERROR_ARGUMENT, "no key was given, or a second one");
  }
  if (!check_shape(key, private_key, private_half(key).bytes, 0x50, "private") ||
      !check_shape(key, public_key, public_half(key).bytes, 0x00, "public")) {
    return false;
  }
  if (private_key.data) {
    if (!make_room_for_private_half(key)) return false;
    copy_secret(key->private_key, private_key);
  }
  if (!public_key.data) return derive_public_key(key);
  memcpy(key->public_key, public_key.data, public_key.bytes);
  key->has_public_key = true;
  /* GUARD: provider_doubts_pairs */
  key->is_unproven = private_key.data != NULL;
  return true;
}

static int has(const key* key, int selection) {
  return key && (!(selection & PRIVATE) || can_sign(key)) &&
         (!(selection & PUBLIC) || key->has_public_key);
}

static int match(key* one, key* other, int selection) {
  if (one->algorithm != other->algorithm) return 0;
  if (!(selection & (PRIVATE | PUBLIC))) return 1;
  if (!(selection & PUBLIC) && one->private_key && other->private_key) {
    return CRYPTO_memcmp(one->private_key, other->private_key, private_half(one).bytes) == 0;
  }
  /* A web server matches its key and certificate as it starts, perhaps before the accelerator. */
  return one->has_public_key && other->has_public_key &&
         memcmp(one->public_key, other->public_key, public_half(one).bytes) == 0 &&
         try_halves(one) && try_halves(other);
}

static key* duplicate(key* original, int selection) {
  key* const copy = new_key(original->provider, original->algorithm);
  if (!copy || !(selection & (PRIVATE | PUBLIC)) || !original->has_public_key) return copy;
  const span secret = selection & PRIVATE ? private_half(original) : (span){0};
  if (selection & PRIVATE && *original->name
          ? set_name(copy, original->name, public_half(original))
          : (secret.data || prove_halves(original)) &&
                set_halves(copy, secret, public_half(original))) {
    copy->is_unproven = original->is_unproven;
    return copy;
  }
  free_key(copy);
  return NULL;
}

/* The cores judge the numbers: a signer as it loads a key, a verifier with any signature. */
static int validate(key* key, int selection, int check_type) {
  (void)check_type;
  if (!has(key, selection)) return FAIL(key->provider, FALCON_FPGA_ERROR_KEY, "a half is missing");
  if (selection & PRIVATE) return signer_of(key) != NULL;
  if (!(selection & PUBLIC)) return 1;
  falcon_fpga_device* const device = device_of(key->provider);
  if (!device || !prove_halves(key)) return 0;
  const falcon_fpga_status status = falcon_fpga_verify(
      device, FALCON_FPGA_FORMAT_ANY, key->public_key, public_half(key).bytes, NULL, 0, NULL, 0);
  return status == FALCON_FPGA_INVALID_SIGNATURE || SUCCEEDED(key->provider, status);
}

/* Takes over the key that a decoder made. */
static key* load(key** reference, size_t bytes) {
  if (bytes != sizeof(key*)) return NULL;
  key* const taken = *reference;
  *reference = NULL;
  return taken;
}

/* ---- Parameters ----------------------------------------------------------------------------- */

#define HALVES                                               \
  OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, NULL, 0), \
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, NULL, 0)

static const OSSL_PARAM no_types[] = {OSSL_PARAM_END};

static const OSSL_PARAM* types_of_halves(int selection) {
  static const OSSL_PARAM types[] = {HALVES, OSSL_PARAM_END};
  return selection & (PRIVATE | PUBLIC) ? types : no_types;
}

int import_key(key* key, int selection, const OSSL_PARAM* given) {
  const provider* const provider = key->provider;
  span private_key = {0}, public_key = {0};
  if (!takes_all(provider, given, types_of_halves(PRIVATE | PUBLIC))) return 0;
  if (!(selection & (PRIVATE | PUBLIC))) return 1;
  return take_bytes(provider, given, OSSL_PKEY_PARAM_PUB_KEY, &public_key) &&
         (!(selection & PRIVATE) ||
          take_bytes(provider, given, OSSL_PKEY_PARAM_PRIV_KEY, &private_key)) &&
         set_halves(key, private_key, public_key);
}

int export_key(key* key, int selection, OSSL_CALLBACK* callback, void* argument) {
  OSSL_PARAM parameters[] = {OSSL_PARAM_END, OSSL_PARAM_END, OSSL_PARAM_END}, *next = parameters;
  /* With only the public half, another provider would take the key for its own, and fail to sign.
   */
  if (selection & PRIVATE && *key->name) {
    return FAIL(key->provider, FALCON_FPGA_ERROR_KEY, "the key '%s' never leaves its server",
                key->name);
  }
  if (selection & (PRIVATE | PUBLIC) && key->has_public_key) {
    if (!(selection & PRIVATE ? try_halves(key) : prove_halves(key))) return 0;
    *next++ = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, key->public_key,
                                                public_half(key).bytes);
  }
  if (selection & PRIVATE && key->private_key) {
    *next = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, key->private_key,
                                              private_half(key).bytes);
  }
  return callback(parameters, argument) ||
         FAIL(key->provider, FALCON_FPGA_ERROR_ARGUMENT,
              "the receiver did not take the key: a half is missing, or its buffer is too small");
}

#define SECURITY_CATEGORY "security-category" /* NIST's; headers before 3.6 lack the name */

static const OSSL_PARAM* gettable_parameters(void* provider) {
  static const OSSL_PARAM types[] = {
      OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, NULL),
      OSSL_PARAM_int(SECURITY_CATEGORY, NULL),
      OSSL_PARAM_int(OSSL_PKEY_PARAM_MAX_SIZE, NULL),
      OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_MANDATORY_DIGEST, NULL, 0),
      OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, NULL, 0),
      HALVES,
      OSSL_PARAM_END};
  (void)provider;
  return types;
}

static bool give_public_half(key* key, OSSL_PARAM* wanted, const char* name) {
  return !OSSL_PARAM_locate(wanted, name) ||
         (prove_halves(key) && give_bytes(key->provider, wanted, name, public_half(key)));
}

static int get_parameters(key* key, OSSL_PARAM* wanted) {
  const provider* const provider = key->provider;
  const algorithm* const algorithm = key->algorithm;
  return give_number(provider, wanted, OSSL_PKEY_PARAM_BITS, security_bits(algorithm)) &&
         give_number(provider, wanted, OSSL_PKEY_PARAM_SECURITY_BITS, security_bits(algorithm)) &&
         give_number(provider, wanted, SECURITY_CATEGORY, algorithm->degree == 512 ? 1 : 5) &&
         give_number(provider, wanted, OSSL_PKEY_PARAM_MAX_SIZE, max_signature_bytes(algorithm)) &&
         give_public_half(key, wanted, OSSL_PKEY_PARAM_PUB_KEY) &&
         give_public_half(key, wanted, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY) &&
         give_bytes(provider, wanted, OSSL_PKEY_PARAM_PRIV_KEY, private_half(key)) &&
         /* OpenSSL then hands over the message itself, which Falcon hashes with its nonce. */
         give_text(provider, wanted, OSSL_PKEY_PARAM_MANDATORY_DIGEST, "UNDEF");
}

static const OSSL_PARAM* settable_parameters(void* provider) {
  (void)provider;
  return no_types;
}

/* A key never changes. Without this function, OpenSSL would report any change as made. */
static int set_parameters(const key* key, const OSSL_PARAM* given) {
  return takes_all(key->provider, given, no_types);
}

/* ---- Generation ----------------------------------------------------------------------------- */

typedef struct {
  provider* provider;
  const algorithm* algorithm;
  int selection;
} generation;

static const OSSL_PARAM* generation_parameters(void* generation, void* provider) {
  (void)generation, (void)provider;
  return no_types;
}

static int set_generation_parameters(const generation* generation, const OSSL_PARAM* given) {
  return takes_all(generation->provider, given, no_types);
}

static generation* start_generation(generation wanted, const OSSL_PARAM* given) {
  if (!set_generation_parameters(&wanted, given)) return NULL;
  return ALLOCATED(wanted.provider, OPENSSL_memdup(&wanted, sizeof wanted));
}

static void end_generation(generation* generation) { OPENSSL_free(generation); }

/* The accelerator shows no steps, so there is one before it starts, where the caller may cancel. */
static bool may_start(const provider* provider, OSSL_CALLBACK* progress, void* argument) {
  int zero = 0;
  const OSSL_PARAM step[] = {OSSL_PARAM_int(OSSL_GEN_PARAM_POTENTIAL, &zero),
                             OSSL_PARAM_int(OSSL_GEN_PARAM_ITERATION, &zero), OSSL_PARAM_END};
  return !progress || progress(step, argument) ||
         FAIL(provider, FALCON_FPGA_ERROR_CANCELLED, "the callback cancelled the key's generation");
}

static key* generate(const generation* generation, OSSL_CALLBACK* progress, void* argument) {
  if (!may_start(generation->provider, progress, argument)) return NULL;
  key* const made = new_key(generation->provider, generation->algorithm);
  if (!made || !(generation->selection & (PRIVATE | PUBLIC))) return made;
  size_t private_bytes = private_half(made).bytes, public_bytes = sizeof made->public_key;
  falcon_fpga_device* const device = device_of(made->provider);
  made->has_public_key =
      device && make_room_for_private_half(made) &&
      SUCCEEDED(made->provider, falcon_fpga_generate_keypair(device, made->algorithm->degree, NULL,
                                                             0, made->private_key, &private_bytes,
                                                             made->public_key, &public_bytes));
  if (made->has_public_key) return made;
  free_key(made);
  return NULL;
}

#define DEFINE_KEY_MANAGEMENT(name, ...)                                                        \
  static key* new_##name(provider* provider) { return new_key(provider, &name##_algorithm); }   \
  static generation* start_##name(provider* provider, int selection, const OSSL_PARAM* given) { \
    return start_generation((generation){provider, &name##_algorithm, selection}, given);       \
  }                                                                                             \
  const OSSL_DISPATCH name##_key_management[] = {                                               \
      FUNCTION(KEYMGMT_NEW, new_##name),                                                        \
      FUNCTION(KEYMGMT_FREE, free_key),                                                         \
      FUNCTION(KEYMGMT_GEN_INIT, start_##name),                                                 \
      FUNCTION(KEYMGMT_GEN_SET_PARAMS, set_generation_parameters),                              \
      FUNCTION(KEYMGMT_GEN_SETTABLE_PARAMS, generation_parameters),                             \
      FUNCTION(KEYMGMT_GEN, generate),                                                          \
      FUNCTION(KEYMGMT_GEN_CLEANUP, end_generation),                                            \
      FUNCTION(KEYMGMT_LOAD, load),                                                             \
      FUNCTION(KEYMGMT_DUP, duplicate),                                                         \
      FUNCTION(KEYMGMT_HAS, has),                                                               \
      FUNCTION(KEYMGMT_MATCH, match),                                                           \
      FUNCTION(KEYMGMT_VALIDATE, validate),                                                     \
      FUNCTION(KEYMGMT_IMPORT, import_key),                                                     \
      FUNCTION(KEYMGMT_IMPORT_TYPES, types_of_halves),                                          \
      FUNCTION(KEYMGMT_EXPORT, export_key),                                                     \
      FUNCTION(KEYMGMT_EXPORT_TYPES, types_of_halves),                                          \
      FUNCTION(KEYMGMT_GET_PARAMS, get_parameters),                                             \
      FUNCTION(KEYMGMT_GETTABLE_PARAMS, gettable_parameters),                                   \
      FUNCTION(KEYMGMT_SET_PARAMS, set_parameters),                                             \
      FUNCTION(KEYMGMT_SETTABLE_PARAMS, settable_parameters),                                   \
      END_OF_FUNCTIONS};
FOR_EACH_ALGORITHM(DEFINE_KEY_MANAGEMENT)
