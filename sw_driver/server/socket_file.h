// The listening socket and its name in the file system.
#ifndef FALCON_SERVER_SOCKET_FILE_H_
#define FALCON_SERVER_SOCKET_FILE_H_

#include "options.h"

namespace falcon_server {

// A listening socket with the options' mode and group. It replaces one that a killed server left,
// and throws for anything else at the path. A socket from systemd is taken and left as it is.
class SocketFile {
 public:
  explicit SocketFile(const Options& options);
  SocketFile(const SocketFile&) = delete;
  ~SocketFile() { remove(); }

  int descriptor() const { return descriptor_; }  // for libuv, which closes it
  // Leaves alone whatever has taken its place, such as a newer server's socket.
  void remove();

 private:
  void take_over();
  void make(const Options& options);

  const char* path_;
  int descriptor_ = -1;
  int file_ = -1;  // held open, so that no other file gets its inode's number
};

// For Type=notify, so that units which need the server start after it listens.
void tell_systemd_we_are_ready();

}  // namespace falcon_server

#endif  // FALCON_SERVER_SOCKET_FILE_H_
