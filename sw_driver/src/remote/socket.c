/* Where the server is, and whether it is the one to trust. */
#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "remote/line.h"

static falcon_fpga_status find_user(const char* name, uid_t* user) {
  char *end, strings[4096];
  const unsigned long number = strtoul(name, &end, 10);
  *user = (uid_t)number;
  if (!*end && number == *user) return FALCON_FPGA_OK;
  struct passwd entry, *found;
  if (getpwnam_r(name, &entry, strings, sizeof strings, &found) || !found) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the server's owner, '%s', is not a user", name);
  }
  *user = entry.pw_uid;
  return FALCON_FPGA_OK;
}

falcon_fpga_status resolve_address(line* line, const char* path, const char* owner) {
  if (!path) return fail(FALCON_FPGA_ERROR_ARGUMENT, "the server backend needs socket=PATH");
  line->address.sun_family = AF_UNIX;
  line->owner = geteuid();
  /* A daemon changes its folder before it connects again. */
  char* const whole = line->address.sun_path;
  const size_t room = sizeof line->address.sun_path - 1;
  const bool rooted = path[0] == '/' || (getcwd(whole, room) && strncat(whole, "/", 2));
  if (!rooted || strlen(whole) + strlen(path) > room) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a socket's whole path has at most %zu bytes: %s", room,
                path);
  }
  strncat(whole, path, room - strlen(whole));
  return owner ? find_user(owner, &line->owner) : FALCON_FPGA_OK;
}

static const char* advice_for(int error) {
  if (error == EACCES) return "; the server's --mode and --group say who may connect";
  if (error == EAGAIN) return "; too many connections are waiting for it";
  return error == ENOENT || error == ECONNREFUSED ? "; is falcon-fpga-server running?" : "";
}

falcon_fpga_status connect_to_owner(line* line, int* refusal) {
  if (line->doorbell < 0) line->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  line->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (line->socket < 0 || line->doorbell < 0) {
    return fail(FALCON_FPGA_ERROR_SYSTEM, "cannot make a socket: %s", strerror(errno));
  }
  const char* const path = line->address.sun_path;
  struct ucred peer;
  if (connect(line->socket, (const void*)&line->address, sizeof line->address) ||
      getsockopt(line->socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer})) {
    *refusal = errno;
    return fail(FALCON_FPGA_ERROR_BACKEND, "cannot connect to the server at %s: %s%s", path,
                strerror(*refusal), advice_for(*refusal));
  }
  /* A socket that systemd holds is root's until the server has taken it over. */
  /* GUARD: server_owner */
  if (peer.uid != line->owner && peer.uid != 0) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the server at %s is run by user %u, not by user %u; to trust it with keys, "
                "give the backend the setting owner=%u",
                path, peer.uid, line->owner, peer.uid);
  }
  return FALCON_FPGA_OK;
}
