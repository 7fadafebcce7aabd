#include "der.h"

#include <openssl/asn1.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <string.h>

enum { OPEN_HEADER_BYTES = 4 };

bool spans_equal(span one, span other) {
  return one.bytes == other.bytes && CRYPTO_memcmp(one.data, other.data, one.bytes) == 0;
}

bool starts_with(span whole, span start) {
  return whole.bytes >= start.bytes && spans_equal((span){whole.data, start.bytes}, start);
}

span der_take(span* der, unsigned tag) {
  if (!der->bytes || der->data[0] != tag) return (span){0};
  const uint8_t* content = der->data;
  long bytes;
  int number, class;
  ERR_set_mark();
  const int form = ASN1_get_object(&content, &bytes, &number, &class, (long)der->bytes);
  ERR_pop_to_mark();
  /* Any other bit stands for an error, or for an indefinite length, which DER does not have. */
  if (form & ~V_ASN1_CONSTRUCTED) return (span){0};
  *der = after(*der, (size_t)(content + bytes - der->data));
  return (span){content, (size_t)bytes};
}

span der_take_whole(span* der) {
  const span before = *der;
  if (!der->bytes || !der_take(der, der->data[0]).data) return (span){0};
  return (span){before.data, before.bytes - der->bytes};
}

span der_only(span der, unsigned tag) {
  const span content = der_take(&der, tag);
  return der.bytes ? (span){0} : content;
}

void put(uint8_t** at, span bytes) {
  if (bytes.bytes) memmove(*at, bytes.data, bytes.bytes);
  *at += bytes.bytes;
}

uint8_t* der_open(uint8_t** at, unsigned tag) {
  uint8_t* const opened = *at;
  *opened = (uint8_t)tag;
  *at += OPEN_HEADER_BYTES;
  return opened;
}

void der_close(uint8_t** at, uint8_t* opened) {
  const span content = {opened + OPEN_HEADER_BYTES, (size_t)(*at - opened) - OPEN_HEADER_BYTES};
  *at = opened;
  ASN1_put_object(at, (*opened & V_ASN1_CONSTRUCTED) != 0, (int)content.bytes,
                  *opened & V_ASN1_PRIMITIVE_TAG, V_ASN1_UNIVERSAL);
  put(at, content);
}
