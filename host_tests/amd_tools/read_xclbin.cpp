// Prints the IPs and memories that XRT's own parser finds in an .xclbin.
#include <experimental/xrt_xclbin.h>

#include <iostream>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const xrt::xclbin file{std::string(argv[1])};
  for (const auto& ip : file.get_kernel("falcon_accel").get_cus()) {
    std::cout << ip.get_name() << ' ' << ip.get_base_address() << ' ' << ip.get_size() << '\n';
  }
  for (const auto& memory : file.get_mems()) {
    std::cout << memory.get_tag() << ' ' << memory.get_base_address() << ' ' << memory.get_size_kb()
              << '\n';
  }
  return 0;
}
