// secret_client BACKEND SEED_FILE generate|load|sign: derives a key, and goes as far as the last
// argument says. It then writes the public key, and keeps all that it has until its input ends.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <falcon_fpga.hpp>
#include <optional>

namespace {

void run(const char* backend, const char* seed_path, std::string_view last) {
  const falcon_fpga::Device device(backend);
  falcon_fpga::PrivateKey seed(48);
  if (read(open(seed_path, O_RDONLY), seed.data(), seed.size()) != std::ssize(seed)) _exit(1);
  const auto [private_key, public_key] = device.generate(falcon_fpga::kFalcon512, seed);
  std::optional<falcon_fpga::Signer> signer;
  if (last != "generate") signer = device.load(private_key);
  if (last == "sign" && signer && signer->sign({}).empty()) _exit(1);
  if (write(STDOUT_FILENO, public_key.data(), public_key.size()) > 0) std::getchar();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 4) return 2;
    run(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
