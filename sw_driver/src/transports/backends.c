/* Backends by name, and their settings. */
#include <stdlib.h>
#include <string.h>

#include "transports/transports.h"

typedef struct {
  const char* name;
  falcon_fpga_status (*open)(const char* const* settings, falcon_fpga_transport* transport);
  const char* settings[MAX_SETTINGS];
} backend;

#ifndef FALCON_FPGA_WITH_XRT
falcon_fpga_status open_xrt(const char* const* settings, falcon_fpga_transport* transport) {
  (void)settings, (void)transport;
  return fail(FALCON_FPGA_ERROR_BACKEND,
              "this library was built without XRT; install libxrt-dev and uuid-dev, and build it "
              "with the CMake option -DFALCON_FPGA_XRT=ON");
}
#endif

static falcon_fpga_status open_pynq(const char* const* settings, falcon_fpga_transport* transport) {
  (void)settings, (void)transport;
  return fail(FALCON_FPGA_ERROR_BACKEND, "the pynq backend is for Python; from C, use uio or xrt");
}

static const backend backends[] = {
    {"model", open_model, {"signers", "keygens", "verifiers"}},
    {"rtl", open_rtl, {"library"}},
    {"uio", open_uio, {"device", "buffer", "root"}},
    {"xrt", open_xrt, {"xclbin", "ip", "device"}},
    {"pynq", open_pynq, {NULL}},
};

falcon_fpga_status parse_setting(const char* text, unsigned most, unsigned* value) {
  if (!text) return FALCON_FPGA_OK;
  char* end;
  const unsigned long number = strtoul(text, &end, 10);
  if (end == text || *end || number > most) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "'%s' is not a number from 0 to %u", text, most);
  }
  *value = (unsigned)number;
  return FALCON_FPGA_OK;
}

static falcon_fpga_status assign(const backend* backend, char* setting, const char** values) {
  const char* name = strsep(&setting, "=");
  for (size_t i = 0; i < MAX_SETTINGS && backend->settings[i]; i++) {
    if (strcmp(name, backend->settings[i]) != 0) continue;
    if (!setting || !*setting) return fail(FALCON_FPGA_ERROR_ARGUMENT, "'%s' needs a value", name);
    values[i] = setting;
    return FALCON_FPGA_OK;
  }
  return fail(FALCON_FPGA_ERROR_ARGUMENT, "the %s backend has no setting '%s'", backend->name,
              name);
}

static falcon_fpga_status open_described(char* rest, falcon_fpga_transport* transport) {
  const char* name = strsep(&rest, ":");
  for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
    if (strcmp(name, backends[i].name) != 0) continue;
    const char* values[MAX_SETTINGS] = {0};
    while (rest) TRY(assign(&backends[i], strsep(&rest, ","), values));
    transport->name = backends[i].name;
    return backends[i].open(values, transport);
  }
  return fail(FALCON_FPGA_ERROR_ARGUMENT,
              "unknown backend '%s'; the backends are model, rtl, pynq, uio and xrt", name);
}

falcon_fpga_status open_backend(const char* description, falcon_fpga_transport* transport) {
  if (!description) description = secure_getenv("FALCON_FPGA_BACKEND");
  if (!description) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT,
                "no backend was chosen: name model, rtl, pynq, uio or xrt, or set "
                "FALCON_FPGA_BACKEND");
  }
  char* copy = strdup(description);
  if (!copy) return fail(FALCON_FPGA_ERROR_SYSTEM, "out of memory");
  const falcon_fpga_status status = open_described(copy, transport);
  free(copy);
  return status;
}
