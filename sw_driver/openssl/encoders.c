/* Writes keys in oqs-provider's layouts, as DER or PEM, and as text for people. */
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/pem.h>
#include <string.h>

#include "provider.h"

typedef enum { PRIVATE_KEY_INFO, ENCRYPTED_PRIVATE_KEY_INFO, PUBLIC_KEY_INFO, TEXT } structure;

typedef struct {
  provider* provider;
  const algorithm* algorithm;
  structure structure;
  bool is_pem;
  bool wants_cipher; /* also if it was not found, so that the key is then not written in clear */
  EVP_CIPHER* cipher;
} encoder;

typedef struct {
  OSSL_PASSPHRASE_CALLBACK* callback;
  void* argument;
} passphrase_source;

static void free_encoder(encoder* encoder) {
  EVP_CIPHER_free(encoder->cipher);
  OPENSSL_free(encoder);
}

/* OpenSSL always says whether to save a key's domain parameters, of which Falcon has none. */
static const OSSL_PARAM* settable_parameters(void* provider) {
  static const OSSL_PARAM types[] = {OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_CIPHER, NULL, 0),
                                     OSSL_PARAM_utf8_string(OSSL_ENCODER_PARAM_PROPERTIES, NULL, 0),
                                     OSSL_PARAM_int(OSSL_ENCODER_PARAM_SAVE_PARAMETERS, NULL),
                                     OSSL_PARAM_END};
  (void)provider;
  return types;
}

static int set_parameters(encoder* encoder, const OSSL_PARAM* given) {
  const provider* const provider = encoder->provider;
  const char *name = NULL, *properties = NULL;
  /* provider-encoder(7) would have the unknown ignored, but a misspelt "cipher" then leaves a key
   * in clear. */
  if (!takes_all(provider, given, settable_parameters(NULL))) return 0;
  if (!OSSL_PARAM_locate_const(given, OSSL_ENCODER_PARAM_CIPHER)) {
    return !OSSL_PARAM_locate_const(given, OSSL_ENCODER_PARAM_PROPERTIES) ||
           FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT, "properties count only beside a cipher");
  }
  EVP_CIPHER_free(encoder->cipher);
  encoder->cipher = NULL;
  encoder->wants_cipher = true;
  if (!take_text(provider, given, OSSL_ENCODER_PARAM_CIPHER, &name) ||
      !take_text(provider, given, OSSL_ENCODER_PARAM_PROPERTIES, &properties)) {
    return 0;
  }
  encoder->wants_cipher = name != NULL;
  encoder->cipher = name ? EVP_CIPHER_fetch(provider->library, name, properties) : NULL;
  return !name || encoder->cipher ||
         FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT, "there is no cipher \"%s\"", name);
}

static int wrote(const encoder* encoder, bool all) {
  return all || FAIL(encoder->provider, FALCON_FPGA_ERROR_SYSTEM, "the key cannot be written");
}

static int write_file(const encoder* encoder, const key_file* file, const encryption* how,
                      BIO* out) {
  container* const room = ALLOCATED(encoder->provider, falcon_fpga_secret_alloc(sizeof *room));
  if (!room) return 0;
  const span data = write_container(file, encoder->is_pem, how, room);
  const int written =
      data.data ? wrote(encoder, BIO_write(out, data.data, (int)data.bytes) == (int)data.bytes)
                : FAIL(encoder->provider, FALCON_FPGA_ERROR_ARGUMENT,
                       "the key cannot be encrypted with this cipher");
  falcon_fpga_secret_free(room);
  return written;
}

static int write_encrypted(const encoder* encoder, const key_file* file, BIO* out,
                           passphrase_source source) {
  char* const passphrase = ALLOCATED(encoder->provider, falcon_fpga_secret_alloc(PEM_BUFSIZE));
  encryption how = {encoder->provider->library, encoder->cipher, 0, {(uint8_t*)passphrase, 0}};
  const bool is_ready =
      passphrase && encoder->cipher &&
      source.callback(passphrase, PEM_BUFSIZE, &how.passphrase.bytes, NULL, source.argument);
  const int written =
      is_ready ? write_file(encoder, file, &how, out)
               : FAIL(encoder->provider, FALCON_FPGA_ERROR_ARGUMENT,
                      "the key cannot be encrypted: a cipher or a passphrase is missing");
  falcon_fpga_secret_free(passphrase);
  return written;
}

