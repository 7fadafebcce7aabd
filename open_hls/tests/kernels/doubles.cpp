// Floating point on units that the whole core shares.
#include "support.h"

namespace {

double read_double(Stream& in) { return moderate(in.read()); }

void arithmetic(Stream& in, Stream& out) {
  const double a = read_double(in);
  const double b = read_double(in);
  out.write(bits_of(a + b));
  out.write(bits_of(a - b));
  out.write(bits_of(-a * b));
  out.write(bits_of(a / b));
  out.write(bits_of(__builtin_sqrt(a < 0 ? -a : a)));
  out.write(bits_of(a * a + b * b));
  out.write(bits_of(3 - a * 0.5 + b / 4 + a * 2 + b / 3));
}

void zeros_and_comparisons(Stream& in, Stream& out) {
  const uint64_t word = in.read();
  const double x = read_double(in);
  const double y = read_double(in);
  const double choices[4] = {x, -x, y, double_of(word << 63)};
#pragma HLS ARRAY_PARTITION variable = choices complete
  const double a = choices[word >> 1 & 3];
  const double b = word & 32 ? -choices[word >> 3 & 3] : choices[word >> 3 & 3];
  out.write((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5);
  out.write((a < 0) | (a >= 0) << 1 | (a == 0) << 2 | !(a > -0.25) << 3 | (a <= 0) << 4);
  out.write(bits_of(a < b ? a : b));
  out.write(bits_of(a - b));
  out.write(bits_of(a * b));
  out.write(bits_of(0 - a));
}

void conversions(Stream& in, Stream& out) {
  const uint64_t word = in.read();
  const double x = read_double(in);
  out.write(bits_of(double(int64_t(word))));
  out.write(bits_of(double(int32_t(word))));
  out.write(bits_of(double(int8_t(word))));
  out.write(bits_of(double(int64_t(word & 0xFFFF))));
  out.write(bits_of(double(int(word & 1))));
  out.write(int64_t(x * 4e18));
  out.write(int32_t(x * 1e9));
  out.write(int16_t(x * 1000) & 0xFF);
  const double scaled = x * 50;
  const int32_t truncated = int32_t(scaled);
  out.write(truncated - (scaled < double(truncated)));
  out.write(bits_of(double(int64_t(scaled))));
}

// Two multipliers and two adders, each in use in both cycles.
void complex_products(Stream& in, Stream& out) {
  const double re = read_double(in);
  const double im = read_double(in);
  for (unsigned left = in.read() & 7; left != 0; --left) {
#pragma HLS PIPELINE II = 2
    const double a = read_double(in);
    const double b = read_double(in);
    out.write(bits_of(a * re - b * im + a) ^ bits_of(a * im + b * re - b) >> 1);
  }
  out.write(bits_of(re * im));
}

// Five products and five sums in exclusive branches fit two units of each kind.
void exclusive_branches(Stream& in, Stream& out) {
  const double factor = read_double(in);
  for (int i = 0; i < 10; ++i) {
#pragma HLS PIPELINE II = 1
    const uint64_t word = in.read();
    const double x = moderate(word);
    double result;
    switch (word & 3) {
      case 0:
        result = x * factor + x * x;
        break;
      case 1:
        result = x * x * factor - x;
        break;
      case 2:
        result = factor / x - 1;
        break;
      default:
        result = __builtin_sqrt(x * x + 1) - factor;
    }
    out.write(bits_of(result));
  }
}

void accumulation(Stream& in, Stream& out) {
  static double total = 0.125;
  double horner = 0;
  for (int i = 0; i < 6; ++i) {
#pragma HLS PIPELINE II = 4
    const double x = read_double(in);
    total += x * x;
  }
  for (int i = 0; i < 6; ++i) {
#pragma HLS PIPELINE II = 8
    horner = horner * 0.75 + read_double(in);
  }
  out.write(bits_of(total));
  out.write(bits_of(horner));
}

double hypotenuse(double a, double b) {
#pragma HLS INLINE off
  return __builtin_sqrt(a * a + b * b);
}

// Results must outlive other uses of their units, in a callee and in a loop.
void results_outlive_units(Stream& in, Stream& out) {
  static double values[80];
  const double a = read_double(in);
  const double quotient = 1 / a, product = a * 3;
  for (int i = 0; i < 4; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = values inter false
    values[i] = values[i] * 0.5 + product / read_double(in);
  }
  const double first = hypotenuse(quotient, values[3]);
  out.write(bits_of(hypotenuse(first, values[0]) - first + product * quotient));
}

}  // namespace

void top(Stream& in, Stream& out) {
#pragma HLS ALLOCATION operation instances = dadd limit = 2
#pragma HLS ALLOCATION operation instances = dmul limit = 2
#pragma HLS ALLOCATION operation instances = ddiv limit = 1
#pragma HLS ALLOCATION operation instances = dsqrt limit = 1
#pragma HLS ALLOCATION operation instances = sitodp limit = 1
#pragma HLS ALLOCATION operation instances = dptosi limit = 1
  switch (in.read()) {
    KERNEL(0, arithmetic);
    KERNEL(1, zeros_and_comparisons);
    KERNEL(2, conversions);
    KERNEL(3, complex_products);
    KERNEL(4, exclusive_branches);
    KERNEL(5, accumulation);
    KERNEL(6, results_outlive_units);
    default:
      break;
  }
}
