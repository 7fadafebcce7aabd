/* The four algorithms, and how OpenSSL learns of them: names, OIDs and TLS code points. */
#include <openssl/params.h>
#include <openssl/prov_ssl.h>
#include <openssl/provider.h>
#include <string.h>
#include <strings.h>

#include "provider.h"

#define DEFINE_ALGORITHM(name, degree, format, oid, code_point, older)                             \
  const algorithm name##_algorithm = {#name, FALCON_OID(oid), degree, FALCON_FPGA_FORMAT_##format, \
                                      code_point};
FOR_EACH_ALGORITHM(DEFINE_ALGORITHM)

typedef struct {
  const char *oid, *name;
} known_oid;

#define CURRENT_OID(name, degree, format, oid, ...) {FALCON_OID(oid), #name},
#define OLDER_OID(name, oid) {FALCON_OID(oid), OLDER_NAME(name, oid)}
static const known_oid known_oids[] = {OLDER_OID(falcon512, 1), OLDER_OID(falcon512, 6),
                                       OLDER_OID(falcon1024, 4), OLDER_OID(falcon1024, 9),
                                       FOR_EACH_ALGORITHM(CURRENT_OID)};
enum { KNOWN_OIDS = sizeof known_oids / sizeof *known_oids };

variant variant_named(const algorithm* algorithm) {
  return (variant){algorithm->degree, algorithm->format == FALCON_FPGA_FORMAT_PADDED};
}

unsigned security_bits(const algorithm* algorithm) { return algorithm->degree == 512 ? 128 : 256; }

size_t max_signature_bytes(const algorithm* algorithm) {
  return algorithm->format == FALCON_FPGA_FORMAT_PADDED
             ? FALCON_FPGA_PADDED_BYTES(algorithm->degree)
             : FALCON_FPGA_COMPRESSED_MAX_BYTES(algorithm->degree);
}

/* One OID names both the key and the signature, which takes no digest. */
bool register_oids(const OSSL_CORE_HANDLE* core, OSSL_FUNC_core_obj_create_fn* create,
                   OSSL_FUNC_core_obj_add_sigid_fn* add_signature) {
  for (const known_oid* known = known_oids; known < known_oids + KNOWN_OIDS; known++) {
    if (!create(core, known->oid, known->name, known->name) ||
        !add_signature(core, known->oid, "", known->oid)) {
      return false;
    }
  }
  return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): string literals are joined. */
