// A group's copy of each slot's expanded key: f and F in the FFT domain, and the Falcon tree.
#ifndef FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_
#define FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_

#include "common/complex.h"
#include "common/parity.h"
#include "common/units.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

// A page holds one polynomial. The basis is [[g, -f], [G, -F]]; the signs are applied where it is
// used. Signing needs neither g nor G here, so the tree's lowest levels overwrite them.
enum KeyPage : unsigned { kPageOfSmallF, kPageOfBigF, kPageOfSmallG, kPageOfBigG };

// The conjugates of L10 of all the tree's nodes of degree 2^level, from left to right.
constexpr unsigned tree_page(unsigned level) { return kPageOfBigF + level; }

constexpr unsigned kKeyPages = tree_page(kMaxLogn) + 1;
using Page = Below<kKeyPages>;

struct ExpandedKeys {
  static constexpr unsigned kPageRows = kKeyPages * kKeySlots * kMaxWords;
  static constexpr unsigned kLeafRows = kKeySlots * kMaxDegree;

  static unsigned row_of(unsigned slot, unsigned page, WordIndex index) {
    return (page * kKeySlots + index_below<kKeySlots>(slot)) * kMaxWords + index;
  }
  static unsigned row_of_leaf(unsigned slot, Below<kMaxDegree> leaf) {
    return index_below<kKeySlots>(slot) * kMaxDegree + leaf;
  }

  // A wipe takes the words that every key of Falcon fills first, and those that only degree 1024
  // fills after them, so that it can leave out the former. Any kMaxDegree steps wipe the leaves.
  static constexpr unsigned kHalfPage = kMaxWords / 2;
  static constexpr unsigned kWipeSteps = 2 * kKeyPages * kHalfPage;
  static constexpr unsigned kStepsThatLoadingFills = (tree_page(kMinLogn) + 1) * kHalfPage;

  void wipe_step(unsigned slot, unsigned step) {
    const unsigned half_page = step / kHalfPage;
    const bool is_upper = half_page >= kKeyPages;
    const Page page = is_upper ? half_page - kKeyPages : half_page;
    pages[row_of(slot, page, is_upper * kHalfPage + step % kHalfPage)] = {};
    leaves[row_of_leaf(slot, Below<kMaxDegree>::wrap(step))] = {};
  }

  void wipe(Wipe extent, unsigned slot) {
    // GUARD: wipe_before_loading
    const unsigned first_step = extent == Wipe::kForLoading ? kStepsThatLoadingFills : 0;
    const bool all = extent == Wipe::kAllKeys;
  wipe_slots:
    for (Below<kKeySlots + 1> each = all ? 0 : slot; each != (all ? kKeySlots : slot + 1); ++each) {
#pragma HLS PIPELINE off
    wipe_keys:
      for (Below<kWipeSteps + 1> step = first_step; step != kWipeSteps; ++step) {
#pragma HLS PIPELINE II = 1
        // GUARD: wipe_keys
        wipe_step(each, step);
      }
    }
  }

  WithParity<Complex> pages[kPageRows];
  WithParity<Real> leaves[kLeafRows];  // 1 / sigma', from left to right
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_
