/* The provider's entry point, its settings and its errors. */
#include "provider.h"

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/params.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

void raise_error(const provider* provider, const char* file, int line, const char* function,
                 falcon_fpga_status reason, const char* cause, ...) {
  va_list arguments;
  va_start(arguments, cause);
  provider->new_error(provider->core);
  provider->set_error_debug(provider->core, file, line, function);
  provider->set_error(provider->core, reason, cause, arguments);
  va_end(arguments);
}

_Thread_local volatile unsigned driver_calls;

falcon_fpga_status end_driver_call(const provider* provider, const char* file, int line,
                                   const char* function, falcon_fpga_status status) {
  driver_calls--;
  if (status) raise_error(provider, file, line, function, status, "%s", falcon_fpga_last_error());
  return status;
}

void* allocated(const provider* provider, const char* file, int line, const char* function,
                void* pointer) {
  if (!pointer) {
    raise_error(provider, file, line, function, FALCON_FPGA_ERROR_SYSTEM, "out of memory");
  }
  return pointer;
}

static const OSSL_ITEM* reason_strings(void* provider) {
  static const OSSL_ITEM reasons[] = {{FALCON_FPGA_INVALID_SIGNATURE, "invalid signature"},
                                      {FALCON_FPGA_ERROR_ARGUMENT, "invalid argument"},
                                      {FALCON_FPGA_ERROR_KEY, "invalid key"},
                                      {FALCON_FPGA_ERROR_SHORT_BUFFER, "buffer too small"},
                                      {FALCON_FPGA_ERROR_NO_CORE, "no such core"},
                                      {FALCON_FPGA_ERROR_BACKEND, "backend failed"},
                                      {FALCON_FPGA_ERROR_BUSY, "device busy"},
                                      {FALCON_FPGA_ERROR_BITSTREAM, "wrong bitstream"},
                                      {FALCON_FPGA_ERROR_TIMEOUT, "timed out"},
                                      {FALCON_FPGA_ERROR_BUS, "bus error"},
                                      {FALCON_FPGA_ERROR_RESET, "device was reset"},
                                      {FALCON_FPGA_ERROR_JOB, "job refused"},
                                      {FALCON_FPGA_ERROR_INTEGRITY, "fault detected"},
                                      {FALCON_FPGA_ERROR_SYSTEM, "system failure"},
                                      {FALCON_FPGA_ERROR_CANCELLED, "cancelled"},
                                      {FALCON_FPGA_ERROR_CLOSED, "device closed"},
                                      {0, NULL}};
  (void)provider;
  return reasons;
}

static const OSSL_PARAM* gettable_parameters(void* provider) {
  static const OSSL_PARAM parameters[] = {
      OSSL_PARAM_DEFN(OSSL_PROV_PARAM_NAME, OSSL_PARAM_UTF8_PTR, NULL, 0),
      OSSL_PARAM_DEFN(OSSL_PROV_PARAM_VERSION, OSSL_PARAM_UTF8_PTR, NULL, 0),
      OSSL_PARAM_DEFN(OSSL_PROV_PARAM_BUILDINFO, OSSL_PARAM_UTF8_PTR, NULL, 0),
      OSSL_PARAM_DEFN(OSSL_PROV_PARAM_STATUS, OSSL_PARAM_INTEGER, NULL, 0), OSSL_PARAM_END};
  (void)provider;
  return parameters;
}

static int get_parameters(const provider* provider, OSSL_PARAM* wanted) {
  return give_text(provider, wanted, OSSL_PROV_PARAM_NAME,
                   "Falcon on the falcon-fpga accelerator") &&
         give_text(provider, wanted, OSSL_PROV_PARAM_VERSION, falcon_fpga_version()) &&
         give_text(provider, wanted, OSSL_PROV_PARAM_BUILDINFO, "for OpenSSL 3.0 and later") &&
         give_number(provider, wanted, OSSL_PROV_PARAM_STATUS, 1);
}

static void tear_down(provider* provider) {
  GIVE_BACK(falcon_fpga_close(provider->device));
  OSSL_LIB_CTX_free(provider->library);
  OPENSSL_free(provider->backend);
  OPENSSL_free(provider);
}

static const OSSL_DISPATCH* find(const OSSL_DISPATCH* functions, int id) {
  while (functions->function_id && functions->function_id != id) functions++;
  return functions;
}

/* OpenSSL's version, and `backend` in the provider's section of openssl.cnf. */
static bool read_settings(provider* provider, OSSL_FUNC_core_get_params_fn* get_settings) {
  char *version = "", *backend = NULL;
  OSSL_PARAM settings[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_CORE_VERSION, &version, 0),
                           OSSL_PARAM_utf8_ptr("backend", &backend, 0), OSSL_PARAM_END};
  if (!get_settings(provider->core, settings)) return false;
  const long major = strtol(version, &version, 10);
  provider->release = RELEASE(major, *version ? strtol(version + 1, NULL, 10) : 0);
  if (backend) provider->backend = ALLOCATED(provider, OPENSSL_strdup(backend));
  return !backend || provider->backend;
}

static bool set_up(provider* provider, const OSSL_DISPATCH* in) {
  /* OIDs belong to the process, not to a library context. OpenSSL looks for one and adds it in two
   * steps, and 3.0 does not lock their table at all. */
  static pthread_mutex_t oids = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&oids);
  const bool registered =
      register_oids(provider->core, OSSL_FUNC_core_obj_create(find(in, OSSL_FUNC_CORE_OBJ_CREATE)),
                    OSSL_FUNC_core_obj_add_sigid(find(in, OSSL_FUNC_CORE_OBJ_ADD_SIGID)));
  pthread_mutex_unlock(&oids);
  if (!registered) {
    return FAIL(
        provider, FALCON_FPGA_ERROR_SYSTEM,
        "Falcon's OIDs cannot be registered; another provider may have given its names others");
  }
  provider->library = ALLOCATED(provider, OSSL_LIB_CTX_new_child(provider->core, in));
  return provider->library &&
         read_settings(provider, OSSL_FUNC_core_get_params(find(in, OSSL_FUNC_CORE_GET_PARAMS)));
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE* core,
                                                              const OSSL_DISPATCH* in,
                                                              const OSSL_DISPATCH** out,
                                                              void** context) {
  static const OSSL_DISPATCH functions[] = {FUNCTION(PROVIDER_TEARDOWN, tear_down),
                                            FUNCTION(PROVIDER_GETTABLE_PARAMS, gettable_parameters),
                                            FUNCTION(PROVIDER_GET_PARAMS, get_parameters),
                                            FUNCTION(PROVIDER_QUERY_OPERATION, query_operation),
                                            FUNCTION(PROVIDER_GET_REASON_STRINGS, reason_strings),
                                            FUNCTION(PROVIDER_GET_CAPABILITIES, get_capabilities),
                                            END_OF_FUNCTIONS};
  provider* const made = OPENSSL_zalloc(sizeof *made);
  if (!made) return 0;
  made->core = core;
  made->new_error = OSSL_FUNC_core_new_error(find(in, OSSL_FUNC_CORE_NEW_ERROR));
  made->set_error_debug = OSSL_FUNC_core_set_error_debug(find(in, OSSL_FUNC_CORE_SET_ERROR_DEBUG));
  made->set_error = OSSL_FUNC_core_vset_error(find(in, OSSL_FUNC_CORE_VSET_ERROR));
  if (!set_up(made, in)) {
    tear_down(made);
    return 0;
  }
  *out = functions;
  *context = made;
  return 1;
}
