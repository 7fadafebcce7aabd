// host_cost sign|verify|sign-each|verify-each JOBS OPEN_KEYS KEYS_IN_BATCH: that many requests of
// the paced design at $FALCON_FPGA_BACKEND, in one batch or one at a time, for callgrind to count.
#include <cstdio>
#include <falcon_fpga.hpp>

namespace {

using namespace falcon_fpga;

bool run(std::string_view operation, size_t jobs, size_t open_keys, size_t keys_in_batch) {
  if (!keys_in_batch || keys_in_batch > open_keys) return false;
  const Device device("");
  std::vector<Signer> signers;
  for (PrivateKey key(kFalcon512.private_key_bytes()); signers.size() < open_keys;) {
    key.data()[0] = 0x59, key.data()[1] = signers.size(), key.data()[2] = signers.size() >> 8;
    signers.push_back(device.load(key));
  }
  const std::uint8_t message[50] = {};
  const PublicKey key = signers[0].public_key();
  const Signature signature = signers[0].sign(message, Format::kPadded);
  if (operation == "sign") {
    std::vector<SignRequest> requests;
    requests.reserve(jobs);
    for (size_t i = 0; i < jobs; i++) {
      requests.push_back({signers[i % keys_in_batch], message, Format::kPadded});
    }
    return !device.sign_batch(requests).status;
  }
  if (operation == "verify") {
    return !device.verify_batch(std::vector<VerifyRequest>(jobs, {key, message, signature})).status;
  }
  const bool signs = operation == "sign-each";
  bool is_right = signs || operation == "verify-each";
  for (size_t i = 0; i < jobs && is_right; i++) {
    is_right = signs ? !signers[i % keys_in_batch].sign(message, Format::kPadded).empty()
                     : device.verify(key, message, signature);
  }
  return is_right;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) return 2;
    return !run(argv[1], std::stoul(argv[2]), std::stoul(argv[3]), std::stoul(argv[4]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
