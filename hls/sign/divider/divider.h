// The divider: the last step of each word of an expanded key, and the tests of a key. Signing needs
// neither a quotient nor a square root, so the whole signer has one of each, here.
#ifndef FALCON_SIGN_DIVIDER_DIVIDER_H_
#define FALCON_SIGN_DIVIDER_DIVIDER_H_

#include "sign/butterflies/key_words.h"
#include "sign/constants.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

inline bool rounds_to_q(Complex x) {
  return !is_negative(x.re) && !is_smaller(x.re, kQ - 0.5) && is_smaller(x.re, kQ + 0.5) &&
         is_smaller(x.im, 0.5);
}

inline bool is_in_range(Real leaf, unsigned logn) {
  // GUARD: lowest_leaf
  return !is_smaller(leaf, kLowestLeaf) && is_smaller(leaf, leaf_limit(logn));
}

// What a result becomes, and what is wrong with it. A scheme's root shares the leaves' operators.
template <typename Steps>
KeyWord finish_word(const KeyResult& result) {
  const Destination destination = result.destination;
  const Key key = result.key;
  const Complex x = result.value.value;
  const bool divides = destination == Destination::kKeyReciprocal;
  const bool is_leaf = destination == Destination::kLeaves;
  const bool keeps_root = Steps::keeps_root(destination);

  const Real reciprocal = 1 / x.re;
  const Real root = square_root(magnitude(x.re)) *
                    (keeps_root ? Steps::scale_of_root(key) : inverse_sigma(key.logn()));
  const bool is_real = divides || is_leaf || keeps_root;

  KeyWord word = {};
  const bool erases = destination == Destination::kErased;
  // GUARD: wipe_keys
  word.is_for_page = erases || divides || keeps_root || destination == Destination::kKey;
  // GUARD: wipe_leaves
  word.is_for_leaf = is_leaf || (erases && result.page < kMaxDegree / kMaxWords);
  word.is_end = destination == Destination::kEndOfChore;
  word.row = is_leaf ? ExpandedKeys::row_of_leaf(key.slot, result.index)
                     : ExpandedKeys::row_of(key.slot, result.page, WordIndex::wrap(result.index));
  word.word = with_parity(select(is_real, {divides ? reciprocal : root, 0}, x));

  word.report.is_no_solution = destination == Destination::kNtruCheck && !rounds_to_q(x);
  word.report.is_out_of_range =
      (is_leaf && (is_negative(x.re) || !is_in_range(root, key.logn()))) ||
      Steps::is_out_of_range(destination, key, x);
  // GUARD: parity_of_key_results
  word.report.is_damaged = result.value.is_damaged();
  return word;
}

// Runs from one chore to the next.
template <typename Steps>
void run_divider(KeyResultStream& results, KeyWordStream words[kGroups]) {
  Report found = {};
  bool is_end = false;
divide:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const KeyResult result = results.read();
    KeyWord word = finish_word<Steps>(result);
    is_end = word.is_end;
    found.is_no_solution |= word.report.is_no_solution;
    found.is_out_of_range |= word.report.is_out_of_range;
    found.is_damaged |= word.report.is_damaged;
    word.report = found;
    for (unsigned group = 0; group < kGroups; ++group) {
#pragma HLS UNROLL
      words[group].write(word);
    }
  } while (!is_end);
  // GUARD: scrub_divider
  scrub_registers();
}

inline void divider_unit(KeyResultStream& results, KeyWordStream words[kGroups]) {
#pragma HLS INLINE recursive
  run_divider<FalconAlone>(results, words);
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_DIVIDER_DIVIDER_H_
