/* OpenSSL's three families of calls that sign and verify: EVP_PKEY_sign, EVP_DigestSign and, from
 * 3.4 on, EVP_PKEY_sign_message. All of them sign the message itself. */
#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <strings.h>

#include "provider.h"

/* What headers before 3.4 lack. An OpenSSL that does not know a function's number skips it. */
#ifndef OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT 27
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE 28
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL 29
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT 30
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE 31
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL 32
#endif
#define CONTEXT_STRING "context-string"
#define SIGNATURE "signature"

typedef enum { SIGNS, VERIFIES, VERIFIES_MESSAGE /* and is given the signature apart */ } purpose;

typedef struct {
  message message;
  purpose purpose;
} operation;

static operation* new_operation(provider* provider, const char* properties) {
  (void)properties; /* they choose among algorithms to fetch, and we fetch none */
  operation* const made = ALLOCATED(provider, OPENSSL_zalloc(sizeof *made));
  if (made) made->message.provider = provider;
  return made;
}

static void free_operation(operation* operation) {
  if (operation) drop_message(&operation->message, NULL);
  OPENSSL_free(operation);
}

static operation* copy_operation(operation* original) {
  operation* const copy = new_operation(original->message.provider, NULL);
  if (!copy) return NULL;
  copy->purpose = original->purpose;
  if (copy_message(&copy->message, &original->message)) return copy;
  free_operation(copy);
  return NULL;
}

/* ---- Parameters ----------------------------------------------------------------------------- */

/* A context string and a digest may be empty, and are known so that their refusal says why.
 * From 4.0 on, libssl tells every algorithm the TLS version, and Falcon signs alike in all of them.
 */
static const OSSL_PARAM known_parameters[] = {
    OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, NULL, 0),
    OSSL_PARAM_octet_string(SIGNATURE, NULL, 0), OSSL_PARAM_octet_string(CONTEXT_STRING, NULL, 0),
    OSSL_PARAM_int("tls-version", NULL), OSSL_PARAM_END};

/* provider-signature(7) forbids an algorithm that hashes the message itself to list the digest. */
static const OSSL_PARAM* settable_parameters(const operation* operation, void* provider) {
  (void)provider;
  return known_parameters + (!operation || operation->purpose == VERIFIES_MESSAGE ? 1 : 2);
}

static bool is_named(const char* digest) {
  return digest && *digest && strcasecmp(digest, "UNDEF") != 0;
}

static int set_parameters(operation* operation, const OSSL_PARAM* given) {
  const provider* const provider = operation->message.provider;
  span context = {0}, signature = {0};
  const char* digest = NULL;
  if (!given) return 1;
  if (!takes_all(provider, given, known_parameters) ||
      !take_bytes(provider, given, CONTEXT_STRING, &context) ||
      !take_bytes(provider, given, SIGNATURE, &signature) ||
      !take_text(provider, given, OSSL_SIGNATURE_PARAM_DIGEST, &digest)) {
    return 0;
  }
  /* GUARD: provider_refuses_contexts */
  if (context.bytes) {
    return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT,
                "Falcon has no context string; put the context into the message");
  }
  if (is_named(digest)) return refuse_digest(provider);
  if (!OSSL_PARAM_locate_const(given, SIGNATURE)) return 1;
  if (operation->purpose == VERIFIES_MESSAGE) return set_signature(&operation->message, signature);
  return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT,
              "only verify_message takes the parameter \"" SIGNATURE "\"");
}

static const OSSL_PARAM* gettable_parameters(void* operation, void* provider) {
  static const OSSL_PARAM types[] = {
      OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_ALGORITHM_ID, NULL, 0), OSSL_PARAM_END};
  (void)operation, (void)provider;
  return types;
}

static int get_parameters(const operation* operation, OSSL_PARAM* wanted) {
  const message* const message = &operation->message;
  if (!message->key) return FAIL(message->provider, FALCON_FPGA_ERROR_KEY, "there is no key");
  const algorithm_identifier identifier = identifier_of(variant_named(message->key->algorithm));
  return give_bytes(message->provider, wanted, OSSL_SIGNATURE_PARAM_ALGORITHM_ID,
                    (span){identifier.der, sizeof identifier.der});
}

/* ---- Starting ------------------------------------------------------------------------------- */

/* A named digest is refused. But before 3.5, CMS names the digest of its content, and means the
 * attributes to be signed as they are. There the refusal waits until the message is seen to be
 * something else. Before 3.2, CMS cannot sign with Falcon at all. */
static bool may_be_cms(const provider* provider, purpose purpose) {
  return provider->release < RELEASE(3, 5) &&
         (purpose != SIGNS || provider->release >= RELEASE(3, 2));
}

