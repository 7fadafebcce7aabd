// Who a client is, and who may use a named key.
#ifndef FALCON_SERVER_ACCESS_H_
#define FALCON_SERVER_ACCESS_H_

#include <sys/types.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <vector>

namespace falcon_server {

// What the kernel says of the process that connected, as it was then.
struct Peer {
  // False if the kernel does not say.
  bool identify(int socket);
  bool is_owner() const { return user == owner_ || user == 0; }

  pid_t process = 0;
  uid_t user = ~uid_t{0};
  std::vector<gid_t> groups;

 private:
  uid_t owner_ = geteuid();
};

// The content of a NAME.access file. Without one, a key is the owner's alone.
class Access {
 public:
  Access() = default;
  // Throws for a line that it cannot read. A user or group that does not exist is only logged, so
  // that closing one account locks nobody else out.
  Access(std::string_view text, const std::string& file);

  bool admits(const Peer& peer) const;

 private:
  std::vector<uid_t> users_;
  std::vector<gid_t> groups_;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_ACCESS_H_
