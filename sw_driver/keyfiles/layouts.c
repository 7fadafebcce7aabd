/* SubjectPublicKeyInfo and PKCS#8, read in every known layout and written in oqs-provider's.
 *
 * The file of a key that a server holds is PKCS#8 too, so that it gets to the provider wherever a
 * private key would. In that key's place it has SEQUENCE { UTF8String name, OCTETS public key }. */
#include <openssl/objects.h>
#include <string.h>

#include "keyfiles.h"

/* The Open Quantum Safe project's experimental arc, 1.3.9999.3, in DER. */
#define ARC "\x2B\xCE\x0F\x03"
enum { LAST_OF_FALCON = 20 }; /* the others up to this one are hybrids */

/* The last number of each OID. The current ones come first, and only they are written. */
static const struct {
  uint8_t number;
  variant variant;
} oids[] = {{11, {512, false}}, {14, {1024, false}}, {16, {512, true}},  {19, {1024, true}},
            {1, {512, false}},  {6, {512, false}},   {4, {1024, false}}, {9, {1024, false}}};

static unsigned number_in_arc(span oid) {
  return oid.bytes == sizeof ARC && starts_with(oid, SPAN_OF(ARC)) ? oid.data[oid.bytes - 1] : 0;
}

variant variant_of(span oid) {
  const unsigned number = number_in_arc(oid);
  for (size_t i = 0; i < sizeof oids / sizeof *oids; i++) {
    if (oids[i].number == number) return oids[i].variant;
  }
  return (variant){0};
}

algorithm_identifier identifier_of(variant variant) {
  algorithm_identifier identifier = {"\x30\x07\x06\x05" ARC};
  identifier.der[8] = oids[(variant.degree == 1024) + 2 * variant.padded].number;
  return identifier;
}

static bool refuse_algorithm(span oid, problem* why) {
  static const char* const known[][2] = {{"1.2.840.113549.1.1.1", "RSA"},
                                         {"1.2.840.10045.2.1", "elliptic-curve"},
                                         {"1.3.101.112", "Ed25519"},
                                         {"2.16.840.1.101.3.4.3.17", "ML-DSA"},
                                         {"2.16.840.1.101.3.4.3.18", "ML-DSA"},
                                         {"2.16.840.1.101.3.4.3.19", "ML-DSA"}};
  if (number_in_arc(oid) && number_in_arc(oid) <= LAST_OF_FALCON) {
    return REFUSE(why, "holds a hybrid of Falcon and another algorithm, which is not supported");
  }
  /* A long one is damage, and may have swallowed a part of the key. */
  char dotted[48] = "";
  ASN1_OBJECT* const object =
      oid.bytes <= 12 ? ASN1_OBJECT_create(NID_undef, (uint8_t*)oid.data, (int)oid.bytes, 0, 0) : 0;
  const bool has_text = object && OBJ_obj2txt(dotted, sizeof dotted, object, 1) > 0;
  ASN1_OBJECT_free(object);
  if (!has_text) return REFUSE(why, "holds a key of an unknown algorithm");
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (strcmp(dotted, known[i][0]) == 0) {
      return REFUSE(why, "holds an %s key, not a Falcon key", known[i][1]);
    }
  }
  return REFUSE(why, "holds a key of the algorithm %s, not a Falcon key", dotted);
}

span take_algorithm(span* fields) {
  span identifier = der_take(fields, DER_SEQUENCE);
  const span oid = der_take(&identifier, DER_OID);
  der_take_whole(&identifier); /* its parameters */
  return identifier.bytes ? (span){0} : oid;
}

/* The fields of either container. `oid` is absent if it is laid out otherwise. */
typedef struct {
  span oid, private_key, public_bits;
} key_info;

static key_info split_public(span der) {
  span fields = der_only(der, DER_SEQUENCE);
  const span oid = take_algorithm(&fields), bits = der_only(fields, DER_BITS);
  return bits.data ? (key_info){.oid = oid, .public_bits = bits} : (key_info){0};
}

static key_info split_private(span der) {
  span fields = der_only(der, DER_SEQUENCE);
  if (!der_take(&fields, DER_INTEGER).data) return (key_info){0};
  key_info info = {.oid = take_algorithm(&fields)};
  info.private_key = der_take(&fields, DER_OCTETS);
  der_take(&fields, DER_EXPLICIT + 0); /* attributes */
  info.public_bits = der_take(&fields, DER_IMPLICIT + 1);
  return info.private_key.data && !fields.bytes ? info : (key_info){0};
}

bool is_public_key_info(span der) { return split_public(der).oid.data; }
bool is_private_key_info(span der) { return split_private(der).oid.data; }

static bool refuse_half(half_kind half, unsigned degree, problem* why) {
  return REFUSE(why, "names Falcon-%u, but its %s key has another length or header", degree,
                half ? "private" : "public");
}

/* A file can have the public key in several places, and they must agree. draft-uni-qsckeys-falcon,
 * which Bouncy Castle follows, wraps it in SEQUENCE { OCTETS }, without its header byte. */
