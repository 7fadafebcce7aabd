/* Backends by name. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "remote/remote.h"
#include "service.h"
#include "transports/transports.h"

typedef struct {
  const char* name;
  falcon_fpga_status (*open)(const char* const* settings, falcon_fpga_transport* transport);
  const char* settings[MAX_SETTINGS];
  /* In place of `open`, for a backend that has no accelerator of its own. */
  falcon_fpga_status (*connect)(const char* const* settings, const falcon_fpga_options* options,
                                connection* connected);
} backend;

#ifndef FALCON_FPGA_WITH_XRT
falcon_fpga_status open_xrt(const char* const* settings, falcon_fpga_transport* transport) {
  (void)settings, (void)transport;
  return fail(FALCON_FPGA_ERROR_BACKEND,
              "this library was built without XRT; install libxrt-dev and uuid-dev, and build it "
              "with the CMake option -DFALCON_FPGA_XRT=ON");
}
#endif

static const backend backends[] = {
    {"model", open_model, {"signers", "keygens", "verifiers"}, NULL},
    {"rtl", open_rtl, {"library"}, NULL},
    {"uio", open_uio, {"device", "buffer", "root"}, NULL},
    {"xrt", open_xrt, {"xclbin", "ip", "device"}, NULL},
    {"server", NULL, {"socket", "owner"}, open_server},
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
    if (values[i]) return fail(FALCON_FPGA_ERROR_ARGUMENT, "'%s' is given twice", name);
    values[i] = setting;
    return FALCON_FPGA_OK;
  }
  return fail(FALCON_FPGA_ERROR_ARGUMENT, "the %s backend has no setting '%s'", backend->name,
              name);
}

falcon_fpga_status open_backend(const char* description, const falcon_fpga_options* options,
                                connection* connected) {
  if (!description) description = secure_getenv("FALCON_FPGA_BACKEND");
  if (!description) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT,
                "no backend was chosen: name model, rtl, pynq, uio, xrt or server, or set "
                "FALCON_FPGA_BACKEND");
  }
  char copy[2 * PATH_MAX], *rest = copy;
  if (!memccpy(copy, description, '\0', sizeof copy)) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a backend and its settings have under 8,192 bytes");
  }
  const char* name = strsep(&rest, ":");
  for (size_t i = 0; i < sizeof backends / sizeof *backends; i++) {
    if (strcmp(name, backends[i].name) != 0) continue;
    const char* values[MAX_SETTINGS] = {0};
    while (rest) TRY(assign(&backends[i], strsep(&rest, ","), values));
    if (backends[i].connect) return backends[i].connect(values, options, connected);
    falcon_fpga_transport transport = {.size = sizeof transport, .name = backends[i].name};
    TRY(backends[i].open(values, &transport));
    return open_local(&transport, options, connected);
  }
  if (strcmp(name, "pynq") == 0) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the pynq backend is for Python; from C, use uio or xrt");
  }
  return fail(FALCON_FPGA_ERROR_ARGUMENT,
              "unknown backend '%s'; the backends are model, rtl, pynq, uio, xrt and server", name);
}
