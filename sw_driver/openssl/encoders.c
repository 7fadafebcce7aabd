/* Writes keys in oqs-provider's layouts, as DER or PEM, and as text for people. */
#include <openssl/core_names.h>
#include <openssl/params.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "provider.h"

typedef enum { PRIVATE_KEY_INFO, ENCRYPTED_PRIVATE_KEY_INFO, PUBLIC_KEY_INFO, TEXT } structure;

typedef struct {
  provider* provider;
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
  if (!takes_all(provider, given, settable_parameters(NULL))) return 0;
  if (!OSSL_PARAM_locate_const(given, OSSL_ENCODER_PARAM_CIPHER)) return 1;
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

static int write_der(const encoder* encoder, const char* label, span der, BIO* out) {
  return wrote(encoder, encoder->is_pem
                            ? PEM_write_bio(out, label, "", der.data, (long)der.bytes) > 0
                            : BIO_write(out, der.data, (int)der.bytes) == (int)der.bytes);
}

/* Both layouts are put together here, since OpenSSL's templates would copy a private key into
 * ordinary memory. Each header is a tag and a length of two bytes. */
enum { HEADER_BYTES = 4, WRAPPING_BYTES = 3 * HEADER_BYTES + 3 + sizeof(algorithm_identifier) };

static void put(uint8_t** at, span bytes) {
  copy_secret(*at, bytes);
  *at += bytes.bytes;
}

/* Starts an item that reaches to `end`. */
static void put_header(uint8_t** at, enum der_tag tag, const uint8_t* end) {
  ASN1_put_object(at, tag == DER_SEQUENCE, (int)(end - *at) - HEADER_BYTES,
                  tag & V_ASN1_PRIMITIVE_TAG, V_ASN1_UNIVERSAL);
}

static void put_algorithm(uint8_t** at, const key* key) {
  const algorithm_identifier identifier = identifier_of(key->algorithm);
  put(at, (span){identifier.der, sizeof identifier.der});
}

/* SEQUENCE { algorithm, BITS { public half } } */
static int write_public_key(const encoder* encoder, const key* key, BIO* out) {
  const size_t bytes = 2 * HEADER_BYTES + sizeof(algorithm_identifier) + 1 + public_half(key).bytes;
  uint8_t der[WRAPPING_BYTES + sizeof key->public_key], *at = der;
  put_header(&at, DER_SEQUENCE, der + bytes);
  put_algorithm(&at, key);
  put_header(&at, DER_BITS, der + bytes);
  *at++ = 0; /* unused bits */
  put(&at, public_half(key));
  return write_der(encoder, PEM_STRING_PUBLIC, (span){der, bytes}, out);
}

/* PBES2 with OpenSSL's defaults, as PKCS8_encrypt has it. */
static bool encrypt_into(X509_SIG* locked, const encoder* encoder, span der, span passphrase) {
  OSSL_LIB_CTX* const library = encoder->provider->library;
  X509_ALGOR *const scheme = PKCS5_pbe2_set_iv_ex(encoder->cipher, 0, NULL, 0, NULL, -1, library),
                    *scheme_field;
  ASN1_OCTET_STRING* data_field;
  uint8_t* data = NULL;
  int bytes = 0;
  X509_SIG_getm(locked, &scheme_field, &data_field);
  const bool encrypted =
      scheme &&
      PKCS12_pbe_crypt_ex(scheme, (const char*)passphrase.data, (int)passphrase.bytes, der.data,
                          (int)der.bytes, &data, &bytes, 1, library, NULL) &&
      X509_ALGOR_copy(scheme_field, scheme) && ASN1_OCTET_STRING_set(data_field, data, bytes);
  OPENSSL_free(data);
  X509_ALGOR_free(scheme);
  return encrypted;
}

static int write_encrypted(const encoder* encoder, span der, BIO* out, passphrase_source source) {
  char* const passphrase = ALLOCATED(encoder->provider, falcon_fpga_secret_alloc(PEM_BUFSIZE));
  X509_SIG* const locked = ALLOCATED(encoder->provider, X509_SIG_new());
  size_t bytes = 0;
  const bool encrypted = passphrase && locked && encoder->cipher &&
                         source.callback(passphrase, PEM_BUFSIZE, &bytes, NULL, source.argument) &&
                         encrypt_into(locked, encoder, der, (span){(uint8_t*)passphrase, bytes});
  falcon_fpga_secret_free(passphrase);
  const int written =
      encrypted ? wrote(encoder, encoder->is_pem ? PEM_write_bio_PKCS8(out, locked)
                                                 : i2d_PKCS8_bio(out, locked))
                : FAIL(encoder->provider, FALCON_FPGA_ERROR_ARGUMENT,
                       "the key cannot be encrypted: a cipher or a passphrase is missing or unfit");
  X509_SIG_free(locked);
  return written;
}

/* SEQUENCE { 0, algorithm, OCTETS { OCTETS { private half, public half } } } */
static int write_private_key(const encoder* encoder, const key* key, BIO* out,
                             passphrase_source source) {
  const size_t bytes = WRAPPING_BYTES + private_half(key).bytes + public_half(key).bytes;
  uint8_t *const der = ALLOCATED(encoder->provider, falcon_fpga_secret_alloc(bytes)), *at = der;
  if (!der) return 0;
  put_header(&at, DER_SEQUENCE, der + bytes);
  put(&at, (span){(const uint8_t[]){DER_INTEGER, 1, 0}, 3});
  put_algorithm(&at, key);
  put_header(&at, DER_OCTETS, der + bytes);
  put_header(&at, DER_OCTETS, der + bytes);
  put(&at, private_half(key));
  put(&at, public_half(key));
  int written = 0;
  /* GUARD: provider_encrypts */
  if (encoder->wants_cipher || encoder->structure == ENCRYPTED_PRIVATE_KEY_INFO) {
    written = write_encrypted(encoder, (span){der, bytes}, out, source);
  } else {
    written = write_der(encoder, PEM_STRING_PKCS8INF, (span){der, bytes}, out);
  }
  falcon_fpga_secret_free(der);
  return written;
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
  const int written = is_text      ? wrote(encoder, write_text(key, is_private, out))
                      : is_private ? write_private_key(encoder, key, out, source)
                                   : write_public_key(encoder, key, out);
  BIO_free(out);
  return written;
}

static int selects_either(void* provider, int selection) {
  return selects_private(provider, selection) || selects_public(provider, selection);
}

#define DEFINE_ENCODER(name, structure, is_pem, writes)                 \
  static encoder* new_##name(provider* provider) {                      \
    const encoder wanted = {provider, structure, is_pem, false, NULL};  \
    return ALLOCATED(provider, OPENSSL_memdup(&wanted, sizeof wanted)); \
  }                                                                     \
  const OSSL_DISPATCH name##_encoder[] = {                              \
      FUNCTION(ENCODER_NEWCTX, new_##name),                             \
      FUNCTION(ENCODER_FREECTX, free_encoder),                          \
      FUNCTION(ENCODER_SETTABLE_CTX_PARAMS, settable_parameters),       \
      FUNCTION(ENCODER_SET_CTX_PARAMS, set_parameters),                 \
      FUNCTION(ENCODER_DOES_SELECTION, writes),                         \
      FUNCTION(ENCODER_ENCODE, encode),                                 \
      END_OF_FUNCTIONS};
DEFINE_ENCODER(private_der, PRIVATE_KEY_INFO, false, selects_private)
DEFINE_ENCODER(private_pem, PRIVATE_KEY_INFO, true, selects_private)
DEFINE_ENCODER(encrypted_der, ENCRYPTED_PRIVATE_KEY_INFO, false, selects_private)
DEFINE_ENCODER(encrypted_pem, ENCRYPTED_PRIVATE_KEY_INFO, true, selects_private)
DEFINE_ENCODER(public_der, PUBLIC_KEY_INFO, false, selects_public)
DEFINE_ENCODER(public_pem, PUBLIC_KEY_INFO, true, selects_public)
DEFINE_ENCODER(text, TEXT, false, selects_either)
