// Errors that point at the user's source.
#pragma once

#include <stdexcept>
#include <string>

namespace open_hls {

struct Location {
  std::string file;
  unsigned line = 0;

  std::string text() const { return file + ":" + std::to_string(line); }
  std::string brief() const { return text().substr(file.rfind('/') + 1); }
};

[[noreturn]] inline void fail(const Location& where, const std::string& message) {
  throw std::runtime_error((where.file.empty() ? "open-hls" : where.text()) +
                           ": error: " + message);
}

}  // namespace open_hls
