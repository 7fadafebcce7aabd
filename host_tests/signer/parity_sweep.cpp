// Flips a bit in every word of an expanded key, one at a time, and expects the signer to notice.
// The bit moves on with each word, so every one of a word's 129 is tried in every page.
#include <algorithm>
#include <cstdio>

#include "bench/sign_jobs.h"
#include "check.h"
#include "sign/falcon_sign.cpp"  // NOLINT(bugprone-suspicious-include): for its private state

namespace {

using namespace bench;
using namespace falcon;
using namespace falcon::signer;

void flip(KeyWord& word, unsigned bit) {
  Real& part = bit < 64 ? word.re : word.im;
  if (bit == 128) {
    word.parity = !word.parity;
  } else {
    part = real_from_bits(bits_of(part) ^ uint64_t{1} << bit % 64);
  }
}

void sweep(const kat::Vector& vector) {
  CHECK(run(falcon_sign, load_key_job(vector.private_key)).first == vector.public_key);
  // Putting the key back is much faster than loading it again.
  const std::vector<KeyWord> intact(key_words, key_words + kKeyWords);
  const uint32_t handle = key_handle;
  const auto restore = [&] {
    std::copy(intact.begin(), intact.end(), key_words);
    key_handle = handle;
    key_logn = uint8_t(vector.logn());
  };
  unsigned flips = 0;
  for (unsigned page = kSmallF; page <= tree_page(vector.logn()); page += kMaxWords) {
    for (unsigned word = 0; word < words_of(vector.logn()); ++word) {
      flip(key_words[page + word], flips++ % 129);
      CHECK(run(falcon_sign, sign_job(vector)).status == FALCON_STATUS_KEY_INTEGRITY);
      restore();
    }
  }
  CHECK(run(falcon_sign, sign_job(vector)).first == vector.signature);
  std::printf("Falcon-%u: a flip was caught in each of %u words\n", vector.degree, flips);
}

}  // namespace

int main() {
  for (const char* file : {"build/kat/falcon512.vectors", "build/kat/falcon1024.vectors"}) {
    sweep(kat::read_vectors(file).front());
  }
}
