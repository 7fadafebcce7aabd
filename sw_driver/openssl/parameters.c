/* Taking and giving OpenSSL's named parameters. Its own helpers do not always say why they fail. */
#include <openssl/params.h>

#include "provider.h"

/* OpenSSL's algorithms skip what they do not know. A caller would then believe that it counted. */
bool takes_all(const provider* provider, const OSSL_PARAM* given, const OSSL_PARAM* known) {
  for (const OSSL_PARAM* each = given; each && each->key; each++) {
    /* GUARD: provider_refuses_parameters */
    if (!OSSL_PARAM_locate_const(known, each->key)) {
      return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT, "Falcon takes no parameter \"%s\" here",
                  each->key);
    }
    if (OSSL_PARAM_locate_const(given, each->key) != each) {
      return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT, "the parameter \"%s\" is given twice",
                  each->key);
    }
  }
  return true;
}

static bool refuse(const provider* provider, const char* name) {
  return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT,
              "the parameter \"%s\" has the wrong type or size", name);
}

bool take_bytes(const provider* provider, const OSSL_PARAM* given, const char* name, span* bytes) {
  const OSSL_PARAM* const found = OSSL_PARAM_locate_const(given, name);
  return !found ||
         (OSSL_PARAM_get_octet_string_ptr(found, (const void**)&bytes->data, &bytes->bytes) &&
          (bytes->data || !bytes->bytes)) ||
         refuse(provider, name);
}

bool take_text(const provider* provider, const OSSL_PARAM* given, const char* name,
               const char** text) {
  const OSSL_PARAM* const found = OSSL_PARAM_locate_const(given, name);
  return !found || OSSL_PARAM_get_utf8_string_ptr(found, text) || refuse(provider, name);
}

bool give_bytes(const provider* provider, OSSL_PARAM* wanted, const char* name, span bytes) {
  OSSL_PARAM* const found = OSSL_PARAM_locate(wanted, name);
  return !found || !bytes.data || OSSL_PARAM_set_octet_string(found, bytes.data, bytes.bytes) ||
         refuse(provider, name);
}

bool give_text(const provider* provider, OSSL_PARAM* wanted, const char* name, const char* text) {
  OSSL_PARAM* const found = OSSL_PARAM_locate(wanted, name);
  return !found ||
         (found->data_type == OSSL_PARAM_UTF8_PTR ? OSSL_PARAM_set_utf8_ptr(found, text)
                                                  : OSSL_PARAM_set_utf8_string(found, text)) ||
         refuse(provider, name);
}

bool give_number(const provider* provider, OSSL_PARAM* wanted, const char* name, size_t number) {
  OSSL_PARAM* const found = OSSL_PARAM_locate(wanted, name);
  return !found || OSSL_PARAM_set_size_t(found, number) || refuse(provider, name);
}
