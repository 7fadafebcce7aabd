// C bench of falcon_sign: NIST vectors, pieces, a bad key and ZEROIZE.
//
//   sign_bench [FOLDER_OF_VECTORS [VECTORS_PER_DEGREE]]
//
// With a count, it also runs every rare-path case.
#include "bench/sign_jobs.h"
#include "sign/falcon_sign.h"

namespace {

using namespace bench;

// Vitis co-simulation redirects only the calls of the top function that it finds in this file.
void core(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) { falcon_sign(job, result); }

void check_vector(Checks& checks, const kat::Vector& vector, const std::string& set) {
  const std::string name = set + " with key " + std::to_string(vector.count);
  if (!checks.begins(name)) return;
  checks.expect(run(core, load_key_job(vector.private_key)).first == vector.public_key,
                name + ": public key");
  checks.expect(run(core, sign_job(vector)).first == vector.signature, name + ": signature");
}

void check_life_of_a_key(Checks& checks, const kat::Vector& vector) {
  if (!checks.begins("the life of a key")) return;
  const auto has_no_key = [&] {
    return run(core, sign_job(vector)).status == FALCON_STATUS_KEY_NOT_LOADED;
  };
  Bytes damaged = vector.private_key;
  damaged.back() ^= 1;
  checks.expect(run(core, load_key_job(damaged)).status == FALCON_STATUS_KEY_NOT_NTRU,
                "a damaged key is refused");
  checks.expect(has_no_key(), "a refused key leaves none loaded");

  checks.expect(run(core, load_key_job(vector.private_key)).first == vector.public_key,
                "a key loads after a refused one");
  Job stranger = sign_job(vector);
  stranger.key_handle ^= 1U << 31;
  checks.expect(run(core, stranger).status == FALCON_STATUS_KEY_NOT_LOADED,
                "another handle is refused");
  checks.expect(run(core, last_piece(core, sign_job(vector), 16)).first == vector.signature,
                "a message in pieces gives the same signature");
  checks.expect(run(core, zeroize_job()).status == FALCON_STATUS_OK && has_no_key(),
                "ZEROIZE leaves no key loaded");
}

}  // namespace

int main(int argc, char** argv) {
  Checks checks("sign_bench");
  const size_t count = argc > 2 ? std::stoul(argv[2]) : 1;
  for (const char* set : {"falcon1024", "falcon512"}) {
    const auto vectors = read_vectors(argc, argv, set);
    for (size_t i = 0; i < count; ++i) check_vector(checks, vectors.at(i), set);
  }
  if (argc > 2) {
    for (const auto& vector : read_vectors(argc, argv, "rare-paths")) {
      check_vector(checks, vector, "rare path");
    }
  }
  check_life_of_a_key(checks, read_vectors(argc, argv, "falcon512").front());
  return checks.finish();
}
