#include "audit.h"

#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <system_error>
#include <utility>

namespace falcon_server {
namespace {

constexpr time_t kSecondsForARefusal = 10, kRefusalsInARow = 100;

// A pipe whose reader is slow must not hold up the event loop.
int open_to_append(const char* path) {
  return open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);
}

// Gives 0 or an errno.
int append_whole(int descriptor, std::string_view line) {
  for (size_t done = 0; done < line.size();) {
    const ssize_t part = ::write(descriptor, line.data() + done, line.size() - done);
    if (part > 0) {
      done += part;
      continue;
    }
    const int cause = errno;
    if (done && ftruncate(descriptor, lseek(descriptor, 0, SEEK_CUR) - static_cast<off_t>(done))) {
      warn("the audit file ends in part of a line");
    }
    return cause;
  }
  return 0;
}

}  // namespace

Audit::Audit(const char* path) : path_(path), descriptor_(path ? open_to_append(path) : -1) {
  if (path && descriptor_ < 0) {
    throw std::system_error(errno, std::generic_category(),
                            std::string("cannot append to ") + path);
  }
}

Audit::~Audit() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Audit::follow_path() {
  struct stat own, named;
  if (!path_ || (!fstat(descriptor_, &own) && !stat(path_, &named) && own.st_dev == named.st_dev &&
                 own.st_ino == named.st_ino)) {
    return;
  }
  if (descriptor_ >= 0) close(descriptor_);
  descriptor_ = open_to_append(path_);
}

bool Audit::write(const std::string& key, const Peer& peer, uint64_t count, const char* outcome) {
  if (!path_) return true;
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (std::exchange(second_, now.tv_sec) != now.tv_sec) {
    tm parts;
    strftime(second_in_words_, sizeof second_in_words_, "%FT%T", gmtime_r(&now.tv_sec, &parts));
  }
  char line[320];  // the longest has about 230
  const int size = std::snprintf(
      line, sizeof line,
      R"({"time": "%s.%03ldZ", "key": "%s", "user": %u, "process": %d, "count": %)" PRIu64
      ", \"outcome\": \"%s\"}\n",
      second_in_words_, now.tv_nsec / 1000000, key.c_str(), peer.user, peer.process, count,
      outcome);
  if (descriptor_ < 0) descriptor_ = open_to_append(path_);
  const int error = descriptor_ < 0 ? errno : append_whole(descriptor_, {line, size_t(size)});
  if (error && !error_)
    warnx("named keys do not sign: cannot append to %s: %s", path_, strerror(error));
  if (!error && error_) warnx("%s can be written again", path_);
  error_ = error;
  return !error;
}

void Audit::write_refusal(const std::string& key, const Peer& peer, uint64_t count) {
  const auto now = static_cast<time_t>(uv_hrtime() / 1000000000);
  // GUARD: ration_refusals
  if (refusals_paid_until_ >= now + kRefusalsInARow * kSecondsForARefusal) return;
  refusals_paid_until_ = std::max(refusals_paid_until_, now) + kSecondsForARefusal;
  write(key, peer, count, "refused");
}

Refusal Audit::failure() const {
  return {FALCON_FPGA_ERROR_BACKEND,
          "the server cannot write its audit file, and signs with no named key until it can: " +
              std::generic_category().message(error_)};
}

}  // namespace falcon_server
