// How the lanes of a group share one copy of the keys.
//
// A memory has two ports. The first lane reads through one, the last lane through the other, and a
// lane between them through whichever is free. While a key is expanded, only the first lane reads,
// and the words are stored through the second port.
#ifndef FALCON_SIGN_BUTTERFLIES_KEY_PORTS_H_
#define FALCON_SIGN_BUTTERFLIES_KEY_PORTS_H_

#include "common/reuse.h"
#include "sign/butterflies/key_words.h"

namespace falcon {
namespace signer {

static_assert(kGroupLanes <= 3, "two ports serve three lanes at most");

// A lane reads its key in a third of its cycles, so all three want the same bank in about one
// cycle of 75. They take turns to wait.
class PortArbiter {
 public:
  bool holds_back(bool is_crowded, unsigned member) const {
    return kGroupLanes == 3 && is_crowded && (yielder_ >> member) % 2 != 0;
  }
  void step(bool is_crowded) {
    if (is_crowded) yielder_ = Unsigned<3>::wrap(yielder_ << 1 | yielder_ >> 2);
  }

 private:
  Unsigned<3> yielder_ = 1;  // a bit for each lane
};

template <unsigned kRows>
struct KeyRow {
  bool is_used;
  Below<kRows> number;
};

// What the two ports gave in one cycle.
template <typename Value>
struct Ported {
  WithParity<Value> first, second;
  bool has_first, has_second;
  bool middle_has_first;

  WithParity<Value> of(unsigned member) const {
    WithParity<Value> word = second;
    if (member == 0 || (member != kGroupLanes - 1 && middle_has_first)) word = first;
    return word;
  }
  bool is_damaged() const {
    return (has_first && first.is_damaged()) || (has_second && second.is_damaged());
  }
};

// One cycle of a memory: at most two of the `reads` are used, and only the first beside a `store`.
template <typename Value, unsigned kRows>
Ported<Value> use_ports(WithParity<Value> (&memory)[kRows],
                        const KeyRow<kRows> (&reads)[kGroupLanes], KeyRow<kRows> store,
                        WithParity<Value> stored, ReuseCheck<kKeyLatency>& reuse) {
  KeyRow<kRows> first = reads[0], second = reads[kGroupLanes - 1];
  second.is_used &= kGroupLanes > 1;
  const bool middle_has_first = !first.is_used;
  if (kGroupLanes == 3) {
    const KeyRow<kRows> middle = reads[kGroupLanes / 2];
#ifndef __SYNTHESIS__
    assert(!(first.is_used && middle.is_used && second.is_used));
#endif
    if (middle_has_first) first = middle;
    if (!middle_has_first && !second.is_used) second = middle;
  }

  Ported<Value> got = {unspecified<WithParity<Value>>(), unspecified<WithParity<Value>>(),
                       first.is_used, second.is_used, middle_has_first};
  if (first.is_used) got.first = memory[first.number];
  if (store.is_used) {
    memory[store.number] = stored;
  } else if (second.is_used) {
    got.second = memory[second.number];
  }
  reuse.read(first.number, first.is_used);
  reuse.write(store.number, store.is_used);
  return got;
}

using PageRow = KeyRow<ExpandedKeys::kPageRows>;
using LeafRow = KeyRow<ExpandedKeys::kLeafRows>;

struct KeyReads {
  PageRow pages[kGroupLanes];
  LeafRow leaves[kGroupLanes];
};

struct FromKeys {
  Ported<Complex> banks[ExpandedKeys::kBanks];
  Ported<Real> leaves;  // whose parity the sampler checks

  Complex page_word(unsigned member, PageRow row) const {
    return select(ExpandedKeys::bank_of(row.number) == 0, banks[0].of(member).value,
                  banks[ExpandedKeys::kBanks - 1].of(member).value);
  }
  bool has_damaged_page() const {
    return banks[0].is_damaged() || banks[ExpandedKeys::kBanks - 1].is_damaged();
  }
};

struct KeyReuse {
  ReuseCheck<kKeyLatency> banks[ExpandedKeys::kBanks], leaves;

  void next_iteration() {
    for (unsigned bank = 0; bank < ExpandedKeys::kBanks; ++bank) {
#pragma HLS UNROLL
      banks[bank].next_iteration();
    }
    leaves.next_iteration();
  }
};

using BankRow = KeyRow<ExpandedKeys::kBankRows>;

inline BankRow in_key_bank(unsigned bank, PageRow row) {
  return {row.is_used && ExpandedKeys::bank_of(row.number) == bank,
          ExpandedKeys::within_bank(row.number)};
}

inline FromKeys use_keys(ExpandedKeys& keys, const KeyReads& reads, const KeyWord& arrived,
                         KeyReuse& reuse) {
  FromKeys got;
  for (unsigned bank = 0; bank < ExpandedKeys::kBanks; ++bank) {
#pragma HLS UNROLL
    BankRow rows[kGroupLanes];
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      rows[member] = in_key_bank(bank, reads.pages[member]);
    }
    const BankRow store = in_key_bank(bank, {arrived.is_for_page, arrived.row});
    got.banks[bank] = use_ports(keys.pages[bank], rows, store, arrived.word, reuse.banks[bank]);
  }
  const LeafRow leaf = {arrived.is_for_leaf, Below<ExpandedKeys::kLeafRows>::wrap(arrived.row)};
  const WithParity<Real> real = {arrived.word.value.re, arrived.word.parity};  // the other is zero
  got.leaves = use_ports(keys.leaves, reads.leaves, leaf, real, reuse.leaves);
  return got;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_KEY_PORTS_H_