#define OFFER(name, oid, older, properties, functions) \
  {#name ":" FALCON_OID(oid) older, "provider=falcon_fpga" properties, functions, NULL},
/* NOLINTEND(bugprone-macro-parentheses) */
#define KEY_MANAGEMENT(name, degree, format, oid, code_point, older) \
  OFFER(name, oid, older, "", name##_key_management)
#define SIGNATURE(name, degree, format, oid, code_point, older) \
  OFFER(name, oid, older, "", signature_functions)
#define DECODERS(name, degree, format, oid, code_point, older)                           \
  OFFER(name, oid, older, ",input=der,structure=PrivateKeyInfo", name##_private_decoder) \
  OFFER(name, oid, older, ",input=der,structure=SubjectPublicKeyInfo", name##_public_decoder)
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define ENCODER(form, output, structure, is_pem, name, oid, older) \
  OFFER(name, oid, older, ",output=" output, name##_##form##_encoder)
#define ENCODERS(name, degree, format, oid, code_point, older) \
  FOR_EACH_ENCODER(ENCODER, name, oid, older)

typedef struct {
  int operation;
  bool found;
} search;

static int look_for_unstored_falcon(OSSL_PROVIDER* other, void* argument) {
  search* const wanted = argument;
  int no_store = 0;
  const OSSL_ALGORITHM* const offers =
      OSSL_PROVIDER_query_operation(other, wanted->operation, &no_store);
  for (const OSSL_ALGORITHM* offer = offers; no_store && offer && offer->algorithm_names; offer++) {
    wanted->found |= strncasecmp(offer->algorithm_names, "falcon", strlen("falcon")) == 0;
  }
  if (offers) OSSL_PROVIDER_unquery_operation(other, wanted->operation, offers);
  return 1;
}

/* OpenSSL looks first among the algorithms that it may not store, and takes one of those whatever
 * the properties prefer. oqs-provider's are such from OpenSSL 3.5 on, so beside them ours must be
 * too. Alone they are stored, which saves building them anew for each signature. */
static bool has_unstored_rival(const provider* provider, int operation) {
  static _Thread_local bool is_looking; /* this provider is among those that it asks */
  search wanted = {operation, false};
  if (is_looking) return false;
  is_looking = true;
  OSSL_PROVIDER_do_all(provider->library, look_for_unstored_falcon, &wanted);
  is_looking = false;
  return wanted.found;
}

const OSSL_ALGORITHM* query_operation(void* provider, int operation, int* no_store) {
  static const OSSL_ALGORITHM key_management[] = {FOR_EACH_ALGORITHM(KEY_MANAGEMENT){0}},
                              signatures[] = {FOR_EACH_ALGORITHM(SIGNATURE){0}},
                              decoders[] = {FOR_EACH_ALGORITHM(DECODERS){0}},
                              encoders[] = {FOR_EACH_ALGORITHM(ENCODERS){0}},
                              stores[] = {
                                  {"falcon-fpga", "provider=falcon_fpga", store_functions, NULL},
                                  {0}};
  /* GUARD: provider_beside_rival */
  *no_store = (operation == OSSL_OP_KEYMGMT || operation == OSSL_OP_SIGNATURE) &&
              has_unstored_rival(provider, operation);
  switch (operation) {
    case OSSL_OP_KEYMGMT:
      return key_management;
    case OSSL_OP_SIGNATURE:
      return signatures;
    case OSSL_OP_DECODER:
      return decoders;
    case OSSL_OP_ENCODER:
      return encoders;
    case OSSL_OP_STORE:
      return stores;
    default:
      return NULL;
  }
}

/* The parameters' names are spelled out, since headers before 3.2 lack them. */
static int offer_to_tls(const algorithm* algorithm, OSSL_CALLBACK* callback, void* argument) {
  unsigned code_point = algorithm->tls_code_point, bits = security_bits(algorithm);
  int oldest = TLS1_3_VERSION, newest = 0 /* any */, no_dtls = -1;
  const OSSL_PARAM parameters[] = {
      OSSL_PARAM_construct_utf8_string("tls-sigalg-iana-name", (char*)algorithm->name, 0),
      OSSL_PARAM_construct_utf8_string("tls-sigalg-name", (char*)algorithm->name, 0),
      OSSL_PARAM_construct_utf8_string("tls-sigalg-oid", (char*)algorithm->oid, 0),
      OSSL_PARAM_construct_uint("tls-sigalg-code-point", &code_point),
      OSSL_PARAM_construct_uint("tls-sigalg-sec-bits", &bits),
      OSSL_PARAM_construct_int("tls-min-tls", &oldest),
      OSSL_PARAM_construct_int("tls-max-tls", &newest),
      OSSL_PARAM_construct_int("tls-min-dtls", &no_dtls),
      OSSL_PARAM_construct_int("tls-max-dtls", &no_dtls),
      OSSL_PARAM_END};
  return callback(parameters, argument);
}

int get_capabilities(void* provider, const char* capability, OSSL_CALLBACK* callback,
                     void* argument) {
  (void)provider;
  /* To have none of another capability is no failure, and calling it one would break all TLS. */
  if (strcasecmp(capability, "TLS-SIGALG") != 0) return 1;
#define OFFER_TO_TLS(name, ...) \
  if (!offer_to_tls(&name##_algorithm, callback, argument)) return 0;
  FOR_EACH_ALGORITHM(OFFER_TO_TLS)
  return 1;
}
