#include "options.h"

#include <err.h>
#include <getopt.h>
#include <grp.h>
#include <unistd.h>

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

#include "falcon_fpga.h"

namespace falcon_server {
namespace {

constexpr int kUsageError = 2;
constexpr size_t kHighestLimit = 1000000;
constexpr char kHelp[] = R"(usage: falcon-fpga-server --backend BACKEND --socket PATH [OPTION...]

Holds one accelerator, and serves it to any process that opens the backend server:socket=PATH.

  --backend BACKEND         model, rtl, uio or xrt, with its settings
  --socket PATH             the Unix socket to listen on, unless systemd hands one over
  --mode OCTAL              who may connect (default 600: the owner alone)
  --group NAME              the socket's group, for --mode 660
  --keys FOLDER             serve its key files by name; SIGHUP reads it again
  --passphrase-file FILE    for those keys (default: systemd's credential `passphrase`)
  --audit FILE              append a line of JSON for each use of a named key
  --max-clients N           connections (default 1024)
  --max-keys N              different keys (default 8192); a quarter for one client
  --max-streams N           open streams (default 4096); a quarter for one client
  --timeout-ms N            for each job on the hardware (default 2000)
  --skip-verify-after-sign  sign unchecked, for clients that have turned the check off too
  --allow-zeroize           let any client wipe every core
  --allow-seeded-signing    for tests: a known seed can reveal the private key
  --allow-raw-jobs          for tests: a raw job can use any client's key; not with --keys
  --help, --version
)";

size_t number(const char* option, const char* text, size_t least, size_t most, int base = 10) {
  size_t value = 0;
  const char* const end = text + std::strlen(text);
  const auto parsed = std::from_chars(text, end, value, base);
  if (parsed.ec == std::errc() && parsed.ptr == end && value >= least && value <= most) {
    return value;
  }
  if (base == 8) errx(kUsageError, "--%s takes an octal mode such as 660, not '%s'", option, text);
  errx(kUsageError, "--%s takes a number from %zu to %zu, not '%s'", option, least, most, text);
}

gid_t group_named(const char* name) {
  const group* const found = getgrnam(name);
  if (!found) errx(kUsageError, "there is no group '%s'", name);
  return found->gr_gid;
}

// As in sd_listen_fds(3).
bool has_socket_from_systemd() {
  const char *const process = std::getenv("LISTEN_PID"), *const count = std::getenv("LISTEN_FDS");
  if (!process || !count || process != std::to_string(getpid())) return false;
  if (std::strcmp(count, "1") != 0)
    errx(kUsageError, "systemd must hand over one socket, not %s", count);
  return true;
}

std::string credential_from_systemd(const char* name) {
  const char* const folder = std::getenv("CREDENTIALS_DIRECTORY");
  const std::string path = folder ? folder + std::string("/") + name : "";
  return access(path.c_str(), F_OK) == 0 ? path : "";
}

}  // namespace

Options parse_options(int argc, char** argv) {
  static const option known[] = {{"backend", required_argument, nullptr, 'b'},
                                 {"socket", required_argument, nullptr, 's'},
                                 {"mode", required_argument, nullptr, 'm'},
                                 {"group", required_argument, nullptr, 'g'},
                                 {"keys", required_argument, nullptr, 'k'},
                                 {"passphrase-file", required_argument, nullptr, 'p'},
                                 {"audit", required_argument, nullptr, 'a'},
                                 {"max-clients", required_argument, nullptr, 'C'},
                                 {"max-keys", required_argument, nullptr, 'K'},
                                 {"max-streams", required_argument, nullptr, 'S'},
                                 {"timeout-ms", required_argument, nullptr, 't'},
                                 {"skip-verify-after-sign", no_argument, nullptr, 'v'},
                                 {"allow-zeroize", no_argument, nullptr, 'Z'},
                                 {"allow-seeded-signing", no_argument, nullptr, 'E'},
                                 {"allow-raw-jobs", no_argument, nullptr, 'R'},
                                 {"help", no_argument, nullptr, 'h'},
                                 {"version", no_argument, nullptr, 'V'},
                                 {}};
  Options options;
  std::set<int> given;
  for (int letter, index = 0; (letter = getopt_long(argc, argv, "h", known, &index)) != -1;) {
    const char* const name = known[index].name;
    if (optarg && !given.insert(letter).second) errx(kUsageError, "--%s is given twice", name);
    if (optarg && !*optarg && letter != 'b') errx(kUsageError, "--%s needs a value", name);
    // clang-format off
    switch (letter) {
      case 'b': options.backend = optarg; break;
      case 's': options.socket = optarg; break;
      case 'm': options.mode = number(name, optarg, 0, 0777, 8); break;
      case 'g': options.group = group_named(optarg); break;
      case 'k': options.keys = optarg; break;
      case 'p': options.passphrase_file = optarg; break;
      case 'a': options.audit = optarg; break;
      case 'C': options.max_clients = number(name, optarg, 1, kHighestLimit); break;
      case 'K': options.max_keys = number(name, optarg, 1, kHighestLimit); break;
      case 'S': options.max_streams = number(name, optarg, 1, kHighestLimit); break;
      case 't': options.timeout_ms = number(name, optarg, 1, UINT32_MAX); break;
      case 'v': options.skip_verify_after_sign = true; break;
      case 'Z': options.allow_zeroize = true; break;
      case 'E': options.allow_seeded_signing = true; break;
      case 'R': options.allow_raw_jobs = true; break;
      case 'h': std::fputs(kHelp, stdout); std::exit(0);
      case 'V': std::printf("falcon-fpga-server %s\n", falcon_fpga_version()); std::exit(0);
      default: errx(kUsageError, "--help lists the options");
    }
    // clang-format on
  }
  if (optind < argc) errx(kUsageError, "'%s' is not an option; see --help", argv[optind]);
  if (!options.backend || !*options.backend) {
    errx(kUsageError, "--backend is needed: model, rtl, uio or xrt");
  }
  options.is_activated = has_socket_from_systemd();
  if (!options.socket && !options.is_activated) errx(kUsageError, "--socket is needed; see --help");
  if (!options.keys && (options.audit || given.count('p'))) {
    errx(kUsageError, "--audit and --passphrase-file are for named keys, and need --keys");
  }
  if (!given.count('p')) options.passphrase_file = credential_from_systemd("passphrase");
  return options;
}

}  // namespace falcon_server
