// A lane's copy of each slot's expanded key: f and F in the FFT domain, and the Falcon tree.
#ifndef FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_
#define FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_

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
  static constexpr unsigned kBasisPages = tree_page(1), kTreePages = kKeyPages - kBasisPages;

  WithParity<Complex> read(unsigned slot, unsigned page, unsigned index) const {
    WithParity<Complex> word = unspecified<WithParity<Complex>>();
    if (page < kBasisPages) word = basis[row_of(slot, index_below<kBasisPages>(page), index)];
    if (page >= kBasisPages) word = tree[row_of(slot, page - kBasisPages, index)];
    return word;
  }

  void write(unsigned slot, unsigned page, unsigned index, WithParity<Complex> word) {
    if (page < kBasisPages) basis[row_of(slot, index_below<kBasisPages>(page), index)] = word;
    if (page >= kBasisPages) tree[row_of(slot, page - kBasisPages, index)] = word;
  }

  // 1 / sigma', from left to right.
  WithParity<Real>& leaf(unsigned slot, Below<kMaxDegree> index) {
    return leaves[index_below<kKeySlots>(slot) * kMaxDegree + index];
  }

  // A wipe takes the tree's words that every key fills first, and those that only degree 1024 fills
  // after them, so that it can leave out the former. Any kMaxDegree steps wipe the rest.
  static constexpr unsigned kHalfPage = kMaxWords / 2;
  static constexpr unsigned kWipeSteps = 2 * kTreePages * kHalfPage;
  static constexpr unsigned kStepsThatLoadingFills = kMinLogn * kHalfPage;

  void wipe_step(unsigned slot, unsigned step) {
    const unsigned half_page = step / kHalfPage;
    const bool is_upper = half_page >= kTreePages;
    const Page page = is_upper ? half_page - kTreePages : half_page;
    tree[row_of(slot, page, is_upper * kHalfPage + step % kHalfPage)] = {};
    basis[row_of(slot, step / kMaxWords % kBasisPages, WordIndex::wrap(step))] = {};
    leaf(slot, Below<kMaxDegree>::wrap(step)) = {};
  }

  static unsigned row_of(unsigned slot, unsigned page, WordIndex index) {
    return (page * kKeySlots + index_below<kKeySlots>(slot)) * kMaxWords + index;
  }

  // Two memories, because the trees of four slots fill their UltraRAMs exactly.
  WithParity<Complex> basis[kBasisPages * kKeySlots * kMaxWords];
  WithParity<Complex> tree[kTreePages * kKeySlots * kMaxWords];
  WithParity<Real> leaves[kKeySlots * kMaxDegree];
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_
