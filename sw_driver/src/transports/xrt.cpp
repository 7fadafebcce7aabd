// The xrt backend: registers through xrt::ip and memory from xrt::bo. It polls for completions.
#include <experimental/xrt_ip.h>
#include <experimental/xrt_xclbin.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>

#include <climits>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>

#include "transports/transports.h"

namespace {

struct Connection {
  xrt::device device;
  xrt::ip registers;
  xrt::bo buffer;
  char failure[ERROR_TEXT_BYTES] = "";
};

template <typename Action>
int guarded(void* context, Action action) {
  Connection& connection = *static_cast<Connection*>(context);
  try {
    action(connection);
    return 0;
  } catch (const std::exception& error) {
    std::snprintf(connection.failure, sizeof connection.failure, "%s", error.what());
    return -1;
  }
}

xrt::xclbin::ip find_ip(const xrt::xclbin& xclbin, const std::string& prefix) {
  for (const auto& ip : xclbin.get_ips()) {
    if (ip.get_name().rfind(prefix, 0) == 0) return ip;
  }
  throw std::runtime_error("the xclbin lists no IP whose name starts with " + prefix);
}

}  // namespace

falcon_fpga_status open_xrt(const char* const* settings, falcon_fpga_transport* transport) try {
  if (!settings[0]) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the xrt backend needs its xclbin: xrt:xclbin=PATH");
  }
  unsigned device_index = 0;
  TRY(parse_setting(settings[2], UCHAR_MAX, &device_index));
  const xrt::xclbin xclbin{std::string(settings[0])};
  const xrt::xclbin::ip ip = find_ip(xclbin, settings[1] ? settings[1] : "falcon");

  auto connection = std::make_unique<Connection>();
  connection->device = xrt::device(device_index);
  const xrt::uuid loaded = connection->device.load_xclbin(xclbin);
  connection->registers = xrt::ip(connection->device, loaded, ip.get_name());
  // zocl maps a normal buffer write-combining. Neither kind needs bo::sync, which is a system call.
  const bool cached = can_maintain_cache();
  connection->buffer = xrt::bo(connection->device, DMA_BUFFER_BYTES,
                               cached ? xrt::bo::flags::cacheable : xrt::bo::flags::normal, 0);

  transport->flags = cached ? FALCON_FPGA_TRANSPORT_CACHED : FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY;
  transport->register_address = ip.get_base_address();
  transport->memory = connection->buffer.map();
  transport->memory_bytes = DMA_BUFFER_BYTES;
  transport->memory_bus_address = connection->buffer.address();
  transport->read32 = [](void* context, uint32_t offset, uint32_t* value) {
    return guarded(context, [&](Connection& to) { *value = to.registers.read_register(offset); });
  };
  transport->write32 = [](void* context, uint32_t offset, uint32_t value) {
    return guarded(context, [&](Connection& to) { to.registers.write_register(offset, value); });
  };
  transport->close = [](void* context, int memory_in_use) {
    // Leaking the connection keeps the buffer from being given to anyone else.
    if (!memory_in_use) delete static_cast<Connection*>(context);
  };
  transport->failure = [](void* context) -> const char* {
    return static_cast<Connection*>(context)->failure;
  };
  transport->context = connection.release();
  return FALCON_FPGA_OK;
} catch (const std::exception& error) {
  return fail(FALCON_FPGA_ERROR_BACKEND, "XRT: %s", error.what());
}
