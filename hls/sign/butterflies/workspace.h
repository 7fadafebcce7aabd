// The lanes' working memory. Each has four banks, which give three complex words and take two in
// each cycle.
//
// It has two sides. Within a side, a word's bank is the parity of its offset, so two words whose
// offsets differ in one bit never collide. A word on the other side collides with neither.
#ifndef FALCON_SIGN_BUTTERFLIES_WORKSPACE_H_
#define FALCON_SIGN_BUTTERFLIES_WORKSPACE_H_

#include "common/parity.h"
#include "common/reuse.h"
#include "common/units.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

constexpr unsigned kSideWords = 2 * kMaxDegree;
constexpr unsigned kContextPairs = (kLaneContexts + 1) / 2;
using Offset = Below<kSideWords>;

// Two contexts share two sides of kSideWords each; node_of() says how.
struct Address {
  Below<kContextPairs> context_pair;
  bool side;
  Offset offset;

  Address operator|(unsigned bits) const { return {context_pair, side, offset | bits}; }
  unsigned bank() const { return 2 * side + parity_of(uint32_t{offset}); }
  unsigned row() const { return context_pair * (kSideWords / 2) + offset / 2; }
};

// A signature is in one node of each level at a time. That of degree m takes the m words from
// offset m. Levels change sides, so that a node and its child can be read together; the other
// context of the pair takes the sides that this one leaves.
inline Address node_of(LaneContext context, Level level) {
  return {context / 2, (context ^ level) % 2 != 0, 1u << level};
}

// An address, if it is used in this cycle.
struct Access {
  bool is_used;
  Address address;

  bool is_in(unsigned bank) const { return is_used && address.bank() == bank; }
};

struct Workspace {
  static constexpr unsigned kBanks = 4;
  static constexpr unsigned kRows = kContextPairs * kSideWords / 2;

  // What the banks gave in one cycle.
  struct Words {
    Complex from_bank[kBanks];
    bool is_damaged;

    Complex at(Address address) const {
      const bool odd = address.bank() % 2 != 0;
      return select(address.side, select(odd, from_bank[3], from_bank[2]),
                    select(odd, from_bank[1], from_bank[0]));
    }
  };

  template <unsigned kDistance>
  Words read(unsigned member, Access first, Access second, Access third,
             const ReuseCheck<kDistance>& reuse) const {
    Words words = {};
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      const bool is_first = first.is_in(bank), is_second = second.is_in(bank);
      const bool is_read = is_first || is_second || third.is_in(bank);
#ifndef __SYNTHESIS__
      assert(is_first + is_second + third.is_in(bank) <= 1);
#endif
      const unsigned row = is_first    ? first.address.row()
                           : is_second ? second.address.row()
                                       : third.address.row();
      WithParity<Complex> word = unspecified<WithParity<Complex>>();
      if (is_read) word = banks[member * kBanks + bank][row];
      reuse.read(bank * kRows + row, is_read);
      words.from_bank[bank] = word.value;
      words.is_damaged |= is_read && word.is_damaged();
    }
    return words;
  }

  // The two must differ in the parity of their offsets. Those that `clear` stand for both sides.
  template <unsigned kDistance>
  void write(unsigned member, Access first, Access second, bool clear, WithParity<Complex> even,
             WithParity<Complex> odd, ReuseCheck<kDistance>& reuse) {
    const bool crossed = second.address.bank() % 2 == 0;
#ifndef __SYNTHESIS__
    assert(!first.is_used || first.address.bank() % 2 == crossed);
#endif
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      const bool takes_second = crossed == (bank % 2 == 0);
      if (clear || (takes_second ? second.is_in(bank) : first.is_in(bank))) {
        const unsigned row = takes_second ? second.address.row() : first.address.row();
        reuse.write(bank * kRows + row, !clear);
        WithParity<Complex> word = odd;
        if (bank % 2 == 0) word = even;
        banks[member * kBanks + bank][row] = word;
      }
    }
  }

  WithParity<Complex> banks[kGroupLanes * kBanks][kRows];
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_WORKSPACE_H_
