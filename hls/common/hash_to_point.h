// HashToPoint (specification 1.2, algorithm 3), one or two samples a cycle, in a time that depends
// on the degree alone.
#ifndef FALCON_COMMON_HASH_TO_POINT_H_
#define FALCON_COMMON_HASH_TO_POINT_H_

#include <stdint.h>

#include "common/job.h"
#include "common/modq.h"
#include "common/parameters.h"
#include "common/parity.h"
#include "common/sized.h"

namespace falcon {

// The words of SHAKE256 that a point takes, four samples to a word. They hold the 717 or 1,311
// samples that the reference draws for the CT format, of which n are accepted except with
// probability 2^-256. The other formats have the same point, so they take the same words.
constexpr unsigned point_words(unsigned logn) { return logn == kMaxLogn ? 328 : 180; }

namespace internal {

struct HashSample {
  Residue residue;
  bool is_accepted;

  static HashSample of(uint16_t bytes) {
    const uint16_t sample = uint16_t(bytes << 8) | bytes >> 8;  // big-endian
    uint16_t multiple = 0;
    for (unsigned k = 1; k <= 5; ++k) {
#pragma HLS UNROLL
      if (sample >= k * kQ) multiple = k * kQ;
    }
    return {Residue::wrap(sample - multiple), sample < 5 * kQ};
  }
};

// Closes the gaps that rejected samples leave. take() gets the next kCount samples, the first one
// lowest, and returns whether they complete `group`.
template <unsigned kCount>
struct AcceptedSamples;

template <>
struct AcceptedSamples<1> {
  static bool take(uint64_t samples, Group<1>& group) {
    const HashSample only = HashSample::of(uint16_t(samples));
    group = {{only.residue}};
    return only.is_accepted;
  }
};

template <>
struct AcceptedSamples<2> {
  Residue held = 0;  // the latest one
  bool is_odd = false;

  bool take(uint64_t samples, Group<2>& group) {
    const HashSample first = HashSample::of(uint16_t(samples));
    const HashSample second = HashSample::of(uint16_t(samples >> 16));
    const bool first_completes = is_odd & first.is_accepted;
    const bool second_completes = (is_odd ^ first.is_accepted) & second.is_accepted;
    group = {{is_odd ? held : first.residue, first_completes ? first.residue : second.residue}};
    if (first.is_accepted | second.is_accepted)
      held = second.is_accepted ? second.residue : first.residue;
    is_odd ^= first.is_accepted ^ second.is_accepted;
    return first_completes | second_completes;
  }
};

}  // namespace internal

// Reads point_words(logn) words, and calls store(unsigned index, Group<kCount>) for each kCount
// coefficients in turn. When each call comes depends on the message; when the function returns does
// not.
template <unsigned kCount, typename Store>
void hash_to_point(CheckedStream& from_shake, unsigned logn, Store store) {
  uint64_t word = 0;
  internal::AcceptedSamples<kCount> accepted;
  Unsigned<11> index = 0;
  // Counting these keeps a reader of `store` from waiting for ever, whatever the samples are.
  Unsigned<9> gaps_left = (4 * point_words(logn) - degree_of(logn)) / kCount;
// GUARD: constant_hashing
hash_to_point:
  for (Unsigned<11> drawn = 0; drawn != 4 * point_words(logn); drawn += kCount) {
#pragma HLS PIPELINE II = 1 style = flp
    word = drawn % 4 == 0 ? from_shake.read().value : word >> 16 * kCount;
    Group<kCount> group;
    if (!accepted.take(word, group) && gaps_left != 0) {
      --gaps_left;
    } else if (index != degree_of(logn)) {
      store(index, group);
      index += kCount;
    }
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_HASH_TO_POINT_H_
