// Key files for C++20, in every form that falcon_fpga_keys.h reads. Link libfalcon_fpga_keys.
#ifndef FALCON_FPGA_KEYS_HPP_
#define FALCON_FPGA_KEYS_HPP_

#include <algorithm>
#include <filesystem>
#include <utility>

#include "falcon_fpga.hpp"
#include "falcon_fpga_keys.h"

namespace falcon_fpga {

// What a file holds, as views that last as long as it does. A part that is absent is empty. The
// private key is kept as a PrivateKey is. A `passphrase` is null, or ends with a zero.
class KeyFile {
 public:
  // Also reads the file that names a server's key.
  static KeyFile read_private(const std::filesystem::path& path, const char* passphrase = nullptr) {
    return {path, FALCON_FPGA_READ_PRIVATE_KEY | FALCON_FPGA_READ_OR_NAME, passphrase};
  }
  static KeyFile read_public(const std::filesystem::path& path) {
    return {path, FALCON_FPGA_READ_PUBLIC_KEY, nullptr};
  }
  static KeyFile read_signature(const std::filesystem::path& path) {
    return {path, FALCON_FPGA_READ_SIGNATURE, nullptr};
  }

  KeyFile(KeyFile&& other) noexcept : file_(std::exchange(other.file_, {})) {}
  KeyFile& operator=(KeyFile&& other) noexcept {
    std::swap(file_, other.file_);
    return *this;
  }
  ~KeyFile() { falcon_fpga_key_file_clear(&file_); }

  Bytes private_key() const noexcept { return {file_.private_key, file_.private_key_bytes}; }
  Bytes public_key() const noexcept { return {file_.public_key, file_.public_key_bytes}; }
  Bytes signature() const noexcept { return {file_.signature, file_.signature_bytes}; }
  // The one that the file's algorithm signs in.
  Format format() const noexcept { return file_.padded ? Format::kPadded : Format::kCompressed; }

  // Checks that any public half in the file is the key's own.
  [[nodiscard]] Signer load(const Device& device) const {
    return {std::in_place,
            [&](auto* out) { return falcon_fpga_load_key_file(device.get(), &file_, out); }};
  }

 private:
  KeyFile(const std::filesystem::path& path, unsigned flags, const char* passphrase) {
    detail::check(falcon_fpga_read_key_file(path.c_str(), flags, passphrase, &file_));
  }

  falcon_fpga_key_file file_;
};

// PKCS#8 of both halves, encrypted if there is a passphrase; SubjectPublicKeyInfo if `private_key`
// is empty. The text is in a PrivateKey's kind of memory.
[[nodiscard]] inline PrivateKey to_pem(Bytes private_key, Bytes public_key,
                                       const char* passphrase = nullptr) {
  falcon_fpga_key_file file{};
  if (public_key.size() > sizeof file.public_key) {
    throw Error(FALCON_FPGA_ERROR_ARGUMENT, "the public key is too long");
  }
  file.private_key = const_cast<std::uint8_t*>(private_key.data());  // which is only read
  file.private_key_bytes = private_key.size();
  file.public_key_bytes = public_key.size();
  std::ranges::copy(public_key, file.public_key);
  PrivateKey room(FALCON_FPGA_MAX_ENCODED_KEY_BYTES);
  std::size_t size = room.size();
  detail::check(
      falcon_fpga_encode_key_file(&file, FALCON_FPGA_ENCODING_PEM, passphrase, room.data(), &size));
  PrivateKey text(size);
  // A plain copy would leave the key in vector registers, which a core dump holds.
  volatile std::uint8_t* const to = text.data();
  for (std::size_t i = 0; i < size; i++) to[i] = room.data()[i];
  return text;
}

}  // namespace falcon_fpga

#endif  // FALCON_FPGA_KEYS_HPP_
