/* Keys that the server holds, and their URI, falcon-fpga:NAME. */
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <openssl/store.h>
#include <string.h>

#include "provider.h"

bool set_name(key* key, const char* name, span public_key) {
  if (strlen(name) >= sizeof key->name) {
    return FAIL(key->provider, FALCON_FPGA_ERROR_KEY, "the key's name is too long");
  }
  if (!set_halves(key, (span){0}, public_key)) return false;
  strncat(key->name, name, sizeof key->name - 1);
  key->is_unproven = true;
  return true;
}

typedef struct {
  provider* provider;
  key* key; /* until it is handed over */
} loader;

static int close_loader(loader* loader) {
  if (loader) free_key(loader->key);
  OPENSSL_free(loader);
  return 1;
}

/* OpenSSL has matched the scheme, which ends at the first colon. */
static loader* open_loader(provider* provider, const char* uri) {
  const char* const colon = strchr(uri, ':');
  loader* const made = ALLOCATED(provider, OPENSSL_zalloc(sizeof *made));
  if (made) *made = (loader){provider, open_named_key(provider, colon ? colon + 1 : "")};
  if (made && made->key) return made;
  close_loader(made);
  return NULL;
}

static const OSSL_PARAM* settable_parameters(void* provider) {
  static const OSSL_PARAM types[] = {OSSL_PARAM_int(OSSL_STORE_PARAM_EXPECT, NULL), OSSL_PARAM_END};
  (void)provider;
  return types;
}

/* One who asks for a public key gets only that half, and is told that it is one. */
static int set_parameters(loader* loader, const OSSL_PARAM* given) {
  const OSSL_PARAM* const expected = OSSL_PARAM_locate_const(given, OSSL_STORE_PARAM_EXPECT);
  int type = 0;
  if (expected && !OSSL_PARAM_get_int(expected, &type)) return 0;
  if (type == OSSL_STORE_INFO_PUBKEY && loader->key) loader->key->name[0] = '\0';
  return 1;
}

static int load(loader* loader, OSSL_CALLBACK* callback, void* argument,
                OSSL_PASSPHRASE_CALLBACK* passphrase, void* passphrase_argument) {
  (void)passphrase, (void)passphrase_argument;
  key* taken = loader->key;
  loader->key = NULL;
  const int result = taken && hand_over(&taken, callback, argument);
  free_key(taken);
  return result;
}

static int has_ended(const loader* loader) { return !loader->key; }

/* There is no export, so OpenSSL leaves the key with this provider, whichever it prefers. */
const OSSL_DISPATCH store_functions[] = {FUNCTION(STORE_OPEN, open_loader),
                                         FUNCTION(STORE_SETTABLE_CTX_PARAMS, settable_parameters),
                                         FUNCTION(STORE_SET_CTX_PARAMS, set_parameters),
                                         FUNCTION(STORE_LOAD, load),
                                         FUNCTION(STORE_EOF, has_ended),
                                         FUNCTION(STORE_CLOSE, close_loader),
                                         END_OF_FUNCTIONS};
