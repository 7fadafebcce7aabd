/* Writes a key as DER or PEM, for the library's callers and for the provider. */
#include <openssl/pem.h>

#include "keyfiles.h"

span write_container(const key_file* key, bool is_pem, const encryption* how, container* room) {
  const bool is_pkcs8 = key->private_key_bytes || key->name[0];
  const char* label = is_pkcs8 ? PEM_STRING_PKCS8INF : PEM_STRING_PUBLIC;
  span der = write_key_info(key, room->der);
  /* GUARD: key_is_encrypted */
  if (how) der = encrypt_key_info(der, how, room->encrypted), label = PEM_STRING_PKCS8;
  if (!is_pem || !der.data) return der;
  uint8_t* at = room->text;
  if (is_pkcs8 && !key->private_key_bytes) {
    put(&at, SPAN_OF("This is only the name and the public key of a key in falcon-fpga-server.\n"));
  }
  at += to_pem(label, der, at).bytes;
  return (span){room->text, (size_t)(at - room->text)};
}
