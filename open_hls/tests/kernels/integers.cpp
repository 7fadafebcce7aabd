// Integer types, operators and inferred widths.
#include "support.h"

namespace {

template <typename T>
void operators_of(uint64_t first, uint64_t second, Stream& out) {
  const T a = T(first), b = T(second);
  const int distance = int(second >> 20) & (8 * sizeof(T) - 1);
  out.write(T(uint64_t(a) + uint64_t(b)));
  out.write(T(uint64_t(a) - uint64_t(b)));
  out.write(T((a & b) ^ (~a | T(b >> 1))));
  out.write(T(uint64_t(a) << distance));
  out.write(a >> distance);
  out.write((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5);
  out.write(a < b ? a : b);
  out.write(a > T(77) ? a : T(77));
}

void every_type(Stream& in, Stream& out) {
  const uint64_t a = in.read();
  const uint64_t b = in.read();
  operators_of<int8_t>(a, b, out);
  operators_of<uint8_t>(a, b, out);
  operators_of<int16_t>(a, b, out);
  operators_of<uint16_t>(a, b, out);
  operators_of<int32_t>(a, b, out);
  operators_of<uint32_t>(a, b, out);
  operators_of<int64_t>(a, b, out);
  operators_of<uint64_t>(a, b, out);
}

// Around the 26 x 17 and 27 x 18 bits of one DSP, and far beyond.
void products(Stream& in, Stream& out) {
  const uint64_t a = in.read();
  const uint64_t b = in.read();
  out.write((a & 0x3FFFFFF) * (b & 0x1FFFF));
  out.write((a & 0x7FFFFFF) * (b & 0x3FFFF));
  out.write(sign_extend<27>(a) * sign_extend<18>(b));
  out.write(sign_extend<28>(a) * sign_extend<19>(b));
  out.write(sign_extend<32>(a) * int64_t(b & 0x7FFFFFFF));
  out.write(sign_extend<1>(a) * sign_extend<40>(b));
  out.write(uint64_t(uint32_t(a)) * uint32_t(b) >> 31);
  out.write(uint32_t(uint32_t(a) * uint32_t(b)));
  out.write(uint8_t(a * b));
  out.write(a * b);
  out.write(uint64_t(static_cast<unsigned __int128>(a) * b >> 64));
  out.write(uint64_t(sign_extend<9>(a)) * b);
  out.write(sign_extend<20>(a) * sign_extend<20>(a));
}

void constant_products(Stream& in, Stream& out) {
  const uint64_t a = in.read();
  out.write(a * 3);
  out.write(a * 255);
  out.write((a & 0x3FFF) * 12289);
  out.write(sign_extend<16>(a) * -7);
  out.write(sign_extend<16>(a) * -12345);
  out.write(a * 0x8000000000000001);
  out.write(a * 0x9E3779B97F4A7C15);
  out.write(uint32_t(uint32_t(a) * 0xFFFFFFF1U));
}

// Each result needs every bit that its operands' ranges allow.
void tight_widths(Stream& in, Stream& out) {
  const uint64_t a = in.read();
  const uint64_t b = in.read();
  const int32_t ten = a & 0x3FF, other_ten = b & 0x3FF;
  const int32_t eighteen = int32_t(uint32_t(a) << 14) >> 14;
  out.write(ten + other_ten);
  out.write(ten - other_ten);
  out.write(-eighteen);
  out.write(eighteen < 0 ? -eighteen : eighteen);
  out.write(eighteen + ten);
  out.write(uint32_t(eighteen) >> 5);
  out.write(uint32_t(eighteen) < uint32_t(ten));
  out.write(eighteen >> (b & 31));
  out.write(uint32_t(eighteen) >> (b & 31));
  out.write(uint64_t(ten) << (b & 15));
  out.write(b & 1 ? eighteen : ten << 10);
  out.write(~ten);
  out.write((eighteen ^ ten) | 1 << 20);
  out.write(uint16_t(eighteen & -other_ten));
}

// Widths that follow from loop bounds, or that grow with each iteration.
void widths_in_loops(Stream& in, Stream& out) {
  const uint64_t word = in.read();
  int sum = 0, falling = 0;
  uint64_t doubling = word & 3;
  for (int i = -8; i <= 8; ++i) {
    sum += int(word >> (i + 8) & 0xFF);
    falling -= i * i;
    doubling = doubling * 8 + 1;
    out.write(i);
  }
  out.write(sum);
  out.write(falling);
  out.write(doubling);
  for (unsigned step = 256; step != 0; step >>= 1) out.write(step);
  for (uint8_t wraps = 250; wraps != 4; ++wraps) out.write(wraps);
  for (int down = int(word & 7); down >= 0; --down) out.write(down - 1);
}

// Plain C++ that LLVM turns into intrinsics.
void idioms(Stream& in, Stream& out) {
  const uint64_t a = in.read();
  const uint64_t b = in.read();
  const uint32_t x = uint32_t(a), y = uint32_t(b);
  out.write(a << 13 | a >> 51);
  out.write(x << (y & 31) | x >> (-y & 31));
  out.write(a >> (b & 63) | a << (-b & 63));
  out.write(a << 8 | b >> 56);
  out.write(x >> 24 | (x >> 8 & 0xFF00) | (x << 8 & 0xFF0000) | x << 24);
  out.write(x > y ? x - y : 0);
  out.write(x + y < x ? ~0U : x + y);
  out.write(a + b < a);
  out.write((x & (x - 1)) == 0);
  out.write(x != 0 && (x & (x - 1)) == 0);
  out.write(x < y ? -1 : x > y);
  out.write(int32_t(x) < int32_t(y) ? -1 : int32_t(x) > int32_t(y));
  const int wide = int16_t(a) + int16_t(b);
  out.write(wide > 32767 ? 32767 : wide < -32768 ? -32768 : wide);
  uint32_t reversed = 0;
  for (int i = 0; i < 8; ++i) {
#pragma HLS UNROLL
    reversed |= (x >> i & 1) << (7 - i);
  }
  out.write(reversed);
  out.write(a / 16 + x % 8);
}

enum class Colour : uint8_t { kRed, kGreen = 5, kBlue = 200 };

struct Pair {
  int16_t low;
  uint32_t high;
};

template <typename Function>
uint64_t twice(Function function, uint64_t value) {
  return function(function(value));
}

void language(Stream& in, Stream& out) {
  const uint64_t word = in.read();
  const bool odd = word & 1;
  const Colour colour = odd ? Colour::kBlue : word & 2 ? Colour::kGreen : Colour::kRed;
  Pair pair = {int16_t(word >> 8), uint32_t(word >> 24)};
  const Pair copy = pair;
  const auto grow = [&pair, odd](uint64_t value) { return value + ++pair.high + odd; };
  out.write(uint64_t(colour));
  out.write(twice(grow, word));
  out.write(fold(pair.high - copy.high, copy.low));
#ifndef __SYNTHESIS__
  if (pair.low != copy.low) std::abort();
#endif
}

}  // namespace

void top(Stream& in, Stream& out) {
#pragma HLS INTERFACE mode = axis port = in
#pragma HLS INTERFACE mode = axis port = out
#pragma HLS INTERFACE mode = ap_ctrl_hs port = return
  switch (in.read()) {
    KERNEL(0, every_type);
    KERNEL(1, products);
    KERNEL(2, constant_products);
    KERNEL(3, tight_widths);
    KERNEL(4, widths_in_loops);
    KERNEL(5, idioms);
    KERNEL(6, language);
    default:
      break;
  }
}
