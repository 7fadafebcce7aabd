// The key generator's floating-point polynomials: their memories, the steps that the shared
// butterfly loops do for them, and the way from and back to integers.
#ifndef FALCON_KEYGEN_FOURIER_H_
#define FALCON_KEYGEN_FOURIER_H_

#include "common/fft.h"
#include "keygen/integers.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

constexpr unsigned kMaxWords = 512;  // of one polynomial

// Four polynomials of the current degree, side by side. The two operands of a multiply-add must
// lie in different banks: one in slot 0 or 3, the other in slot 1 or 2.
enum Slot : uint8_t { kSlotF, kSlotG, kSlotK, kSlotSum };
static Complex slots[2][2 * kMaxWords];

// What a slot can be multiplied by.
enum Factor : uint8_t {
  kInverseNorm = 1,  // 1 / (f f* + g g*), which is real
  kBasisF = 2,       // FFT(f)
  kBasisG = 3,       // FFT(g)
  kUnit = 4,
};

static Complex basis_fft[2 * kMaxWords];
static Real inverse_norm[kMaxWords];

struct KeygenFactors {
  static_assert(kTwiddleCount == kMaxWords, "the twiddles are factor 0");

  Complex read(unsigned index) const {
    const Complex root = twiddle(index);
    const Complex basis = basis_fft[index & (2 * kMaxWords - 1)];
    const Real stored = inverse_norm[index & (kMaxWords - 1)];
    const bool is_unit = index & (kUnit * kMaxWords), is_basis = index & (kBasisF * kMaxWords);
    const bool is_real = is_unit || (index & (kInverseNorm * kMaxWords));
    return select(is_basis, basis, select(is_real, {is_unit ? 1.0 : stored, 0.0}, root));
  }
};

static KeygenFactors factors;

// The degree of the polynomials in the slots, 1..10. Set by load_polynomials().
static uint8_t slot_logn;

inline unsigned slot_words() { return (1u << ((slot_logn - 1) & 15)) & 0x3FF; }
inline unsigned slot_base(unsigned slot) { return ((slot & 3) << ((slot_logn - 1) & 15)) & 0x7FF; }

// How many neighbouring slots a step works on.
enum Span : uint8_t { kOneSlot = 1, kTwoSlots = 2 };

static void to_fft(Slot first, Span span) {
#pragma HLS INLINE off
  fft(slots, factors, slot_base(first), slot_logn & 15, span & 3);
}

static void from_fft(Slot first, Span span) {
#pragma HLS INLINE off
  inverse_fft(slots, slot_base(first), slot_logn & 15, span & 3);
}

// out = x + y * factor, with the options of common/fft.h.
static void set_sum(Slot out, Slot x, Slot y, Factor factor, uint8_t options) {
#pragma HLS INLINE off
  multiply_add(slots, factors, slot_base(out), slot_base(x), slot_base(y), (factor & 7) * kMaxWords,
               slot_words(), options);
}

// out = y * factor.
inline void set_product(Slot out, Slot y, Factor factor, uint8_t options = 0) {
  set_sum(out, Slot(y ^ 1), y, factor, options | kIgnoreX);
}

// Keeps slots F and G as the factors kBasisF and kBasisG.
static void keep_basis() {
#pragma HLS INLINE off
  const unsigned words = slot_words();
keep_basis:
  for (unsigned i = 0; i < 2 * words; ++i) {
#pragma HLS PIPELINE II = 1
    const unsigned to = (i & words ? kMaxWords : 0) | (i & (words - 1));
    basis_fft[to & (2 * kMaxWords - 1)] = read_word(slots, i);
  }
}

constexpr unsigned kInverseSumFraction = 24;

// Keeps the reciprocals of the real parts of kSlotSum as the factor kInverseNorm. Returns a lower
// bound on their sum, in units of 2^-kInverseSumFraction.
static uint32_t keep_inverse_norm() {
#pragma HLS INLINE off
  const unsigned words = slot_words(), base = slot_base(kSlotSum);
  uint32_t sum = 0;
keep_inverse_norm:
  for (unsigned i = 0; i < words; ++i) {
#pragma HLS PIPELINE II = 1
    const Real inverse = 1.0 / read_word(slots, base | i).re;
    inverse_norm[i & (kMaxWords - 1)] = inverse;
    // A term of 1 or more counts as 0, and a sum that wraps only gets smaller.
    sum += floor_fixed<0, kInverseSumFraction>(real_from_bits(bits_of(inverse) << 1 >> 1));
  }
  return sum;
}

inline Real power_of_two(int exponent) {
  return real_from_bits(uint64_t((exponent + 1023) & 0x7FF) << 52);
}

// Values 2j and 2j + 1 of a slot are the parts of word j, which are coefficients j and j + n/2.
inline unsigned coefficient_of(unsigned value, unsigned words) {
  return (value & 1 ? words : 0) | ((value >> 1) & (words - 1));
}

enum Source : bool { kFromWork, kFromTower };