static int start(operation* operation, purpose purpose, const char* digest, key* key,
                 const OSSL_PARAM* given) {
  message* const message = &operation->message;
  drop_message(message, "the context's initialization was refused");
  if (key) message->key = key; /* NULL starts again with the same key */
  operation->purpose = purpose;
  message->is_signed = purpose == SIGNS;
  /* GUARD: provider_refuses_digests */
  message->names_digest = is_named(digest);
  if (!message->key ||
      !(message->is_signed ? can_sign(message->key) : message->key->has_public_key)) {
    return FAIL(message->provider, FALCON_FPGA_ERROR_KEY, "there is no %s key",
                message->is_signed ? "private" : "public");
  }
  if (message->names_digest && !may_be_cms(message->provider, purpose)) {
    return refuse_digest(message->provider);
  }
  if (!set_parameters(operation, given)) return 0;
  message->lost = NULL;
  return 1;
}

static int sign_init(operation* operation, key* key, const OSSL_PARAM* given) {
  return start(operation, SIGNS, NULL, key, given);
}

static int digest_sign_init(operation* operation, const char* digest, key* key,
                            const OSSL_PARAM* given) {
  return start(operation, SIGNS, digest, key, given);
}

static int verify_init(operation* operation, key* key, const OSSL_PARAM* given) {
  return start(operation, VERIFIES, NULL, key, given);
}

static int digest_verify_init(operation* operation, const char* digest, key* key,
                              const OSSL_PARAM* given) {
  return start(operation, VERIFIES, digest, key, given);
}

static int verify_message_init(operation* operation, key* key, const OSSL_PARAM* given) {
  return start(operation, VERIFIES_MESSAGE, NULL, key, given);
}

/* ---- Signing and verifying ------------------------------------------------------------------ */

static int update(operation* operation, const uint8_t* part, size_t bytes) {
  return add_part(&operation->message, part, bytes);
}

static int sign(operation* operation, uint8_t* signature, size_t* bytes, size_t room,
                const uint8_t* last, size_t last_bytes) {
  message* const message = &operation->message;
  if (!signature) {
    *bytes = max_signature_bytes(message->key->algorithm);
    return 1;
  }
  *bytes = room;
  return sign_message(message, (span){last, last_bytes}, signature, bytes);
}

static int sign_final(operation* operation, uint8_t* signature, size_t* bytes, size_t room) {
  return sign(operation, signature, bytes, room, NULL, 0);
}

static int verify(operation* operation, const uint8_t* signature, size_t bytes, const uint8_t* last,
                  size_t last_bytes) {
  return verify_message(&operation->message, (span){last, last_bytes}, (span){signature, bytes});
}

static int digest_verify_final(operation* operation, const uint8_t* signature, size_t bytes) {
  return verify(operation, signature, bytes, NULL, 0);
}

static int verify_message_final(operation* operation) {
  const message* const message = &operation->message;
  if (!message->signature && !message->lost) {
    return FAIL(message->provider, FALCON_FPGA_ERROR_ARGUMENT,
                "no signature has been given, as by EVP_PKEY_CTX_set_signature");
  }
  return verify(operation, message->signature, message->signature_bytes, NULL, 0);
}

const OSSL_DISPATCH signature_functions[] = {
    FUNCTION(SIGNATURE_NEWCTX, new_operation),
    FUNCTION(SIGNATURE_FREECTX, free_operation),
    FUNCTION(SIGNATURE_DUPCTX, copy_operation),
    FUNCTION(SIGNATURE_SIGN_INIT, sign_init),
    FUNCTION(SIGNATURE_SIGN, sign),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_INIT, sign_init),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_UPDATE, update),
    FUNCTION(SIGNATURE_SIGN_MESSAGE_FINAL, sign_final),
    FUNCTION(SIGNATURE_DIGEST_SIGN_INIT, digest_sign_init),
    FUNCTION(SIGNATURE_DIGEST_SIGN_UPDATE, update),
    FUNCTION(SIGNATURE_DIGEST_SIGN_FINAL, sign_final),
    FUNCTION(SIGNATURE_DIGEST_SIGN, sign),
    FUNCTION(SIGNATURE_VERIFY_INIT, verify_init),
    FUNCTION(SIGNATURE_VERIFY, verify),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_INIT, verify_message_init),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_UPDATE, update),
    FUNCTION(SIGNATURE_VERIFY_MESSAGE_FINAL, verify_message_final),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_INIT, digest_verify_init),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_UPDATE, update),
    FUNCTION(SIGNATURE_DIGEST_VERIFY_FINAL, digest_verify_final),
    FUNCTION(SIGNATURE_DIGEST_VERIFY, verify),
    FUNCTION(SIGNATURE_GET_CTX_PARAMS, get_parameters),
    FUNCTION(SIGNATURE_GETTABLE_CTX_PARAMS, gettable_parameters),
    FUNCTION(SIGNATURE_SET_CTX_PARAMS, set_parameters),
    FUNCTION(SIGNATURE_SETTABLE_CTX_PARAMS, settable_parameters),
    END_OF_FUNCTIONS};
