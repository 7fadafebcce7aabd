// The twiddles, the number type and the key generator's FFT against the reference, bit for bit.
#include <cmath>
#include <random>
#include <vector>

#include "check.h"
#include "keygen/solver_space.h"

namespace {

using namespace falcon;
using namespace falcon::keygen;
using Reals = std::vector<fpr>;

SolverSpace space;

Reals random_polynomial(unsigned logn, std::mt19937_64& random) {
  Reals f(size_t(1) << logn);
  for (fpr& x : f) x = bits_of(std::ldexp(double(int64_t(random())), -50));
  return f;
}

Complex word_of(const Reals& f, size_t j) {
  return {real_from_bits(f[j]), real_from_bits(f[j + f.size() / 2])};
}

void store(Polynomial place, const Reals& f) {
  Fourier& fourier = space.fourier;
  for (unsigned j = 0; j < f.size() / 2; ++j)
    fourier.memory.write(fourier.base(place) + j, word_of(f, j));
}

bool holds(Polynomial place, const Reals& f) {
  for (unsigned j = 0; j < f.size() / 2; ++j) {
    const Complex word = space.fourier.memory.read(space.fourier.base(place) + j);
    if (bits_of(word.re) != f[j] || bits_of(word.im) != f[j + f.size() / 2]) return false;
  }
  return true;
}

void twiddles() {
  for (unsigned roots = 1; roots < kMaxWords; roots *= 2) {
    for (unsigned u = 0; u < roots; ++u) {
      CHECK(bits_of(kTwiddles[roots + u].re) == fpr_gm_tab[2 * (2 * roots + u)]);
      CHECK(bits_of(kTwiddles[roots + u].im) == fpr_gm_tab[2 * (2 * roots + u) + 1]);
    }
  }
}

void transforms() {
  std::mt19937_64 random(1);
  for (unsigned logn = 1; logn <= 10; ++logn) {
    Reals f = random_polynomial(logn, random), g = random_polynomial(logn, random);
    space.fourier.set_degree(logn);
    store(kF, f);
    store(kG, g);
    space.transform(kFAndG);
    Zf(FFT)(f.data(), logn);
    Zf(FFT)(g.data(), logn);
    CHECK(holds(kF, f) && holds(kG, g));
    store(kSum, g);
    space.transform_back(kOnlySum);
    Zf(iFFT)(g.data(), logn);
    CHECK(holds(kF, f) && holds(kSum, g));
  }
}

void products() {
  std::mt19937_64 random(2);
  Reals x = random_polynomial(10, random), y = random_polynomial(10, random);
  Reals w = random_polynomial(10, random);
  space.fourier.set_degree(10);
  store(kG, w);
  space.fourier.keep_basis();
  store(kF, x);
  store(kG, y);
  space.multiply(kG, kG, kBasisG);
  Zf(poly_mul_fft)(y.data(), w.data(), 10);
  CHECK(holds(kG, y));
  space.multiply_add(kSum, kF, kG, minus(adjoint(kBasisG)));
  Zf(poly_muladj_fft)(y.data(), w.data(), 10);
  Zf(poly_sub)(x.data(), y.data(), 10);
  CHECK(holds(kSum, x));
}

void rounding() {
  CHECK((floor_fixed<19, 0>(-0.0) == -1));
  CHECK(bits_of(half(-0.0)) == 0);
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
