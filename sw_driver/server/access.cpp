#include "access.h"

#include <err.h>
#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace falcon_server {
namespace {

constexpr std::string_view kBlanks = " \t\r", kByteOrderMark = "\xEF\xBB\xBF";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// Only the folder's worker looks names up, so the calls that share their result are safe.
std::optional<id_t> number_of(const std::string& name, bool is_user) {
  id_t number = 0;
  const auto parsed = std::from_chars(name.data(), name.data() + name.size(), number);
  if (parsed.ec == std::errc() && parsed.ptr == name.data() + name.size()) return number;
  if (is_user) {
    if (const passwd* const found = getpwnam(name.c_str())) return found->pw_uid;
  } else if (const group* const found = getgrnam(name.c_str())) {
    return found->gr_gid;
  }
  return {};
}

}  // namespace

bool Peer::identify(int socket) {
  ucred credentials{};
  socklen_t bytes = sizeof credentials;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &bytes)) return false;
  process = credentials.pid;
  user = credentials.uid;
  // This fails, and gives the size, if there are any. Linux before 4.13 tells of none.
  bytes = 0;
  getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &bytes);
  groups.assign(1 + bytes / sizeof(gid_t), credentials.gid);
  return !bytes || !getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, &groups[1], &bytes);
}

Access::Access(std::string_view text, const std::string& file) {
  if (text.substr(0, kByteOrderMark.size()) == kByteOrderMark)
    text.remove_prefix(kByteOrderMark.size());
  for (unsigned number = 1; !text.empty(); number++) {
    const std::string_view whole = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(whole.size() + 1, text.size()));
    const std::string_view line = trimmed(whole.substr(0, whole.find('#')));
    if (line.empty()) continue;
    const std::string_view kind = line.substr(0, line.find_first_of(kBlanks));
    const std::string name(trimmed(line.substr(kind.size())));
    const std::string place = file + ", line " + std::to_string(number);
    // GUARD: unknown_access_lines
    if ((kind != "user" && kind != "group") || name.empty() || name.find('\0') != name.npos) {
      throw std::runtime_error(place + " is neither `user NAME` nor `group NAME` in UTF-8");
    }
    if (const std::optional<id_t> found = number_of(name, kind == "user")) {
      (kind == "user" ? users_ : groups_).push_back(*found);
    } else {
      warnx("%s: there is no such %s", place.c_str(), std::string(kind).c_str());
    }
  }
}

bool Access::admits(const Peer& peer) const {
  const auto& own = peer.groups;
  // GUARD: key_access
  return peer.is_owner() || std::count(users_.begin(), users_.end(), peer.user) ||
         std::find_first_of(own.begin(), own.end(), groups_.begin(), groups_.end()) != own.end();
}

}  // namespace falcon_server
