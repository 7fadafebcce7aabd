/* Reads SubjectPublicKeyInfo and PKCS#8 from DER, in every layout that falcon_fpga/files/der.py
 * reads. OpenSSL's own decoders take off PEM and encryption first. */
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

/* A half of a key as it is put together. What is too long for any key is counted and not kept. */
typedef struct {
  size_t bytes;
  uint8_t data[FALCON_FPGA_PRIVATE_KEY_BYTES(1024)];
} half;

static void append(half* to, span part) {
  /* GUARD: provider_part_fits */
  if (part.bytes && to->bytes + part.bytes <= sizeof to->data) {
    copy_secret(to->data + to->bytes, part);
  }
  to->bytes += part.bytes;
}

static uint8_t logn_of(const key* key) { return key->algorithm->degree == 512 ? 9 : 10; }

static bool refuse_layout(const key* key) {
  return FAIL(key->provider, FALCON_FPGA_ERROR_KEY,
              "the file names %s, but is cut short or has a layout that is not known",
              key->algorithm->name);
}

/* The packed h of draft-uni-qsckeys-falcon, which Bouncy Castle follows: SEQUENCE { OCTETS }. */
static span h_in(span sequence) { return der_only(der_only(sequence, DER_SEQUENCE), DER_OCTETS); }

/* A file can have the public key in two places, and they must agree. */
static bool read_public_half(const key* key, span stored, half* public_key) {
  const span part = h_in(stored), h = part.data ? part : stored;
  const bool lacks_header = h.bytes == public_half(key).bytes - 1;
  half found = {.bytes = lacks_header, .data = {logn_of(key)}};
  append(&found, h);
  if (public_key->bytes && (public_key->bytes != found.bytes ||
                            memcmp(public_key->data, found.data, sizeof found.data) != 0)) {
    return FAIL(key->provider, FALCON_FPGA_ERROR_KEY, "the file holds two different public keys");
  }
  *public_key = found;
  return true;
}

/* A BIT STRING starts with the number of bits that its last byte does not use. */
static bool read_public_bits(const key* key, span bits, half* public_key) {
  if (!bits.bytes || bits.data[0]) return refuse_layout(key);
  return read_public_half(key, (span){bits.data + 1, bits.bytes - 1}, public_key);
}

/* That draft's private key: a version, the packed f, g and F without a header byte, and perhaps h.
 */
static bool read_private_parts(const key* key, span parts, half* private_key, half* public_key) {
  if (!der_take(&parts, DER_INTEGER).data) return refuse_layout(key);
  append(private_key, (span){&(uint8_t){0x50 | logn_of(key)}, 1});
  for (int i = 0; i < 3; i++) append(private_key, der_take(&parts, DER_OCTETS));
  return !parts.bytes ||
         (h_in(parts).data ? read_public_half(key, parts, public_key) : refuse_layout(key));
}

static bool read_private_layout(const key* key, span stored, half* private_key, half* public_key) {
  const span parts = der_only(stored, DER_SEQUENCE), inner = der_only(stored, DER_OCTETS);
  if (parts.data) return read_private_parts(key, parts, private_key, public_key);
  const span both = inner.data ? inner : stored;
  const size_t bytes = private_half(key).bytes;
  append(private_key, (span){both.data, both.bytes < bytes ? both.bytes : bytes});
  return both.bytes <= bytes ||
         read_public_half(key, (span){both.data + bytes, both.bytes - bytes}, public_key);
}

/* Both take the fields that follow the algorithm. */
static bool fill_private(key* key, span fields) {
  const span stored = der_take(&fields, DER_OCTETS);
  der_take(&fields, DER_ATTRIBUTES);
  const span bits = der_take(&fields, DER_PUBLIC_KEY);
  if (!stored.data || fields.bytes) return refuse_layout(key);
  half public_key = {0};
  half* const private_key = ALLOCATED(key->provider, falcon_fpga_secret_alloc(sizeof(half)));
  const bool filled =
      private_key && read_private_layout(key, stored, private_key, &public_key) &&
      (!bits.data || read_public_bits(key, bits, &public_key)) &&
      set_halves(key, (span){private_key->data, private_key->bytes},
                 (span){public_key.bytes ? public_key.data : NULL, public_key.bytes});
  falcon_fpga_secret_free(private_key);
  return filled;
}

static bool fill_public(key* key, span fields) {
  half public_key = {0};
  return read_public_bits(key, der_only(fields, DER_BITS), &public_key) &&
         set_halves(key, (span){0}, (span){public_key.data, public_key.bytes});
}

typedef struct {
  provider* provider;
  const algorithm* algorithm;
  bool is_private;
} decoder;

typedef struct {
  uint8_t data[HEAD_BYTES];
  size_t bytes, file_bytes;
  size_t fields; /* where those after the algorithm start */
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
  span identifier = der_take(&fields, DER_SEQUENCE);
  head->fields = head->bytes - fields.bytes;
  head->file_bytes = header_bytes + (size_t)bytes;
  return algorithm_of(der_take(&identifier, DER_OID)) == decoder->algorithm &&
         (!identifier.bytes || der_only(identifier, DER_NULL).data) &&
         head->file_bytes >= head->bytes;
}

static bool read_key(key* key, bool is_private, BIO* input, const head* head) {
  const size_t bytes = head->file_bytes, missing = bytes - head->bytes;
  uint8_t* const der = ALLOCATED(
      key->provider, is_private ? falcon_fpga_secret_alloc(bytes) : OPENSSL_malloc(bytes));
  if (!der) return false;
  memcpy(der, head->data, head->bytes);
  const span fields = {der + head->fields, bytes - head->fields};
  const bool filled = read_up_to(input, der + head->bytes, missing) < missing ? refuse_layout(key)
                      : is_private ? fill_private(key, fields)
                                   : fill_public(key, fields);
  is_private ? falcon_fpga_secret_free(der) : OPENSSL_free(der);
  return filled;
}

static int hand_over(key** made, OSSL_CALLBACK* callback, void* argument) {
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
