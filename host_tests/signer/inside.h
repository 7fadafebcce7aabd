// The signer, compiled so that a test can reach its units' state and act in mid-signature.
#ifndef FALCON_HOST_TESTS_SIGNER_INSIDE_H_
#define FALCON_HOST_TESTS_SIGNER_INSIDE_H_

#include <functional>

#include "bench/sign_jobs.h"
#include "check.h"

// Known once the core has been called. The default profile has one lane, so one of each.
template <typename State>
State*& inside() {
  static State* state = nullptr;
  return state;
}

// Called at each verdict of the sampler, with its context and whether it accepts.
inline std::function<void(unsigned, bool)>& on_candidate() {
  static std::function<void(unsigned, bool)> action;
  return action;
}

#define FALCON_EXPOSE(state) (inside<decltype(state)>() = &(state))
#define FALCON_TRACE_CANDIDATE(context, start, exact, ties, accepted) \
  (on_candidate() ? on_candidate()(context, accepted) : void())
#include "sign/falcon_sign.cpp"  // NOLINT(bugprone-suspicious-include): for its private state

static_assert(kSignLanes == 1 && kKeySlots >= 2 && kSignContexts >= 4, "the default profile");

// The tests that suit both schemes run again with SIGNER_TEST_SCHEME=solmae.
inline std::string tested_scheme() {
  const char* chosen = std::getenv("SIGNER_TEST_SCHEME");
  return chosen != nullptr ? chosen : "falcon";
}

inline kat::Vector nist_vector(unsigned degree, unsigned count = 0,
                               const std::string& scheme = tested_scheme()) {
  return kat::read_vectors("build/kat/" + scheme + std::to_string(degree) + ".vectors").at(count);
}

inline void load(const kat::Vector& vector, unsigned slot = 0) {
  CHECK(bench::run(falcon_sign, bench::load_key_job(vector.private_key, slot)).first ==
        vector.public_key);
}

inline bench::Result sign(const kat::Vector& vector, unsigned slot = 0) {
  return bench::run(falcon_sign, bench::sign_job(vector, slot));
}

// Bit 0 to 63 of a real, or 0 to 127 of a complex number; the next is the parity bit.
inline void flip(WithParity<Real>& word, unsigned bit) {
  if (bit == 64) {
    word.parity = !word.parity;
  } else {
    word.value = real_from_bits(bits_of(word.value) ^ uint64_t{1} << bit);
  }
}

inline void flip(WithParity<Complex>& word, unsigned bit) {
  Real& part = bit < 64 ? word.value.re : word.value.im;
  if (bit == 128) {
    word.parity = !word.parity;
  } else {
    part = real_from_bits(bits_of(part) ^ uint64_t{1} << bit % 64);
  }
}

inline WithParity<Complex>& word_of(ExpandedKeys& keys, unsigned slot, unsigned page,
                                    unsigned index) {
  const unsigned row = ExpandedKeys::row_of(slot, page, index);
  return keys.pages[ExpandedKeys::bank_of(row)][ExpandedKeys::within_bank(row)];
}

inline void flip(ExpandedKeys& keys, unsigned page, unsigned index, unsigned bit) {
  flip(word_of(keys, 0, page, index), bit);
}

inline WithParity<Real>& leaf_of(ExpandedKeys& keys, unsigned slot, unsigned leaf) {
  return keys.leaves[ExpandedKeys::row_of_leaf(slot, leaf)];
}

#endif  // FALCON_HOST_TESTS_SIGNER_INSIDE_H_
