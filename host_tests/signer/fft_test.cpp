// hls/common's floating-point parts against the reference, bit for bit.
#include "common/fft.h"

#include <cmath>
#include <random>
#include <vector>

#include "check.h"

namespace {

using namespace falcon;
using Polynomial = std::vector<fpr>;

Complex memory[2][1024];

Polynomial random_polynomial(unsigned logn, std::mt19937_64& random) {
  Polynomial f(size_t(1) << logn);
  for (fpr& x : f) x = bits_of(std::ldexp(double(int64_t(random())), -50));
  return f;
}

Complex word_of(const Polynomial& f, size_t j) {
  return {real_from_bits(f[j]), real_from_bits(f[j + f.size() / 2])};
}

void store(unsigned base, const Polynomial& f) {
  for (unsigned j = 0; j < f.size() / 2; ++j) write_word(memory, base + j, word_of(f, j));
}

bool holds(unsigned base, const Polynomial& f) {
  for (unsigned j = 0; j < f.size() / 2; ++j) {
    const Complex word = read_word(memory, base + j);
    if (bits_of(word.re) != f[j] || bits_of(word.im) != f[j + f.size() / 2]) return false;
  }
  return true;
}

void twiddles() {
  for (unsigned roots = 1; roots < kTwiddleCount; roots *= 2) {
    for (unsigned u = 0; u < roots; ++u) {
      CHECK(bits_of(twiddle(roots + u).re) == fpr_gm_tab[2 * (2 * roots + u)]);
      CHECK(bits_of(twiddle(roots + u).im) == fpr_gm_tab[2 * (2 * roots + u) + 1]);
    }
  }
}

void transforms() {
  std::mt19937_64 random(1);
  TwiddleFactors factors;
  for (unsigned logn = 1; logn <= 10; ++logn) {
    const unsigned words = 1u << (logn - 1);
    Polynomial f = random_polynomial(logn, random), g = random_polynomial(logn, random);
    store(1024, f);
    store(1024 + words, g);
    fft(memory, factors, 1024, logn, 2);
    Zf(FFT)(f.data(), logn);
    Zf(FFT)(g.data(), logn);
    CHECK(holds(1024, f) && holds(1024 + words, g));
    if (logn >= 2) {
      Polynomial g0(words), g1(words), merged(2 * words);
      split_fft(memory, 0, 1024, logn, 2);
      Zf(poly_split_fft)(g0.data(), g1.data(), g.data(), logn);
      CHECK(holds(words, g0) && holds(words + words / 2, g1));
      merge_fft(memory, factors, 0, words, logn);
      Zf(poly_merge_fft)(merged.data(), g0.data(), g1.data(), logn);
      CHECK(holds(0, merged));
    }
    inverse_fft(memory, 1024 + words, logn);
    Zf(iFFT)(g.data(), logn);
    CHECK(holds(1024, f) && holds(1024 + words, g));
  }
}

void products() {
  struct {
    Polynomial w;
    Complex read(unsigned index) const { return word_of(w, index - kTwiddleCount); }
  } factors;
  std::mt19937_64 random(2);
  Polynomial x = random_polynomial(10, random), y = random_polynomial(10, random);
  factors.w = random_polynomial(10, random);
  store(0, x);
  store(512, y);
  multiply(memory, factors, 512, 512, kTwiddleCount, 512);
  Zf(poly_mul_fft)(y.data(), factors.w.data(), 10);
  CHECK(holds(512, y));
  multiply_add(memory, factors, 1024, 0, 512, kTwiddleCount, 512, kNegateFactor | kConjugateFactor);
  Zf(poly_muladj_fft)(y.data(), factors.w.data(), 10);
  Zf(poly_sub)(x.data(), y.data(), 10);
  CHECK(holds(1024, x));
}

void rounding() {
  CHECK((floor_fixed<19, 0>(-0.0) == -1));
  CHECK(bits_of(half(-0.0)) == 0);
  for (int x = 1 - (1 << 19); x < 1 << 19; ++x) CHECK(bits_of(real_from_small<19>(x)) == fpr_of(x));
  std::mt19937_64 random(3);
  std::vector<double> cases = {0.0, -0.0, 1e-40, -1e-40};
  for (int quarters = -40; quarters <= 40; ++quarters) {
    const double x = quarters / 4.0;
    if (x != 0) cases.insert(cases.end(), {x, std::nextafter(x, 99), std::nextafter(x, -99)});
  }
  for (int i = 0; i < 100000; ++i) {
    cases.push_back(std::ldexp(double(int64_t(random()) >> random() % 64), -int(random() % 80)));
  }
  for (const double x : cases) {
    CHECK(bits_of(half(x)) == fpr_half(bits_of(x)));
    if (std::fabs(x) < 1e15) CHECK(round_to_int32(x) == int32_t(fpr_rint(bits_of(x))));
    if (std::fabs(x) < 1 << 19) CHECK((floor_fixed<19, 16>(x) == fpr_floor(bits_of(x * 65536))));
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(argc, argv,
                        {{"twiddles", twiddles},
                         {"transforms", transforms},
                         {"products", products},
                         {"rounding", rounding}});
}
