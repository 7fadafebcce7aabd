/* Reads DER where it lies. OpenSSL's templates would copy a private key into ordinary memory. */
#include <openssl/asn1.h>
#include <openssl/err.h>

#include "provider.h"

span der_take(span* der, enum der_tag tag) {
  if (!der->bytes || der->data[0] != tag) return (span){0};
  const uint8_t* content = der->data;
  long bytes;
  int number, class;
  ERR_set_mark();
  const int form = ASN1_get_object(&content, &bytes, &number, &class, (long)der->bytes);
  ERR_pop_to_mark();
  /* Any other bit stands for an error, or for an indefinite length, which DER does not have. */
  if (form & ~V_ASN1_CONSTRUCTED) return (span){0};
  *der = (span){content + bytes, der->bytes - (size_t)(content + bytes - der->data)};
  return (span){content, (size_t)bytes};
}

span der_only(span der, enum der_tag tag) {
  const span content = der_take(&der, tag);
  return der.bytes ? (span){0} : content;
}
