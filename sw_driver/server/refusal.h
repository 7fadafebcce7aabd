// Why a request is not served. It travels to the client as the reply.
#ifndef FALCON_SERVER_REFUSAL_H_
#define FALCON_SERVER_REFUSAL_H_

#include <uv.h>

#include <stdexcept>
#include <string>

#include "falcon_fpga.h"

namespace falcon_server {

// The text holds nothing that a client sent but a checked name, so it can be logged.
struct Refusal : std::runtime_error {
  Refusal(falcon_fpga_status status, const std::string& cause)
      : std::runtime_error(cause), status(status) {}
  falcon_fpga_status status;
};

inline Refusal malformed(const char* what) {
  return {FALCON_FPGA_ERROR_BACKEND, std::string("the server got a malformed request: ") + what};
}

// `holder` is "the server" or "this client".
inline Refusal past_limit(const char* holder, size_t limit, const char* things,
                          const char* option) {
  return {FALCON_FPGA_ERROR_BUSY, holder + (" has reached its limit of " + std::to_string(limit)) +
                                      " " + things + "; see the server's " + option};
}

// Throws the failure of a library call that this thread has just made.
inline void check(falcon_fpga_status status) {
  if (status) throw Refusal(status, falcon_fpga_last_error());
}

inline void check_uv(int result) {
  if (result < 0) throw std::runtime_error(std::string("libuv: ") + uv_strerror(result));
}

}  // namespace falcon_server

#endif  // FALCON_SERVER_REFUSAL_H_
