// What only a look inside the signer shows: its expanded key, its wiping, and its answers to
// faults.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "bench/sign_jobs.h"
#include "check.h"

namespace {

// Called at each verdict of the sampler, which is where a test injects its fault.
std::function<void()> on_candidate = [] {};
unsigned exact_tests = 0;

}  // namespace

#define FALCON_TRACE_CANDIDATE(start, exact, ties, accepted) \
  (exact_tests += (exact), on_candidate())
#include "sign/falcon_sign.cpp"  // NOLINT(bugprone-suspicious-include): for its private state

namespace {

using namespace bench;
using namespace falcon;
using namespace falcon::signer;

kat::Vector first_vector(unsigned degree) {
  return kat::read_vectors("build/kat/falcon" + std::to_string(degree) + ".vectors").front();
}

void load(const kat::Vector& vector) {
  CHECK(run(falcon_sign, load_key_job(vector.private_key)).first == vector.public_key);
}

bool signs(const kat::Vector& vector) {
  return run(falcon_sign, sign_job(vector)).first == vector.signature;
}

// Compares a page with the reference's polynomial, which is `sign` times it.
void check_polynomial(unsigned index, const double* expected, unsigned logn, double sign = 1) {
  for (unsigned j = 0; j < words_of(logn); ++j) {
    CHECK(key_words[index + j].re == sign * expected[j]);
    CHECK(key_words[index + j].im == sign * expected[j + words_of(logn)]);
  }
}

void check_tree(const double* tree, unsigned logn, unsigned node) {
  if (logn == 0) {
    const KeyWord& leaves = key_words[kLeaves + node / 2];
    CHECK((node % 2 ? leaves.im : leaves.re) == *tree);
    return;
  }
  check_polynomial(tree_page(logn) + node * words_of(logn), tree, logn);
  const double* left = tree + (1u << logn);
  check_tree(left, logn - 1, 2 * node);
  check_tree(left + (logn << (logn - 1)), logn - 1, 2 * node + 1);
}

// A wrong last bit here would change only one signature in thousands.
void expanded_key() {
  for (const char* file : {"build/kat/falcon512.vectors", "build/kat/falcon1024.vectors"}) {
    for (const kat::Vector& vector : kat::read_vectors(file)) {
      const unsigned logn = vector.logn(), n = vector.degree;
      std::vector<double> expanded(FALCON_EXPANDEDKEY_SIZE(logn) / 8);
      Bytes scratch(FALCON_TMPSIZE_EXPANDPRIV(logn));
      CHECK(falcon_expand_privkey(expanded.data(), 8 * expanded.size(), vector.private_key.data(),
                                  vector.private_key.size(), scratch.data(), scratch.size()) == 0);
      load(vector);
      const double* basis = &expanded[1];
      check_polynomial(kSmallG, basis, logn);
      check_polynomial(kSmallF, basis + n, logn, -1);
      check_polynomial(kBigG, basis + 2 * n, logn);
      check_polynomial(kBigF, basis + 3 * n, logn, -1);
      check_tree(basis + 4 * n, logn, 0);
    }
  }
}

// A real key has a leaf too low only if it has one too high, so each limit is tried here alone.
void leaf_limits() {
  for (const unsigned logn : {9, 10}) {
    const auto accepts = [&](double leaf, unsigned place, double sign = 1) {
      fill(0, 12289, 2 * words_of(logn));
      write_word(work, place, {sign * std::pow(leaf / inverse_sigma(logn), 2), 0});
      return normalize_leaves(0, logn);
    };
    for (const unsigned place : {0u, 2 * words_of(logn) - 1}) {
      CHECK(accepts(kLowestLeaf * 1.000001, place) && !accepts(kLowestLeaf * 0.999999, place));
      CHECK(accepts(0.999999 / sigma_min(logn), place) &&
            !accepts(1.000001 / sigma_min(logn), place));
      CHECK(!accepts(0.6, place, -1));
    }
  }
}

Bytes memories() {
  Bytes bytes;
  const auto append = [&](const auto& object) {
    const auto* first = reinterpret_cast<const uint8_t*>(&object);
    bytes.insert(bytes.end(), first, first + sizeof object);
  };
  for (const KeyWord& word : key_words) append(word.re), append(word.im), append(word.parity);
  append(work), append(integers), append(residues), append(random_bytes::ring);
  for (unsigned index = 0; index < Shake::kBufferWords; ++index) append(Shake::buffer(index));
  return bytes;
}

// After `action`, the memories do not depend on which key was in use before it.
void check_forgets(const std::function<void()>& action) {
  const auto vectors = kat::read_vectors("build/kat/falcon1024.vectors");
  Bytes after[2];
  for (unsigned key = 0; key < 2; ++key) {
    load(vectors[key]);
    CHECK(signs(vectors[key]));
    action();
    after[key] = memories();
  }
  CHECK(after[0] == after[1]);
}

void zeroize_forgets() {
  check_forgets([] { CHECK(run(falcon_sign, zeroize_job()).status == FALCON_STATUS_OK); });
}

void refused_key_forgets() {
  check_forgets([] { CHECK(run(falcon_sign, load_key_job({0x59})).status != FALCON_STATUS_OK); });
}

void next_key_forgets() {
  for (const unsigned degree : {512, 1024}) check_forgets([&] { load(first_vector(degree)); });
}

// The rehearsal flushes the exact test's registers only if one of its candidates gets there.
void rehearsal_reaches_the_exact_test() {
  exact_tests = 0;
  CHECK(run(falcon_sign, zeroize_job()).status == FALCON_STATUS_OK);
  CHECK(exact_tests != 0);
}

void damaged_key_is_caught() {
  const kat::Vector vector = first_vector(1024);
  const auto damage = [](KeyWord& word, unsigned field) {
    if (field == 0) word.re = real_from_bits(bits_of(word.re) ^ 1);
    if (field == 1) word.im = real_from_bits(bits_of(word.im) ^ 1);
    if (field == 2) word.parity = !word.parity;
  };
  for (unsigned page = kSmallF; page < kKeyWords; page += kMaxWords) {
    for (const unsigned word : {0u, 1u, kMaxWords - 1}) {
      load(vector);
      damage(key_words[page + word], (page / kMaxWords + word) % 3);
      CHECK(run(falcon_sign, sign_job(vector)).status == FALCON_STATUS_KEY_INTEGRITY);
      CHECK(run(falcon_sign, sign_job(vector)).status == FALCON_STATUS_KEY_NOT_LOADED);
    }
  }
  check_forgets([&] {
    damage(key_words[kLeaves], 0);
    CHECK(run(falcon_sign, sign_job(vector)).status == FALCON_STATUS_KEY_INTEGRITY);
  });
}

// Under `fault` a signing job gives up; without it, the same key signs again.
void check_gives_up(const std::function<void()>& fault) {
  const kat::Vector vector = first_vector(512);
  load(vector);
  on_candidate = fault;
  CHECK(run(falcon_sign, sign_job(vector)).status == FALCON_STATUS_RETRY_LIMIT);
  on_candidate = [] {};
  CHECK(signs(vector));
}

// A random source stuck at ones has every candidate rejected.
void sampler_is_bounded() {
  unsigned candidates = 0;
  check_gives_up([&] {
    CHECK(++candidates < 3 * kMaxCyclesPerPair);
    std::memset(random_bytes::ring, 0xFF, sizeof random_bytes::ring);
  });
}

// A hashed point that changes after the target was computed makes every s1 long.
void attempts_are_bounded() {
  unsigned attempts = 0;
  uint64_t current_seed = 0;
  check_gives_up([&] {
    if (current_seed == Shake::buffer(kScratchIndex)) return;
    current_seed = Shake::buffer(kScratchIndex);
    CHECK(++attempts <= kMaxAttempts);
    integers[0][integer_row(kPoint, 0)] ^= 0x2000;
  });
  CHECK(attempts == kMaxAttempts);
}

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(argc, argv,
                        {{"expanded_key", expanded_key},
                         {"leaf_limits", leaf_limits},
                         {"zeroize_forgets", zeroize_forgets},
                         {"refused_key_forgets", refused_key_forgets},
                         {"next_key_forgets", next_key_forgets},
                         {"rehearsal_reaches_the_exact_test", rehearsal_reaches_the_exact_test},
                         {"damaged_key_is_caught", damaged_key_is_caught},
                         {"sampler_is_bounded", sampler_is_bounded},
                         {"attempts_are_bounded", attempts_are_bounded}});
}