static int write_key(const encoder* encoder, const key* key, bool is_private, BIO* out,
                     passphrase_source source) {
  key_file file = {.private_key = key->private_key,
                   .private_key_bytes = is_private ? private_half(key).bytes : 0,
                   .public_key_bytes = public_half(key).bytes,
                   .padded = variant_named(key->algorithm).padded};
  memcpy(file.public_key, key->public_key, file.public_key_bytes);
  /* GUARD: provider_encrypts */
  if (encoder->wants_cipher || encoder->structure == ENCRYPTED_PRIVATE_KEY_INFO) {
    return write_encrypted(encoder, &file, out, source);
  }
  return write_file(encoder, &file, NULL, out);
}

static int print_half(BIO* out, const char* label, span half) {
  return BIO_printf(out, "%s:\n", label) > 0 && ASN1_buf_print(out, half.data, half.bytes, 4);
}

static int write_text(const key* key, bool with_private_key, BIO* out) {
  return BIO_printf(out, "%s %s-Key:\n", key->algorithm->name,
                    with_private_key ? "Private" : "Public") > 0 &&
         (!with_private_key || print_half(out, "priv", private_half(key))) &&
         print_half(out, "pub", public_half(key));
}

static int encode(const encoder* encoder, OSSL_CORE_BIO* output, key* key,
                  const OSSL_PARAM* foreign_key, int selection, OSSL_PASSPHRASE_CALLBACK* callback,
                  void* argument) {
  const provider* const provider = encoder->provider;
  const bool is_text = encoder->structure == TEXT;
  const bool is_private =
      is_text ? selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY : encoder->structure != PUBLIC_KEY_INFO;
  if (foreign_key || !key || !key->has_public_key || (is_private && !key->private_key)) {
    return FAIL(provider, FALCON_FPGA_ERROR_KEY, "there is no %s key to write",
                is_private ? "private" : "public");
  }
  if (encoder->wants_cipher && (is_text || !is_private)) {
    return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT,
                "only a private key in PKCS#8 can be encrypted");
  }
  if (!(is_private ? try_halves(key) : prove_halves(key))) return 0;
  BIO* const out = ALLOCATED(provider, BIO_new_from_core_bio(provider->library, output));
  if (!out) return 0;
  const passphrase_source source = {callback, argument};
  const int written = is_text ? wrote(encoder, write_text(key, is_private, out))
                              : write_key(encoder, key, is_private, out, source);
  if (is_private) leave_no_traces();
  BIO_free(out);
  return written;
}

/* For a key that another provider holds. */
static key* import_object(const encoder* encoder, int selection, const OSSL_PARAM* given) {
  key* const made = new_key(encoder->provider, encoder->algorithm);
  if (made && import_key(made, selection, given)) return made;
  free_key(made);
  return NULL;
}

static int selects_either(void* provider, int selection) {
  return selects_private(provider, selection) || selects_public(provider, selection);
}

#define WRITES(structure)                            \
  ((structure) == TEXT              ? selects_either \
   : (structure) == PUBLIC_KEY_INFO ? selects_public \
                                    : selects_private)
#define DEFINE_ENCODER(form, output, structure, is_pem, name)                             \
  static encoder* new_##name##_##form(provider* provider) {                               \
    const encoder wanted = {provider, &name##_algorithm, structure, is_pem, false, NULL}; \
    return ALLOCATED(provider, OPENSSL_memdup(&wanted, sizeof wanted));                   \
  }                                                                                       \
  const OSSL_DISPATCH name##_##form##_encoder[] = {                                       \
      FUNCTION(ENCODER_NEWCTX, new_##name##_##form),                                      \
      FUNCTION(ENCODER_FREECTX, free_encoder),                                            \
      FUNCTION(ENCODER_SETTABLE_CTX_PARAMS, settable_parameters),                         \
      FUNCTION(ENCODER_SET_CTX_PARAMS, set_parameters),                                   \
      FUNCTION(ENCODER_DOES_SELECTION, WRITES(structure)),                                \
      FUNCTION(ENCODER_IMPORT_OBJECT, import_object),                                     \
      FUNCTION(ENCODER_FREE_OBJECT, free_key),                                            \
      FUNCTION(ENCODER_ENCODE, encode),                                                   \
      END_OF_FUNCTIONS};
#define DEFINE_ENCODERS(name, ...) FOR_EACH_ENCODER(DEFINE_ENCODER, name)
FOR_EACH_ALGORITHM(DEFINE_ENCODERS)
