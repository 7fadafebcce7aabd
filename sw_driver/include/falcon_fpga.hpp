// Falcon and SOLMAE signatures on the falcon_accel accelerator, for C++20. Link libfalcon_fpga.
//
// Failures are thrown as falcon_fpga::Error; an invalid signature is a result, not a failure.
// Threads may share a Device and a Signer, and a stream belongs to one at a time. The owners are
// move-only and may be destroyed in any order.
#ifndef FALCON_FPGA_HPP_
#define FALCON_FPGA_HPP_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "falcon_fpga.h"

namespace falcon_fpga {

using Bytes = std::span<const std::uint8_t>;
using PublicKey = std::vector<std::uint8_t>;
using Signature = std::vector<std::uint8_t>;

inline Bytes bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

// A scheme at one degree.
struct Algorithm {
  falcon_fpga_scheme scheme;
  unsigned degree;

  constexpr std::size_t private_key_bytes() const { return FALCON_FPGA_PRIVATE_KEY_BYTES(degree); }
  constexpr std::size_t public_key_bytes() const { return FALCON_FPGA_PUBLIC_KEY_BYTES(degree); }
  constexpr std::size_t max_signature_bytes() const {
    return FALCON_FPGA_LONGEST_SIGNATURE_BYTES(degree);
  }
  friend constexpr bool operator==(Algorithm, Algorithm) = default;
};

inline constexpr Algorithm kFalcon512{FALCON_FPGA_SCHEME_FALCON, 512};
inline constexpr Algorithm kFalcon1024{FALCON_FPGA_SCHEME_FALCON, 1024};
inline constexpr Algorithm kSolmae512{FALCON_FPGA_SCHEME_SOLMAE, 512};
inline constexpr Algorithm kSolmae1024{FALCON_FPGA_SCHEME_SOLMAE, 1024};
inline constexpr std::size_t kMaxSignatureBytes = FALCON_FPGA_MAX_SIGNATURE_BYTES;
inline constexpr std::size_t kNonceBytes = FALCON_FPGA_NONCE_BYTES;

// SOLMAE has one format, which both kCompressed and kPadded name.
enum class Format {
  kAny = FALCON_FPGA_FORMAT_ANY,                // verification only
  kCompressed = FALCON_FPGA_FORMAT_COMPRESSED,  // about 655 / 1,270 bytes
  kPadded = FALCON_FPGA_FORMAT_PADDED,          // 666 / 1,280 bytes
  kCt = FALCON_FPGA_FORMAT_CT,                  // 809 / 1,577 bytes; hashes in constant time
};

// what() is the cause, as one line that holds no secret.
class Error : public std::runtime_error {
 public:
  Error(falcon_fpga_status status, const std::string& cause)
      : std::runtime_error(cause), status_(status) {}
  falcon_fpga_status status() const noexcept { return status_; }

 private:
  falcon_fpga_status status_;
};

namespace detail {

inline void check(falcon_fpga_status status) {
  if (status != FALCON_FPGA_OK) throw Error(status, falcon_fpga_last_error());
}

inline bool verdict(falcon_fpga_status status) {
  if (status != FALCON_FPGA_INVALID_SIGNATURE) check(status);
  return status == FALCON_FPGA_OK;
}

constexpr falcon_fpga_format raw(Format format) { return static_cast<falcon_fpga_format>(format); }

// Keeps what `call(buffer, &size)` writes. No public key is longer than the longest signature.
template <typename Call>
std::vector<std::uint8_t> output_of(Call call) {
  std::uint8_t buffer[kMaxSignatureBytes];
  std::size_t size = sizeof buffer;
  check(call(buffer, &size));
  return {buffer, buffer + size};
}

struct Free {
  void operator()(std::uint8_t* secret) const { falcon_fpga_secret_free(secret); }
  void operator()(falcon_fpga_device* device) const { falcon_fpga_release(device); }
  void operator()(falcon_fpga_signer* signer) const { falcon_fpga_signer_close(signer); }
  void operator()(falcon_fpga_stream* stream) const { falcon_fpga_stream_free(stream); }
};

template <typename Handle>
class Owner {
 public:
  // The C handle, which stays this object's. Null after a move; calls then throw.
  Handle* get() const noexcept { return handle_.get(); }