static bool add_public_half(span stored, unsigned degree, key_file* key, problem* why) {
  const span wrapped = der_only(der_only(stored, DER_SEQUENCE), DER_OCTETS);
  const size_t bytes = key_bytes(PUBLIC_HALF, degree);
  const uint8_t header = falcon_header(PUBLIC_HALF, degree);
  span h = wrapped.data ? wrapped : stored;
  if (h.bytes == bytes && h.data[0] == header) h = after(h, 1);
  if (h.bytes != bytes - 1) return refuse_half(PUBLIC_HALF, degree, why);
  if (key->public_key_bytes && !spans_equal(h, after(public_key_in(key), 1))) {
    return REFUSE(why, "holds two different public keys beside its private key");
  }
  key->public_key[0] = header;
  memcpy(key->public_key + 1, h.data, h.bytes);
  key->public_key_bytes = bytes;
  return true;
}

/* That draft's private key: a version, the packed f, g and F, and perhaps the public key. */
static bool add_private_parts(span parts, unsigned degree, key_file* key, problem* why) {
  uint8_t *at = key->private_key, *const end = at + key_bytes(PRIVATE_HALF, degree);
  *at++ = falcon_header(PRIVATE_HALF, degree);
  der_take(&parts, DER_INTEGER);
  for (int i = 0; i < 3; i++) {
    const span part = der_take(&parts, DER_OCTETS);
    /* GUARD: key_part_fits */
    if (part.bytes > (size_t)(end - at)) return refuse_half(PRIVATE_HALF, degree, why);
    put(&at, part);
  }
  if (at != end) return refuse_half(PRIVATE_HALF, degree, why);
  key->private_key_bytes = key_bytes(PRIVATE_HALF, degree);
  return !parts.bytes || add_public_half(parts, degree, key, why);
}

static bool add_name(span parts, unsigned degree, key_file* key, problem* why) {
  const span name = der_take(&parts, DER_TEXT);
  bool is_plain = name.bytes && name.bytes < sizeof key->name;
  for (size_t i = 0; i < name.bytes; i++) is_plain &= name.data[i] >= ' ';
  if (!is_plain) return REFUSE(why, "has a key's name that is empty, too long or not plain text");
  memcpy(key->name, name.data, name.bytes);
  key->name[name.bytes] = 0;
  return add_public_half(der_only(parts, DER_OCTETS), degree, key, why);
}

static bool add_private_half(span stored, unsigned degree, key_file* key, problem* why) {
  const span parts = der_only(stored, DER_SEQUENCE), inner = der_only(stored, DER_OCTETS);
  if (parts.bytes) {
    return (parts.data[0] == DER_TEXT ? add_name : add_private_parts)(parts, degree, key, why);
  }
  const span both = inner.data ? inner : stored;
  const size_t bytes = key_bytes(PRIVATE_HALF, degree);
  if (both.bytes < bytes || both.data[0] != falcon_header(PRIVATE_HALF, degree)) {
    return refuse_half(PRIVATE_HALF, degree, why);
  }
  memcpy(key->private_key, both.data, bytes);
  key->private_key_bytes = bytes;
  return both.bytes == bytes || add_public_half(after(both, bytes), degree, key, why);
}

static bool read_info(key_info info, key_file* key, problem* why) {
  if (!info.oid.data) return REFUSE(why, "is cut short or has a layout that is not known");
  const variant found = variant_of(info.oid);
  const span bits = info.public_bits;
  if (!found.degree) return refuse_algorithm(info.oid, why);
  key->padded = found.padded;
  if (info.private_key.data && !add_private_half(info.private_key, found.degree, key, why)) {
    return false;
  }
  if (!bits.data || (bits.bytes == 1 && info.private_key.data)) return true;
  /* A BIT STRING starts with the number of bits that its last byte does not use. */
  if (!bits.bytes || bits.data[0]) return refuse_half(PUBLIC_HALF, found.degree, why);
  return add_public_half(after(bits, 1), found.degree, key, why);
}

bool read_public_key_info(span der, key_file* key, problem* why) {
  return read_info(split_public(der), key, why);
}

bool read_private_key_info(span der, key_file* key, problem* why) {
  return read_info(split_private(der), key, why);
}

static void put_item(uint8_t** at, unsigned tag, span first, span second) {
  uint8_t* const item = der_open(at, tag);
  put(at, first);
  put(at, second);
  der_close(at, item);
}

span write_key_info(const key_file* key, uint8_t* to) {
  const span private_key = private_key_in(key), public_key = public_key_in(key), none = {0};
  const span name = {(const uint8_t*)key->name, strnlen(key->name, sizeof key->name - 1)};
  const unsigned degree = private_key.data ? key_degree(PRIVATE_HALF, private_key)
                                           : key_degree(PUBLIC_HALF, public_key);
  const algorithm_identifier identifier = identifier_of((variant){degree, key->padded});
  const bool is_pkcs8 = private_key.data || name.bytes;
  uint8_t* at = to;
  uint8_t* const whole = der_open(&at, DER_SEQUENCE);
  if (is_pkcs8) put_item(&at, DER_INTEGER, SPAN_OF("\0"), none);
  put(&at, (span){identifier.der, sizeof identifier.der});
  if (is_pkcs8) {
    uint8_t* const stored = der_open(&at, DER_OCTETS);
    if (private_key.data) {
      put_item(&at, DER_OCTETS, private_key, public_key);
    } else {
      uint8_t* const parts = der_open(&at, DER_SEQUENCE);
      put_item(&at, DER_TEXT, name, none);
      put_item(&at, DER_OCTETS, public_key, none);
      der_close(&at, parts);
    }
    der_close(&at, stored);
  } else {
    put_item(&at, DER_BITS, SPAN_OF("\0"), public_key);
  }
  der_close(&at, whole);
  return (span){to, (size_t)(at - to)};
}
