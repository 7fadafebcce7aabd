// falcon_fpga.hpp on the model, under sanitizers. Runs the case that its argument names.
#include <algorithm>
#include <falcon_fpga_keys.hpp>
#include <fstream>
#include <map>
#include <optional>
#include <source_location>
#include <thread>

#include "falcon.h"
#include "kat/vectors.h"

namespace {

using namespace falcon_fpga;
using Place = std::source_location;

template <typename... Owners>
constexpr bool kMoveOnly =
    ((!std::is_copy_constructible_v<Owners> && std::is_nothrow_move_constructible_v<Owners>) &&
     ...);
static_assert(kMoveOnly<Device, Signer, SignStream, VerifyStream, PrivateKey>);
static_assert(kFalcon512.public_key_bytes() == 897 && kSolmae1024.private_key_bytes() == 2305);

constexpr Algorithm kAlgorithms[] = {kFalcon512, kFalcon1024, kSolmae512, kSolmae1024};
constexpr std::uint8_t kMessage[] = {1, 2, 3};

void expect(bool holds, Place at = Place::current()) {
  if (!holds) throw std::logic_error("line " + std::to_string(at.line()) + " does not hold");
}

template <typename Call>
void fails(falcon_fpga_status status, std::string_view cause, Call call,
           Place at = Place::current()) {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    expect(error.status() == status && std::string_view(error.what()).find(cause) != cause.npos,
           at);
    return;
  }
  expect(false, at);
}

Signer signer_on(const Device& device, Algorithm algorithm = kFalcon512) {
  return device.load(device.generate(algorithm).private_key);
}

void known_answers() {
  const Device device("model");
  for (const Algorithm algorithm : kAlgorithms) {
    const std::string scheme = algorithm.scheme == FALCON_FPGA_SCHEME_FALCON ? "falcon" : "solmae";
    const auto vectors =
        kat::read_vectors("build/kat/" + scheme + std::to_string(algorithm.degree) + ".vectors");
    expect(vectors.size() >= (scheme == "falcon" ? 100 : 10));
    for (const kat::Vector& v : vectors) {
      // SOLMAE's vectors are our own, and the driver's tests run them all.
      if (scheme == "solmae" && v.count == 10) break;
      // Key generation takes most of the time, and the header has no part in it.
      if (v.count < 3) {
        const KeyPair keys = device.generate(algorithm, v.key_seed);
        expect(std::ranges::equal(keys.private_key, v.private_key) &&
               keys.public_key == v.public_key);
      }
      const Signer signer = device.load(v.private_key);
      expect(signer.public_key() == v.public_key);
      expect(signer.sign_seeded(v.message, v.sign_seed, v.nonce, Format(v.format)) == v.signature);
      expect(device.verify(v.public_key, v.message, v.signature));
      expect(!device.verify(v.public_key, Bytes(v.message).subspan(1), v.signature));
    }
  }
}

void against_the_reference() {
  const Device device("model");
  std::vector<std::uint64_t> scratch(FALCON_TMPSIZE_SIGNDYN(10) / 8 + 1);
  shake256_context random;
  shake256_init_prng_from_seed(&random, kMessage, sizeof kMessage);
  for (const Algorithm algorithm : {kFalcon512, kFalcon1024}) {
    const auto [private_key, public_key] = device.generate(algorithm);
    const Signer signer = device.load(private_key);
    for (const auto& [format, type] : {std::pair{Format::kCompressed, FALCON_SIG_COMPRESSED},
                                       {Format::kPadded, FALCON_SIG_PADDED},
                                       {Format::kCt, FALCON_SIG_CT}}) {
      Signature signature = signer.sign(kMessage, format);
      expect(!falcon_verify(signature.data(), signature.size(), type, public_key.data(),
                            public_key.size(), kMessage, sizeof kMessage, scratch.data(),
                            8 * scratch.size()));
      signature.resize(kMaxSignatureBytes);
      std::size_t size = signature.size();
      expect(!falcon_sign_dyn(&random, signature.data(), &size, type, private_key.data(),
                              private_key.size(), kMessage, sizeof kMessage, scratch.data(),
                              8 * scratch.size()));
      signature.resize(size);
      expect(device.verify(public_key, kMessage, signature, format));
      expect(device.verify(public_key, kMessage, signature, Format::kCt) ==
             (format == Format::kCt));
    }
  }
}