 protected:
  // Owns what `call(&handle)` makes.
  template <typename Call>
  Owner(std::in_place_t, Call call) {
    Handle* handle = nullptr;
    check(call(&handle));
    handle_.reset(handle);
  }

 private:
  std::unique_ptr<Handle, Free> handle_;
};

}  // namespace detail

// Memory for an encoded private key: left out of core dumps, locked as far as the limit allows, and
// wiped when it is destroyed. It converts to Bytes.
class PrivateKey {
 public:
  explicit PrivateKey(std::size_t size)
      : bytes_(static_cast<std::uint8_t*>(falcon_fpga_secret_alloc(size))), size_(size) {
    if (!bytes_) throw std::bad_alloc();
  }

  std::size_t size() const noexcept { return bytes_ ? size_ : 0; }
  std::uint8_t* data() noexcept { return bytes_.get(); }
  const std::uint8_t* data() const noexcept { return bytes_.get(); }
  std::uint8_t* begin() noexcept { return data(); }
  const std::uint8_t* begin() const noexcept { return data(); }
  std::uint8_t* end() noexcept { return data() + size(); }
  const std::uint8_t* end() const noexcept { return data() + size(); }

 private:
  std::unique_ptr<std::uint8_t, detail::Free> bytes_;
  std::size_t size_;
};

struct KeyPair {
  PrivateKey private_key;
  PublicKey public_key;
};

// A message of any length, in bounded memory. After a failure, every later call repeats it.
class Stream : public detail::Owner<falcon_fpga_stream> {
 public:
  void update(Bytes data) { detail::check(falcon_fpga_update(get(), data.data(), data.size())); }

 protected:
  using Owner::Owner;
};

class SignStream : public Stream {
 public:
  [[nodiscard]] Signature finish() {
    return detail::output_of(
        [&](auto* out, auto* size) { return falcon_fpga_sign_final(get(), out, size); });
  }

 private:
  friend class Signer;
  SignStream(falcon_fpga_signer* signer, Format format)
      : Stream(std::in_place,
               [&](auto* out) { return falcon_fpga_sign_init(signer, detail::raw(format), out); }) {
  }
};

class VerifyStream : public Stream {
 public:
  [[nodiscard]] bool finish() { return detail::verdict(falcon_fpga_verify_final(get())); }

 private:
  friend class Device;
  VerifyStream(falcon_fpga_device* device, Bytes key, Bytes signature, Format format)
      : Stream(std::in_place, [&](auto* out) {
          return falcon_fpga_verify_init(device, detail::raw(format), key.data(), key.size(),
                                         signature.data(), signature.size(), out);
        }) {}
};

// A private key that is ready to sign. Destroying it wipes it from the library and the cores.
class Signer : public detail::Owner<falcon_fpga_signer> {
 public:
  [[nodiscard]] PublicKey public_key() const {
    return detail::output_of(
        [&](auto* out, auto* size) { return falcon_fpga_signer_public_key(get(), out, size); });
  }

  [[nodiscard]] Signature sign(Bytes message, Format format = Format::kCompressed) const {
    return detail::output_of([&](auto* out, auto* size) {
      return falcon_fpga_sign(get(), detail::raw(format), message.data(), message.size(), out,
                              size);
    });
  }

  // FOR TESTS ONLY: a seed or nonce that is known or used twice can reveal the key. An empty nonce
  // means the first kNonceBytes of SHAKE256(seed).
  [[nodiscard]] Signature sign_seeded(Bytes message, Bytes seed, Bytes nonce = {},
                                      Format format = Format::kCompressed) const {
    if (!nonce.empty() && nonce.size() != kNonceBytes) {
      throw Error(FALCON_FPGA_ERROR_ARGUMENT,
                  "a nonce has " + std::to_string(kNonceBytes) + " bytes");
    }
    return detail::output_of([&](auto* out, auto* size) {
      return falcon_fpga_sign_seeded(get(), detail::raw(format), message.data(), message.size(),
                                     seed.data(), seed.size(),
                                     nonce.empty() ? nullptr : nonce.data(), out, size);
    });
  }

  [[nodiscard]] SignStream stream(Format format = Format::kCompressed) const {
    return {get(), format};
  }

