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
#include "sign/ticket.h"

namespace falcon {
namespace signer {

constexpr unsigned kSideWords = 2 * kMaxDegree;
constexpr unsigned kQuartets = (kLaneContexts + 3) / 4;
using Offset = Below<kSideWords>;

// Four contexts share two sides of kSideWords each; node_of() says how.
struct Address {
  Below<kQuartets> quartet;
  bool side;
  Offset offset;
  bool swaps_banks;  // of its side, for all words of its node

  Address operator|(unsigned bits) const { return {quartet, side, offset | bits, swaps_banks}; }
  unsigned bank() const { return 2 * side + (parity_of(uint32_t{offset}) != swaps_banks); }
  unsigned row() const { return quartet * (kSideWords / 2) + offset / 2; }
};

// A signature is in one node of each level at a time. At degree 1024, that of degree m takes the m
// words from offset m. At degree 512, two twins' nodes take the halves of the next larger one.
// Levels change sides, so that a node and its child can be read together; the quartet's other twins
// take the sides that these leave. Every node begins in an odd bank.
inline Address node_of(Ticket ticket, Level level) {
  const LaneContext context = ticket.context;
  const bool is_small = !ticket.key.is_large, is_upper_half = is_small && context % 2 != 0;
  const unsigned start = is_upper_half ? 3 : is_small ? 2 : 1;
  return {context / 4, (context / 2 ^ level ^ is_small) % 2 != 0, Offset::wrap(start << level),
          is_upper_half};
}

// An address, if it is used in this cycle.
struct Access {
  bool is_used;
  Address address;

  bool is_in(unsigned bank) const { return is_used && address.bank() == bank; }
};

struct Workspace {
  static constexpr unsigned kBanks = 4;
  static constexpr unsigned kRows = kQuartets * kSideWords / 2;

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
