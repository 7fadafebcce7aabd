// The command line.
#ifndef FALCON_SERVER_OPTIONS_H_
#define FALCON_SERVER_OPTIONS_H_

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

namespace falcon_server {

struct Options {
  const char* backend = nullptr;
  const char* socket = nullptr;
  bool is_activated = false;  // systemd has made the socket
  const char *keys = nullptr, *audit = nullptr;
  std::string passphrase_file;
  mode_t mode = 0600;
  std::optional<gid_t> group;
  size_t max_clients = 1024, max_keys = 8192, max_streams = 4096;
  uint32_t timeout_ms = 0;
  bool allow_raw_jobs = false, allow_seeded_signing = false, allow_zeroize = false;
  bool skip_verify_after_sign = false;
};

// One client may take a quarter of the keys or streams, so that it cannot shut others out.
constexpr size_t share_of(size_t limit) { return (limit + 3) / 4; }

// Exits after --help and --version, and with status 2 after a mistake.
Options parse_options(int argc, char** argv);

}  // namespace falcon_server

#endif  // FALCON_SERVER_OPTIONS_H_
