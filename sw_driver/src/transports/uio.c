/* The uio backend: registers and interrupt through Linux UIO, and memory from u-dma-buf. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "transports/transports.h"

enum { REGISTER_BYTES = 4096 };
/* u-dma-buf's sync_mode. Its low bits say how O_SYNC maps; with ALWAYS, how every open does. */
enum { SYNC_KIND = 3, SYNC_CACHED = 0, SYNC_DEVICE_MEMORY = 1, SYNC_ALWAYS = 4 };

typedef struct {
  char path[PATH_MAX]; /* of the UIO device */
  void *registers, *memory;
  size_t memory_bytes;
} uio;

static void uio_close(void* context, int memory_in_use) {
  (void)memory_in_use; /* u-dma-buf keeps the memory, and the next opener waits for the bus */
  uio* device = context;
  if (device->memory) munmap(device->memory, device->memory_bytes);
  if (device->registers) munmap(device->registers, REGISTER_BYTES);
  free(device);
}

static bool read_line(const char* path, char* line, int capacity) {
  FILE* file = fopen(path, "re");
  if (!file) return false;
  const bool found = fgets(line, capacity, file);
  fclose(file);
  return found;
}

static falcon_fpga_status read_number(const char* root, const char* class, const char* name,
                                      const char* attribute, uint64_t* value) {
  char path[PATH_MAX], line[32], *end = line;
  snprintf(path, sizeof path, "%s/sys/class/%s/%s/%s", root, class, name, attribute);
  if (read_line(path, line, sizeof line)) *value = strtoull(line, &end, 0);
  if (end != line) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BACKEND,
              "cannot read %s: are the %s driver and the device-tree overlay loaded?", path, class);
}

/* Finds the one UIO device whose name starts with "falcon". */
static falcon_fpga_status find_device(const char* root, char* name, size_t capacity) {
  char pattern[PATH_MAX], label[64];
  snprintf(pattern, sizeof pattern, "%s/sys/class/uio/*/name", root);
  glob_t paths = {0};
  size_t found = 0;
  glob(pattern, 0, NULL, &paths);
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    char* path = paths.gl_pathv[i];
    if (!read_line(path, label, sizeof label) || strncmp(label, "falcon", 6) != 0) continue;
    path[strlen(path) - strlen("/name")] = '\0';
    snprintf(name, capacity, "%s", basename(path));
    found++;
  }
  globfree(&paths);
  if (found == 1) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BACKEND, "%s",
              found ? "several UIO devices are named falcon; choose one with uio:device=uioN"
                    : "no UIO device is named falcon: load the device-tree overlay, with "
                      "uio_pdrv_genirq.of_id=generic-uio");
}

static falcon_fpga_status map(const char* path, int flags, size_t bytes, void** mapping) {
  const int file = open(path, O_RDWR | O_CLOEXEC | flags);
  void* mapped =
      file < 0 ? MAP_FAILED : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const int cause = errno;
  if (file >= 0) close(file);
  if (mapped == MAP_FAILED) {
    return fail(FALCON_FPGA_ERROR_BACKEND, "cannot map %s: %s", path, strerror(cause));
  }
  *mapping = mapped;
  return FALCON_FPGA_OK;
}

/* Cached if the driver can maintain the cache, and otherwise write-combining. Where u-dma-buf maps
 * it write-combining unasked, as without its quirk-mmap, the maintenance does no harm. */
static falcon_fpga_status map_buffer(uio* device, const char* root, const char* buffer,
                                     falcon_fpga_transport* transport) {
  uint64_t bytes = 0, mode = 0;
  TRY(read_number(root, "u-dma-buf", buffer, "phys_addr", &transport->memory_bus_address));
  TRY(read_number(root, "u-dma-buf", buffer, "size", &bytes));
  TRY(read_number(root, "u-dma-buf", buffer, "sync_mode", &mode));
  const bool cached = can_maintain_cache();
  const unsigned kind = cached && !(mode & SYNC_ALWAYS) ? SYNC_CACHED : mode & SYNC_KIND;
  /* GUARD: buffer_kind */
  if (kind == SYNC_DEVICE_MEMORY || (kind == SYNC_CACHED && !cached)) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the DMA buffer has sync_mode %u, which maps it %s; write 2 to "
                "/sys/class/u-dma-buf/%s/sync_mode",
                (unsigned)mode, kind ? "as device memory" : "cached", buffer);
  }
  transport->flags = kind ? FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY : FALCON_FPGA_TRANSPORT_CACHED;
  device->memory_bytes = bytes < DMA_BUFFER_BYTES ? bytes : DMA_BUFFER_BYTES;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/dev/%s", root, buffer);
  return map(path, cached ? 0 : O_SYNC, device->memory_bytes, &device->memory);
}

static falcon_fpga_status attach(uio* device, const char* const* settings,
                                 falcon_fpga_transport* transport) {
  const char* buffer = settings[1] ? basename(settings[1]) : "falcon-dma";
  const char* root = settings[2] ? settings[2] : "";
  char found[NAME_MAX + 1];
  if (!settings[0]) TRY(find_device(root, found, sizeof found));
  const char* name = settings[0] ? basename(settings[0]) : found;
  TRY(read_number(root, "uio", name, "maps/map0/addr", &transport->register_address));
  TRY(map_buffer(device, root, buffer, transport));
  snprintf(device->path, sizeof device->path, "%s/dev/%s", root, name);
  return map(device->path, 0, REGISTER_BYTES, &device->registers);
}

falcon_fpga_status open_uio(const char* const* settings, falcon_fpga_transport* transport) {
  uio* device = calloc(1, sizeof *device);
  if (!device) return fail_for_lack_of_memory();
  const falcon_fpga_status status = attach(device, settings, transport);
  if (status) {
    uio_close(device, 0);
    return status;
  }
  transport->context = device;
  transport->memory = device->memory;
  transport->memory_bytes = device->memory_bytes;
  transport->registers = device->registers;
  transport->interrupt_device = device->path;
  transport->close = uio_close;
  return FALCON_FPGA_OK;
}
