// Signs a file of any length with a private key, and writes the signature to standard output.
#include <array>
#include <cerrno>
#include <cstdio>
#include <falcon_fpga_keys.hpp>
#include <system_error>

namespace {

void require(bool succeeded, const char* name) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), name);
}

void sign(const char* backend, const char* key_path, const char* message_path) {
  const falcon_fpga::Device device(backend);
  const auto key_file = falcon_fpga::KeyFile::read_private(key_path);
  const falcon_fpga::Signer signer = key_file.load(device);
  falcon_fpga::SignStream stream = signer.stream(key_file.format());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> message(std::fopen(message_path, "rb"),
                                                                std::fclose);
  require(message != nullptr, message_path);
  std::array<std::uint8_t, 65536> buffer;
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), message.get())) {
    stream.update({buffer.data(), size});
  }
  require(!std::ferror(message.get()), message_path);
  const falcon_fpga::Signature signature = stream.finish();
  require(std::fwrite(signature.data(), signature.size(), 1, stdout) && !std::fflush(stdout),
          "standard output");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::fputs("usage: sign-cpp BACKEND KEYFILE MESSAGEFILE\n", stderr);
    return 2;
  }
  try {
    sign(argv[1], argv[2], argv[3]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "sign-cpp: %s\n", error.what());
    return 1;
  }
}
