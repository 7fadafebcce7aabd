/* Does what matters of oqs-provider from OpenSSL 3.5 on: it offers falcon512, takes any key, and
 * tells OpenSSL not to store its algorithms. Its signatures are the word "software". */
#include <openssl/core_dispatch.h>
#include <string.h>

#define FUNCTION(id, function) {OSSL_FUNC_##id, (void (*)(void))(function)}

static void* make(void) { return "state"; }
static int agree(void) { return 1; }

static const OSSL_PARAM* no_types(void) {
  static const OSSL_PARAM types[] = {{0}};
  return types;
}

static int sign(void* operation, unsigned char* signature, size_t* bytes) {
  (void)operation;
  *bytes = strlen("software");
  if (signature) memcpy(signature, "software", *bytes);
  return 1;
}

static const OSSL_ALGORITHM* query(void* provider, int operation, int* no_store) {
  static const OSSL_DISPATCH keys[] = {FUNCTION(KEYMGMT_NEW, make),
                                       FUNCTION(KEYMGMT_FREE, agree),
                                       FUNCTION(KEYMGMT_HAS, agree),
                                       FUNCTION(KEYMGMT_IMPORT, agree),
                                       FUNCTION(KEYMGMT_IMPORT_TYPES, no_types),
                                       {0}};
  static const OSSL_DISPATCH signatures[] = {FUNCTION(SIGNATURE_NEWCTX, make),
                                             FUNCTION(SIGNATURE_FREECTX, agree),
                                             FUNCTION(SIGNATURE_DUPCTX, make),
                                             FUNCTION(SIGNATURE_DIGEST_SIGN_INIT, agree),
                                             FUNCTION(SIGNATURE_DIGEST_SIGN, sign),
                                             FUNCTION(SIGNATURE_DIGEST_SIGN_UPDATE, agree),
                                             FUNCTION(SIGNATURE_DIGEST_SIGN_FINAL, sign),
                                             {0}};
  static const OSSL_ALGORITHM key_offer[] = {{"falcon512", "provider=rival", keys, NULL}, {0}},
                              signature_offer[] = {
                                  {"falcon512", "provider=rival", signatures, NULL}, {0}};
  (void)provider;
  *no_store = 1;
  return operation == OSSL_OP_KEYMGMT     ? key_offer
         : operation == OSSL_OP_SIGNATURE ? signature_offer
                                          : NULL;
}

int OSSL_provider_init(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* in,
                       const OSSL_DISPATCH** out, void** context) {
  static const OSSL_DISPATCH functions[] = {FUNCTION(PROVIDER_QUERY_OPERATION, query), {0}};
  (void)core, (void)in;
  *out = functions;
  *context = make();
  return 1;
}
