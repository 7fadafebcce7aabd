/* Hands SubjectPublicKeyInfo and PKCS#8 to the reader of key files. OpenSSL's own decoders take off
 * PEM and encryption first. */
#include <openssl/asn1.h>
#include <openssl/bio.h>
#include <openssl/core_names.h>
#include <openssl/core_object.h>
#include <openssl/err.h>
#include <openssl/params.h>
#include <string.h>

#include "provider.h"

/* Every key in a program passes by here, so only its head is read at first. That is enough for the
 * algorithm: 4 bytes of SEQUENCE, 3 of version, and 11 of SEQUENCE { OID, NULL }. */
enum { HEAD_BYTES = 18, MAX_FILE_BYTES = 1 << 20 };

typedef struct {
  provider* provider;
  const algorithm* algorithm;
  bool is_private;
} decoder;

typedef struct {
  uint8_t data[HEAD_BYTES];
  size_t bytes, file_bytes;
} head;

static size_t read_up_to(BIO* input, uint8_t* to, size_t wanted) {
  size_t done = 0, bytes;
  while (done < wanted && BIO_read_ex(input, to + done, wanted - done, &bytes)) done += bytes;
  return done;
}

/* False, and no error, if the input is not for this decoder. */
static bool read_head(const decoder* decoder, BIO* input, head* head) {
  head->bytes = read_up_to(input, head->data, sizeof head->data);
  if (head->bytes < sizeof head->data - 2 || head->data[0] != DER_SEQUENCE) return false;
  const uint8_t* content = head->data;
  long bytes;
  int number, class;
  ERR_set_mark();
  /* It is shown only the tag and the length, and so finds the content missing. */
  const int form = ASN1_get_object(&content, &bytes, &number, &class, (long)head->bytes);
  ERR_pop_to_mark();
  if (content == head->data || form & 1 /* no length */ || bytes > MAX_FILE_BYTES) return false;
  const size_t header_bytes = (size_t)(content - head->data);
  span fields = {content, head->bytes - header_bytes};
  if (decoder->is_private && !der_take(&fields, DER_INTEGER).data) return false;
  const variant found = variant_of(take_algorithm(&fields));
  const variant wanted = variant_named(decoder->algorithm);
  head->file_bytes = header_bytes + (size_t)bytes;
  return found.degree == wanted.degree && found.padded == wanted.padded &&
         head->file_bytes >= head->bytes;
}

static bool fill_key(key* key, bool is_private, span der, key_file* file) {
  problem why;
  if (!(is_private ? read_private_key_info : read_public_key_info)(der, file, &why)) {
    return FAIL(key->provider, why.status, "the key file %s", why.cause.text);
  }
  if (file->name[0]) return set_name(key, file->name, public_key_in(file));
  return set_halves(key, private_key_in(file), public_key_in(file));
}

/* The file's bytes, then room for the private key that they hold. */
static bool read_key(key* key, bool is_private, BIO* input, const head* head) {
  const size_t bytes = head->file_bytes, room = bytes + FALCON_FPGA_PRIVATE_KEY_BYTES(1024);
  uint8_t* const der =
      ALLOCATED(key->provider, is_private ? falcon_fpga_secret_alloc(room) : OPENSSL_malloc(bytes));
  if (!der) return false;
  memcpy(der, head->data, head->bytes);
  const size_t rest = read_up_to(input, der + head->bytes, bytes - head->bytes);
  key_file file = {.private_key = der + bytes};
  const bool filled = fill_key(key, is_private, (span){der, head->bytes + rest}, &file);
  is_private ? falcon_fpga_secret_free(der) : OPENSSL_free(der);
  if (is_private) leave_no_traces();
  return filled;
}

int hand_over(key** made, OSSL_CALLBACK* callback, void* argument) {
  int type = OSSL_OBJECT_PKEY;
  const OSSL_PARAM object[] = {
      OSSL_PARAM_construct_int(OSSL_OBJECT_PARAM_TYPE, &type),
      OSSL_PARAM_construct_utf8_string(OSSL_OBJECT_PARAM_DATA_TYPE, (char*)(*made)->algorithm->name,
                                       0),
      OSSL_PARAM_construct_octet_string(OSSL_OBJECT_PARAM_REFERENCE, (void*)made, sizeof(key*)),
      OSSL_PARAM_END};
  return callback(object, argument);
}

/* Gives 1 for another decoder's input, so that OpenSSL tries the next; 0 for a bad key of ours. */
static int decode(const decoder* decoder, OSSL_CORE_BIO* core_input, int selection,
                  OSSL_CALLBACK* callback, void* argument, OSSL_PASSPHRASE_CALLBACK* passphrase,
                  void* passphrase_argument) {
  (void)selection, (void)passphrase, (void)passphrase_argument;
  provider* const provider = decoder->provider;
  BIO* const input = ALLOCATED(provider, BIO_new_from_core_bio(provider->library, core_input));
  if (!input) return 0;
  head head;
  int result = 1;
  if (read_head(decoder, input, &head)) {
    key* made = new_key(provider, decoder->algorithm);
    result = made && read_key(made, decoder->is_private, input, &head) &&
             hand_over(&made, callback, argument);
    free_key(made);
  }
  OPENSSL_cleanse(&head, sizeof head); /* another algorithm's secret may start this early */
  BIO_free(input);
  return result;
}

/* For when the program's properties choose another provider's key management. */
static int export_object(const decoder* decoder, key* const* reference, size_t bytes,
                         OSSL_CALLBACK* callback, void* argument) {
  if (bytes != sizeof(key*) || !*reference) {
    return FAIL(decoder->provider, FALCON_FPGA_ERROR_ARGUMENT, "there is no key to export");
  }
  return export_key(*reference, OSSL_KEYMGMT_SELECT_ALL, callback, argument);
}

static void free_decoder(decoder* decoder) { OPENSSL_free(decoder); }

#define DEFINE_DECODER(name, kind, is_private)                                                   \
  static decoder* new_##name##_##kind(provider* provider) {                                      \
    const decoder wanted = {provider, &name##_algorithm, is_private};                            \
    return ALLOCATED(provider, OPENSSL_memdup(&wanted, sizeof wanted));                          \
  }                                                                                              \
  const OSSL_DISPATCH name##_##kind##_decoder[] = {                                              \
      FUNCTION(DECODER_NEWCTX, new_##name##_##kind),    FUNCTION(DECODER_FREECTX, free_decoder), \
      FUNCTION(DECODER_DOES_SELECTION, selects_##kind), FUNCTION(DECODER_DECODE, decode),        \
      FUNCTION(DECODER_EXPORT_OBJECT, export_object),   END_OF_FUNCTIONS};
#define DEFINE_DECODERS(name, ...) \
  DEFINE_DECODER(name, private, true) DEFINE_DECODER(name, public, false)
FOR_EACH_ALGORITHM(DEFINE_DECODERS)
