#include "socket_file.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>

namespace falcon_server {
namespace {

struct Address {
  explicit Address(const std::string& path) {
    if (path.size() >= sizeof name.sun_path) {
      throw std::runtime_error("a socket's path has at most 107 bytes: " + path);
    }
    size = offsetof(sockaddr_un, sun_path) + path.copy(name.sun_path, path.size());
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&name); }

  sockaddr_un name{AF_UNIX, {}};
  socklen_t size;
};

void remove_stale_socket(const std::string& path) {
  struct stat found;
  if (lstat(path.c_str(), &found) != 0) return;
  if (!S_ISSOCK(found.st_mode)) throw std::runtime_error(path + " exists, and is not a socket");
  const Address address(path);
  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const bool is_stale = connect(probe, address.get(), address.size) != 0 && errno == ECONNREFUSED;
  close(probe);
  if (!is_stale) throw std::runtime_error(path + " is in use: another server is listening there");
  unlink(path.c_str());
}

}  // namespace

SocketFile::SocketFile(const Options& options) : path_(options.socket) {
  options.is_activated ? take_over() : make(options);
}

void SocketFile::take_over() {
  descriptor_ = STDERR_FILENO + 1;
  const auto has = [this](int setting, int wanted) {
    int value = 0;
    socklen_t size = sizeof value;
    return !getsockopt(descriptor_, SOL_SOCKET, setting, &value, &size) && value == wanted;
  };
  // No other kind says who the client is.
  if (!has(SO_DOMAIN, AF_UNIX) || !has(SO_TYPE, SOCK_STREAM) || !has(SO_ACCEPTCONN, 1)) {
    throw std::runtime_error("systemd's socket must be a ListenStream= with a path, and Accept=no");
  }
}

void SocketFile::make(const Options& options) {
  descriptor_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const std::string path = path_;
  const Address address(path);
  remove_stale_socket(path);
  // GUARD: socket_mode
  const mode_t earlier_mask = umask(~options.mode & 0777);
  const bool bound = descriptor_ >= 0 && bind(descriptor_, address.get(), address.size) == 0;
  umask(earlier_mask);
  if (!bound) throw std::system_error(errno, std::generic_category(), "cannot listen on " + path);
  // At once: scripts take the file to mean that they can connect, and another server would take a
  // socket that refuses connections for a stale one.
  listen(descriptor_, SOMAXCONN);
  file_ = open(path_, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (options.group && lchown(path_, -1, *options.group) != 0) {
    const int cause = errno;
    remove();
    throw std::system_error(cause, std::generic_category(), "cannot set the group of " + path);
  }
}

void SocketFile::remove() {
  struct stat own, found;
  if (file_ < 0 || fstat(file_, &own) != 0 || lstat(path_, &found) != 0) return;
  // GUARD: remove_own_socket_only
  if (found.st_dev == own.st_dev && found.st_ino == own.st_ino) unlink(path_);
}

void tell_systemd_we_are_ready() {
  const char* const path = std::getenv("NOTIFY_SOCKET");
  if (!path) return;
  Address address(path);
  if (path[0] == '@') address.name.sun_path[0] = '\0';
  const std::string_view message = "READY=1";
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  sendto(descriptor, message.data(), message.size(), MSG_DONTWAIT, address.get(), address.size);
  close(descriptor);
}

}  // namespace falcon_server
