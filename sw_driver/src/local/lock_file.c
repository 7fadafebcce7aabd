#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "local/port.h"

static falcon_fpga_status take_lock(int* lock, const char* prefix, uint64_t address,
                                    const char* what) {
  const char* folder = secure_getenv("FALCON_FPGA_LOCK_DIR");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/falcon-fpga-%s%" PRIx64 ".lock", folder ? folder : "/run/lock",
           prefix, address);
  /* In a sticky folder, O_CREAT is refused on another user's file, so it is only the second try. */
  const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  int file = open(path, flags);
  if (file < 0 && errno == ENOENT) {
    file = open(path, flags | O_CREAT, 0644);
    if (file >= 0) fchmod(file, 0644);
  }
  if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0) {
    *lock = file;
    return FALCON_FPGA_OK;
  }
  const int cause = errno;
  if (file >= 0) close(file);
  if (cause == EWOULDBLOCK) {
    return fail(FALCON_FPGA_ERROR_BUSY, "%s is in use: another handle or process holds %s", what,
                path);
  }
  return fail(FALCON_FPGA_ERROR_BACKEND, "cannot lock %s: %s; set FALCON_FPGA_LOCK_DIR", path,
              strerror(cause));
}

falcon_fpga_status take_locks(port* port) {
  const falcon_fpga_transport* const transport = &port->transport;
  if (!transport->register_address) return FALCON_FPGA_OK;
  /* GUARD: device_lock */
  TRY(take_lock(&port->locks[0], "", transport->register_address, "the device"));
  /* GUARD: buffer_lock */
  return take_lock(&port->locks[1], "buffer-", transport->memory_bus_address, "the DMA buffer");
}

void drop_locks(port* port, bool unlocks) {
  for (size_t i = 2; i--;) {
    const int file = port->locks[i];
    port->locks[i] = -1;
    /* Closing alone would leave the lock with a child that was forked while the device opened. */
    if (file >= 0 && unlocks) flock(file, LOCK_UN);
    if (file >= 0) close(file);
  }
}