  // Wipes the key now, and throws if a core may still hold it. Any thread may call this.
  void close() { detail::check(falcon_fpga_signer_shut_down(get())); }

 private:
  friend class Device;
  friend class KeyFile;
  template <typename Call>
  Signer(std::in_place_t, Call call) : Owner(std::in_place, call), room_(room_for(public_key())) {}

  struct Room {
    std::size_t padded, longest;
  };

  static Room room_for(Bytes key) {
    const unsigned degree = key.size() == kFalcon512.public_key_bytes() ? 512 : 1024;
    const bool is_solmae =
        falcon_fpga_key_scheme(key.data(), key.size()) == FALCON_FPGA_SCHEME_SOLMAE;
    return {
        is_solmae ? FALCON_FPGA_SOLMAE_SIGNATURE_BYTES(degree) : FALCON_FPGA_PADDED_BYTES(degree),
        FALCON_FPGA_LONGEST_SIGNATURE_BYTES(degree)};
  }

  Room room_;  // for a signature of a batch
};

struct SignRequest {
  const Signer& signer;
  Bytes message;
  Format format = Format::kCompressed;
};

struct SignResult {
  falcon_fpga_status status;
  Signature signature;  // empty unless the status is FALCON_FPGA_OK
};

struct VerifyRequest {
  Bytes public_key, message, signature;
  Format format = Format::kAny;
};

// A batch throws only if it fails as a whole. Otherwise each request has a result of its own.
template <typename Result>
struct [[nodiscard]] Batch {
  std::vector<Result> results;
  falcon_fpga_status status;  // FALCON_FPGA_OK only if that of every request is
  std::string cause;          // of `status`
};

// An open accelerator. It stays open until its signers and streams are gone too.
class Device : public detail::Owner<falcon_fpga_device> {
 public:
  // `backend` is NAME or NAME:SETTING=VALUE,..., and empty for $FALCON_FPGA_BACKEND. The options'
  // `size` need not be set.
  explicit Device(const std::string& backend, falcon_fpga_options options = {})
      : Owner(std::in_place, [&](auto* out) {
          if (backend.find('\0') != std::string::npos) {
            throw Error(FALCON_FPGA_ERROR_ARGUMENT, "the backend's name holds a NUL byte");
          }
          options.size = sizeof options;
          return falcon_fpga_open(backend.empty() ? nullptr : backend.c_str(), &options, out);
        }) {}

  // Wipes every key now and lets go of the hardware. Any thread may call this; calls under way,
  // and later ones, fail with FALCON_FPGA_ERROR_CLOSED.
  void close() { detail::check(falcon_fpga_shut_down(get())); }

  [[nodiscard]] falcon_fpga_info info() const {
    falcon_fpga_info info{};
    info.size = sizeof info;
    detail::check(falcon_fpga_get_info(get(), &info));
    return info;
  }

  // Both run known answers on every core, and retire one that fails. Only a self-test puts a
  // retired core back, and through a server only its owner's does.
  void check_health() const { detail::check(falcon_fpga_check_health(get())); }
  void self_test() const { detail::check(falcon_fpga_self_test(get())); }

  // The statistics of the backend `server`, as JSON.
  [[nodiscard]] std::string server_report() const {
    for (std::string json(4096, '\0');; json.resize(4 * json.size())) {
      std::size_t size = json.size();
      const falcon_fpga_status status = falcon_fpga_server_report(get(), json.data(), &size);
      if (status == FALCON_FPGA_ERROR_SHORT_BUFFER) continue;
      detail::check(status);
      return json.erase(size);
    }
  }

  [[nodiscard]] KeyPair generate(Algorithm algorithm) const { return make_keys(algorithm, {}); }

  // A seed has 1 to 4,096 bytes, and is as secret as the key.
  [[nodiscard]] KeyPair generate(Algorithm algorithm, Bytes seed) const {
    if (seed.empty()) throw Error(FALCON_FPGA_ERROR_ARGUMENT, "the seed is empty");
    return make_keys(algorithm, seed);
  }

  [[nodiscard]] Signer load(Bytes private_key) const {
    return {std::in_place, [&](auto* out) {
              return falcon_fpga_load_key(get(), private_key.data(), private_key.size(), out);
            }};
  }

