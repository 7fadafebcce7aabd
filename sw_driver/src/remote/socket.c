#include "remote/socket.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { DEFAULT_PATIENCE_MS = 10000, LEAST_PATIENCE_MS = 4 * HEARTBEAT_MS };

static falcon_fpga_status find_user(const char* name, uid_t* user) {
  char* end;
  const unsigned long number = strtoul(name, &end, 10);
  if (!*end && number == (uid_t)number) {
    *user = (uid_t)number;
    return FALCON_FPGA_OK;
  }
  char strings[4096];
  struct passwd entry, *found;
  if (getpwnam_r(name, &entry, strings, sizeof strings, &found) || !found) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the server's owner, '%s', is not a user", name);
  }
  *user = entry.pw_uid;
  return FALCON_FPGA_OK;
}

falcon_fpga_status resolve_address(const char* path, const char* owner,
                                   const falcon_fpga_options* options, server_address* address) {
  if (!path) return fail(FALCON_FPGA_ERROR_ARGUMENT, "the server backend needs socket=PATH");
  *address =
      (server_address){.socket.sun_family = AF_UNIX, .owner = geteuid(), .trusts_root = !owner};
  const uint32_t timeout_ms = options->timeout_ms;
  address->waives_check = options->flags & FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN;
  address->patience_ms = !timeout_ms                      ? DEFAULT_PATIENCE_MS
                         : timeout_ms < LEAST_PATIENCE_MS ? LEAST_PATIENCE_MS
                                                          : timeout_ms;
  /* A daemon changes its folder before it connects again. */
  char* const whole = address->socket.sun_path;
  const size_t room = sizeof address->socket.sun_path - 1;
  const bool rooted = path[0] == '/' || (getcwd(whole, room) && strncat(whole, "/", 2));
  if (!rooted || strlen(whole) + strlen(path) > room) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a socket's whole path has at most %zu bytes: %s", room,
                path);
  }
  strncat(whole, path, room - strlen(whole));
  return owner ? find_user(owner, &address->owner) : FALCON_FPGA_OK;
}

static const char* advice_for(int error) {
  if (error == EACCES) return "; the server's --mode and --group say who may connect";
  if (error == EAGAIN) return "; too many connections are waiting for it";
  return error == ENOENT || error == ECONNREFUSED ? "; is falcon-fpga-server running?" : "";
}

falcon_fpga_status connect_to_owner(int socket, const server_address* address) {
  const char* const path = address->socket.sun_path;
  struct ucred peer;
  socklen_t peer_bytes = sizeof peer;
  if (connect(socket, (const void*)&address->socket, sizeof address->socket) ||
      getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes)) {
    return fail(FALCON_FPGA_ERROR_BACKEND, "cannot connect to the server at %s: %s%s", path,
                strerror(errno), advice_for(errno));
  }
  /* GUARD: server_owner */
  if (peer.uid != address->owner && !(peer.uid == 0 && address->trusts_root)) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the server at %s is run by user %u, not by user %u; to trust it with keys, "
                "give the backend the setting owner=%u",
                path, peer.uid, address->owner, peer.uid);
  }
  return FALCON_FPGA_OK;
}
