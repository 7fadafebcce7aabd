// What the clerk sends a lane for one butterfly: two words of a point, or one of a key's basis.
#ifndef FALCON_SIGN_BUTTERFLIES_INTEGER_OPERANDS_H_
#define FALCON_SIGN_BUTTERFLIES_INTEGER_OPERANDS_H_

#include "common/modq.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// A residue as a real, without the bits that are the same for all of them.
struct ShortReal {
  static constexpr unsigned kFraction = 13;
  static constexpr unsigned kExponentOfHalf = 1022;

  Unsigned<4> length;  // of the residue, in bits
  Unsigned<kFraction> fraction;

  static ShortReal of(Residue residue) {
    const Real x = Real(int16_t(residue));
    return {Unsigned<4>::wrap(residue == 0 ? 0 : biased_exponent(x) - kExponentOfHalf),
            Unsigned<kFraction>::wrap(bits_of(x) >> (52 - kFraction))};
  }

  Real real() const {
    const uint64_t exponent = length == 0 ? 0 : kExponentOfHalf + length;
    return real_from_bits(exponent << 52 | uint64_t{fraction} << (52 - kFraction));
  }
};

struct ShortComplex {
  ShortReal re, im;

  friend bool parity_of(ShortComplex z) {
    return falcon::parity_of(uint32_t(z.re.length ^ z.im.length) << ShortReal::kFraction |
                             uint32_t(z.re.fraction ^ z.im.fraction));
  }
};

// A lane converts one word in a cycle, so the clerk converts v, for all lanes.
struct IntegerOperands {
  WithParity<IntegerPair> u;
  WithParity<ShortComplex> v;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_INTEGER_OPERANDS_H_
