// The few calls of XRT that need a board, after its edge shim and zocl, 2022.1 to 2025.2. XRT's own
// code still reads the xclbin. In all of those releases a cacheable buffer is mapped cached, a
// normal one write-combining, and a register is reached with no system call and no barrier.
#include <experimental/xrt_ip.h>
#include <experimental/xrt_xclbin.h>
#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>

#include <stdexcept>

#include "board.h"

namespace {

void* mapping;

void require(bool condition, const char* what) {
  if (!condition) throw std::runtime_error(what);
}

}  // namespace

namespace xrt {

device::device(unsigned index) { require(index == 0, "no such device"); }
device::operator xclDeviceHandle() const { return &board; }
uuid device::load_xclbin(const xclbin& xclbin) { return xclbin.get_uuid(); }

ip::ip(const device&, const uuid& loaded, const std::string& name) {
  require(bool(loaded) && name == "falcon_accel:falcon", "no such IP");
}
uint32_t ip::read_register(uint32_t offset) const { return board_read(offset); }
void ip::write_register(uint32_t offset, uint32_t value) { board_write(offset, value); }

bo::bo(xclDeviceHandle, size_t size, flags kind, memory_group bank) {
  require(size <= MEMORY_BYTES && bank == 0, "no such memory");
  require(kind == flags::normal || kind == flags::cacheable, "Unknown buffer type");
  mapping = board_map_memory(0, size, kind == flags::cacheable);
}
void* bo::map() { return mapping; }
uint64_t bo::address() const { return MEMORY_ADDRESS; }
void bo::sync(xclBOSyncDirection, size_t, size_t) { require(false, "a system call for each sync"); }

}  // namespace xrt