  // A key that the server holds, and never gives out.
  [[nodiscard]] Signer open_key(const std::string& name) const {
    if (name.find('\0') != std::string::npos) {
      throw Error(FALCON_FPGA_ERROR_ARGUMENT, "the key's name holds a NUL byte");
    }
    return {std::in_place,
            [&](auto* out) { return falcon_fpga_open_key(get(), name.c_str(), out); }};
  }

  [[nodiscard]] bool verify(Bytes public_key, Bytes message, Bytes signature,
                            Format format = Format::kAny) const {
    return detail::verdict(falcon_fpga_verify(get(), detail::raw(format), public_key.data(),
                                              public_key.size(), message.data(), message.size(),
                                              signature.data(), signature.size()));
  }

  [[nodiscard]] VerifyStream verify_stream(Bytes public_key, Bytes signature,
                                           Format format = Format::kAny) const {
    return {get(), public_key, signature, format};
  }

  // After a stop, the unfinished requests have FALCON_FPGA_ERROR_CANCELLED.
  Batch<SignResult> sign_batch(std::span<const SignRequest> requests,
                               const std::stop_token& stop = {}) const {
    std::vector<SignResult> results;
    results.reserve(requests.size());
    const auto raw = std::make_unique_for_overwrite<falcon_fpga_sign_request[]>(requests.size());
    falcon_fpga_sign_request* next = raw.get();
    for (const auto& [signer, message, format] : requests) {
      Signature room(format == Format::kPadded ? signer.room_.padded : signer.room_.longest);
      *next++ = {signer.get(), message.data(),      message.size(), room.data(),
                 room.size(),  detail::raw(format), kUnanswered};
      results.push_back({kUnanswered, std::move(room)});
    }
    const falcon_fpga_batch batch = run(raw.get(), nullptr, requests.size(), stop);
    next = raw.get();
    for (auto& [status, signature] : results) {
      status = next->status;
      signature.erase(signature.begin() + (status ? 0 : next->signature_bytes), signature.end());
      next++;
    }
    return {std::move(results), batch.status, batch.error};
  }

  // Only FALCON_FPGA_OK means a valid signature.
  Batch<falcon_fpga_status> verify_batch(std::span<const VerifyRequest> requests,
                                         const std::stop_token& stop = {}) const {
    std::vector<falcon_fpga_verify_request> raw;
    raw.reserve(requests.size());
    for (const auto& [key, message, signature, format] : requests) {
      raw.push_back({key.data(), key.size(), message.data(), message.size(), signature.data(),
                     signature.size(), detail::raw(format), kUnanswered});
    }
    const falcon_fpga_batch batch = run(nullptr, raw.data(), raw.size(), stop);
    std::vector<falcon_fpga_status> results(raw.size());
    for (std::size_t i = 0; i < raw.size(); i++) results[i] = raw[i].status;
    return {std::move(results), batch.status, batch.error};
  }

 private:
  static constexpr falcon_fpga_status kUnanswered = FALCON_FPGA_ERROR_CANCELLED;

  KeyPair make_keys(Algorithm algorithm, Bytes seed) const {
    KeyPair keys{PrivateKey(algorithm.private_key_bytes()),
                 PublicKey(algorithm.public_key_bytes())};
    std::size_t private_bytes = keys.private_key.size(), public_bytes = keys.public_key.size();
    detail::check(falcon_fpga_generate_scheme_keypair(
        get(), algorithm.scheme, algorithm.degree, seed.data(), seed.size(),
        keys.private_key.data(), &private_bytes, keys.public_key.data(), &public_bytes));
    return keys;
  }

  falcon_fpga_batch run(falcon_fpga_sign_request* to_sign, falcon_fpga_verify_request* to_verify,
                        std::size_t count, const std::stop_token& stop) const {
    falcon_fpga_batch batch{};
    batch.size = sizeof batch;
    batch.sign_requests = to_sign;
    batch.verify_requests = to_verify;
    batch.count = batch.failed_request = count;
    const std::stop_callback cancel(stop, [&] { falcon_fpga_cancel(&batch); });
    const falcon_fpga_status status = falcon_fpga_run_batch(get(), &batch);
    if (batch.failed_request == count && status != kUnanswered) detail::check(status);
    return batch;
  }
};

}  // namespace falcon_fpga

#endif  // FALCON_FPGA_HPP_