void streams() {
  const Device device("model");
  const std::string text(100'003, 'x');
  for (const Algorithm algorithm : kAlgorithms) {
    const Signer signer = signer_on(device, algorithm);
    expect(!device.sign_batch({{{signer, kMessage}, {signer, {}, Format::kPadded}}}).status);
    SignStream signing = signer.stream();
    signing.update(bytes_of(text).first(5));
    signing.update(bytes_of(text).subspan(5));
    const Signature signature = signing.finish();
    fails(FALCON_FPGA_ERROR_ARGUMENT, "ended", [&] { return signing.finish(); });
    for (const std::size_t cut : {0, 1}) {
      VerifyStream checking = device.verify_stream(signer.public_key(), signature);
      checking.update(bytes_of(text).subspan(cut));
      expect(checking.finish() == !cut);
    }
  }
}

void batches() {
  Device device("model");
  const Signer signer = signer_on(device);
  const auto made = device.sign_batch(
      {{{signer, kMessage}, {signer, kMessage, Format::kAny}, {signer, {}, Format::kPadded}}});
  expect(made.status == FALCON_FPGA_ERROR_ARGUMENT && made.cause.find("format") != made.cause.npos);
  expect(made.results[1].signature.empty() && made.results[2].signature.size() == 666);
  const PublicKey key = signer.public_key();
  const std::vector<VerifyRequest> checks = {{key, kMessage, made.results[0].signature},
                                             {key, kMessage, made.results[2].signature}};
  expect(device.verify_batch(checks).results ==
         std::vector{FALCON_FPGA_OK, FALCON_FPGA_INVALID_SIGNATURE});
  expect(device.sign_batch({}).status == FALCON_FPGA_OK);

  // The batch would take many seconds, and another thread stops it after one signature of its own.
  const std::vector<SignRequest> many(30'000, {signer, kMessage});
  std::stop_source stop;
  const std::jthread stopper([&] { expect(!signer.sign({}).empty() && stop.request_stop()); });
  const auto stopped = device.sign_batch(many, stop.get_token());
  expect(stopped.status == FALCON_FPGA_ERROR_CANCELLED && stopped.results.back().signature.empty());
  expect(device.verify_batch(checks, stop.get_token()).results[0] == FALCON_FPGA_ERROR_CANCELLED);
}

void threads() {
  const Device device("model:signers=2");
  const Signer signer = signer_on(device);
  std::vector<std::jthread> running;
  running.reserve(8);
  for (std::size_t size = 1; size <= 8; size++) {
    running.emplace_back([&, size] {
      for (int i = 0; i < 20; i++) {
        expect(device.verify(signer.public_key(), kMessage, signer.sign(kMessage)));
        fails(FALCON_FPGA_ERROR_KEY, std::to_string(5000 + size),
              [&] { return device.load(PrivateKey(5000 + size)); });
      }
    });
  }
}

void lifetimes() {
  std::optional<Device> device(std::in_place, "model");
  std::optional signer = signer_on(*device);
  SignStream stream = signer->stream();
  device.reset();
  expect(!signer->sign(kMessage).empty());
  const Signer moved = std::move(*signer);
  fails(FALCON_FPGA_ERROR_ARGUMENT, "NULL", [&] { return signer->sign(kMessage); });
  expect(!stream.finish().empty());

  Device closed("model");
  SignStream orphan = signer_on(closed).stream();
  fails(FALCON_FPGA_ERROR_CLOSED, "", [&] { return orphan.finish(); });
  const Signer left = signer_on(closed);
  closed.close();
  fails(FALCON_FPGA_ERROR_CLOSED, "", [&] { return left.sign(kMessage); });
  fails(FALCON_FPGA_ERROR_CLOSED, "", [&] { return closed.verify_batch({}); });
}

void errors() {
  fails(FALCON_FPGA_ERROR_ARGUMENT, "abacus", [] { return Device("abacus"); });
  fails(FALCON_FPGA_ERROR_ARGUMENT, "NUL", [] { return Device(std::string("model\0", 6)); });
  const Device device("model:keygens=0", {0, FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN, 0});
  expect(!device.info().verifies_after_sign);
  device.self_test();
  device.check_health();
  fails(FALCON_FPGA_ERROR_ARGUMENT, "server", [&] { return device.server_report(); });
  fails(FALCON_FPGA_ERROR_NO_CORE, "key", [&] { return device.generate(kFalcon512); });
  fails(FALCON_FPGA_ERROR_ARGUMENT, "seed", [&] { return device.generate(kFalcon512, {}); });
  fails(FALCON_FPGA_ERROR_KEY, "key", [&] { return device.verify(kMessage, {}, {}); });
  fails(FALCON_FPGA_ERROR_ARGUMENT, "nonce",
        [] { return signer_on(Device("model")).sign_seeded({}, kMessage, kMessage); });
}

// The kernel's flags for the mapping that holds an address. Empty if there is none.
std::string flags_at(const void* address) {
  std::ifstream mappings("/proc/self/smaps");
  bool is_inside = false;
  for (std::string line; std::getline(mappings, line);) {
    void *start, *end;
    if (std::sscanf(line.c_str(), "%p-%p ", &start, &end) == 2) {
      is_inside = start <= address && address < end;
    }
    if (is_inside && line.starts_with("VmFlags:")) return line;
  }
  return "";
}

void key_files() {
  const std::filesystem::path cases = "host_tests/files/cases";
  const auto is_file = [&](Bytes text, const char* name) {
    std::ifstream file(cases / name);
    return std::ranges::equal(text, bytes_of(std::string(std::istreambuf_iterator(file), {})));
  };
  const Device device("model");
  const KeyFile pair = KeyFile::read_private(cases / "pkcs8-parts512.der");
  const KeyFile certified = KeyFile::read_public(cases / "cert512.pem");
  expect(device.verify(certified.public_key(), kMessage, pair.load(device).sign(kMessage)));
  expect(is_file(KeyFile::read_signature(cases / "raw512.sig").signature(), "raw512.sig"));
  expect(is_file(to_pem(pair.private_key(), pair.public_key()), "pkcs8-pair512.pem"));
  expect(is_file(to_pem({}, pair.public_key()), "spki512.pem"));
  expect(KeyFile::read_private(cases / "pkcs8-pair1024-padded.der").format() == Format::kPadded);

  const PrivateKey text = to_pem(pair.private_key(), device.generate(kFalcon512).public_key, "x");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  expect(std::fwrite(text.data(), text.size(), 1, file.get()) && !std::fflush(file.get()));
  const std::string path = "/dev/fd/" + std::to_string(fileno(file.get()));
  fails(FALCON_FPGA_ERROR_KEY, "needs its passphrase", [&] { return KeyFile::read_private(path); });
  fails(FALCON_FPGA_ERROR_KEY, "does not belong",
        [&] { return KeyFile::read_private(path, "x").load(device); });
}

void secrecy() {
  const Device device("model");
  std::optional keys = device.generate(kFalcon512);
  const void* const key = keys->private_key.data();
  expect(flags_at(key).find(" dd") != std::string::npos);
  keys.reset();
  expect(flags_at(key).find(" dd") == std::string::npos);
}

// The server has a key named web.
void named_key(const char* backend) {
  const Device device(backend);
  const Signer signer = device.open_key("web");
  expect(device.verify(signer.public_key(), kMessage, signer.sign(kMessage)));
  const SignRequest requests[] = {{signer, kMessage, Format::kPadded}};
  expect(device.sign_batch(requests).status == FALCON_FPGA_OK);
  expect(!falcon_fpga_signer_holds(signer.get(), kMessage, 0));
  fails(FALCON_FPGA_ERROR_KEY, "no key 'other'", [&] { return device.open_key("other"); });
  fails(FALCON_FPGA_ERROR_ARGUMENT, "NUL", [&] { return device.open_key({"web\0", 4}); });
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> cases = {{"known_answers", known_answers},
                                                   {"against_the_reference", against_the_reference},
                                                   {"streams", streams},
                                                   {"batches", batches},
                                                   {"threads", threads},
                                                   {"lifetimes", lifetimes},
                                                   {"errors", errors},
                                                   {"key_files", key_files},
                                                   {"secrecy", secrecy}};
  try {
    argc == 3 ? named_key(argv[2]) : cases.at(argc == 2 ? argv[1] : "")();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
