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
  // So erasing a slot's first two pages erases its leaves, which are in the same rows.
  static unsigned row_of_leaf(unsigned slot, Below<kMaxDegree> leaf) {
    return row_of(slot, leaf / kMaxWords, WordIndex::wrap(leaf));
  }

  // Three lanes would too often meet at the two ports of one memory, so the pages alternate in two.
  static constexpr unsigned kBanks = kGroupLanes == 3 ? 2 : 1;
  static constexpr unsigned kBankRows = kPageRows / kBanks;
  static constexpr unsigned kRowsOfPage = kKeySlots * kMaxWords;  // in all slots

  static unsigned bank_of_page(unsigned page) { return page % kBanks; }
  static unsigned bank_of(unsigned row) { return bank_of_page(row / kRowsOfPage); }
  static unsigned within_bank(unsigned row) {
    return row / kRowsOfPage / kBanks * kRowsOfPage + row % kRowsOfPage;
  }

  WithParity<Complex> pages[kBanks][kBankRows];
  WithParity<Real> leaves[kLeafRows];  // 1 / sigma', from left to right
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_EXPANDED_KEYS_H_