// Fills slots F and G from the two sides, taking 1..10 limbs from `base` up as whole integers.
// Like the reference it adds the limbs of the magnitude from the lowest, and rounds each time.
static void load_polynomials(Source source, uint16_t base, uint8_t limbs, uint8_t logn) {
#pragma HLS INLINE off
  // This many values take turns, so that no addition waits for the one before.
  constexpr unsigned kTurns = 4;
  static Real sums[kTurns];
  slot_logn = logn;
  const unsigned words = slot_words(), n = 2 * words;
  const unsigned top_row = (((limbs & 15) - 1) << (logn & 15)) & 0xFFF;

  // A longer integer first has its top limb read just for the sign.
  bool peeking = limbs != 1;
  unsigned group = 0, turn = 0, limb = 0, row = 0;
  uint8_t signs = 0, carries = 0;  // one bit for each turn, rotating
  Real real_part = 0;
load_polynomials:
  do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = sums inter true distance = kTurns
    const unsigned value = group | turn;
    const unsigned address = base + ((peeking ? top_row : row) | coefficient_of(value, words));
    const uint32_t f = read_tower(0, address), g = read_tower(1, address);
    const uint32_t big_f = read_work(0, address), big_g = read_work(1, address);
    const uint32_t word = source == kFromTower ? (value & n ? g : f) : (value & n ? big_g : big_f);

    const bool is_top = peeking || row == top_row;
    const bool negative = is_top ? sign_of_limb(word) : signs & 1;
    const uint32_t magnitude =
        ((word & kLimbMask) ^ sign_limb(negative)) + (limb == 0 ? negative : carries & 1);
    signs = (signs >> 1) | (negative << (kTurns - 1));
    carries = (carries >> 1) | ((magnitude >> kLimbBits) << (kTurns - 1));

    // The limb times 2^(31 limb), exactly: it is put in the last places of a larger power of two.
    const Real offset = power_of_two(52 + kLimbBits * limb);
    const Real term = real_from_bits(bits_of(offset) | (magnitude & kLimbMask)) - offset;
    const Real lower = sums[turn];
    const Real sum = (limb == 0 ? 0.0 : lower) + term;
    sums[turn] = sum;

    const Real result = negative ? negate(sum) : sum;
    if (is_top && !peeking && (value & 1)) write_word(slots, value >> 1, {real_part, result});
    real_part = result;

    turn = (turn + 1) & (kTurns - 1);
    if (turn == 0) {
      const bool group_done = is_top && !peeking;
      group = (group + (group_done ? kTurns : 0)) & 0xFFF;
      limb = is_top ? 0 : (limb + 1) & 15;
      row = is_top ? 0 : (row + n) & 0xFFF;
      peeking = group_done && limbs != 1;
    }
  } while (group < 2 * n);
}

// The bounds that rounded coefficients are held to.
enum Limit : uint8_t {
  kFitsKey,      // |x| <= 127, for F and G of the private key
  kFitsModulus,  // the reference has x only modulo its first prime
  kFitsWord,     // Babai's quotient, between the levels
  kFitsDouble,   // beyond 2^51 the reference's next FFT loses the integer
};

inline Real bound_of(Limit limit) {
  return limit == kFitsKey       ? 127.5
         : limit == kFitsModulus ? kFirstModulus / 2.0
         : limit == kFitsWord    ? 2147483647.0
                                 : 2251799813685248.0;
}

struct Rounded {
  bool fits;  // every |x| was below the bound
  bool is_q;  // the result is the constant q
};

// Multiplies by 2^exponent and rounds to integers, in place. Their low 32 bits also go to the work
// memory at `out`: of one slot to both sides, of two slots to one side each.
static Rounded round_polynomials(Slot first, Span span, int16_t exponent, Limit limit,
                                 uint16_t out) {
#pragma HLS INLINE off
  constexpr Real kRounder = 6755399441055744.0;  // 1.5 * 2^52, where the last place is worth 1
  const unsigned words = slot_words(), n = 2 * words, base = slot_base(first);
  const unsigned values = span == kTwoSlots ? 2 * n : n;
  const Real scale = power_of_two(exponent), bound = bound_of(limit);
  Rounded result = {true, true};
  Real real_part = 0;
round_polynomials:
  for (unsigned value = 0; value < values; ++value) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = slots inter false
    // The other bank reads a slot that is not being written.
    const unsigned address = base | (value >> 1);
    const Complex word = read_pair(slots, address, address ^ n).first;
    const Real x = (value & 1 ? +word.im : +word.re) * scale;
    const Real raised = x + kRounder, rounded = raised - kRounder;
    const uint32_t integer = uint32_t(bits_of(raised));
    result.fits &= is_smaller(x, bound);
    result.is_q &= integer == (value == 0 ? kQ : 0);
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      if (span == kOneSlot || bool(value & n) == bool(side)) {
        write_work(side, out + coefficient_of(value, words), integer);
      }
    }
    if (value & 1) write_word(slots, address, {real_part, rounded});
    real_part = rounded;
  }
  return result;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_FOURIER_H_
