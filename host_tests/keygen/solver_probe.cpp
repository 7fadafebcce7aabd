// The core's NTRU solver on its own, so that test_keygen.py can give it any f and g.
#include "keygen/ntru_solve.h"

extern "C" int core_solve(unsigned logn, const int8_t* f, const int8_t* g, int8_t* big_f,
                          int8_t* big_g) {
  using namespace falcon::keygen;
  static SolverSpace space;
  Work& work = space.integers.work;
  const unsigned n = 1u << logn;
  for (unsigned i = 0; i < n; ++i) {
    work.write(kSideOfF, {i}, Limb::wrap(f[i]));
    work.write(kSideOfG, {i}, Limb::wrap(g[i]));
  }
  space.integers.keep_in_tower({}, {}, n);
  const bool solved = ntru_solve(space, logn);
  for (unsigned i = 0; i < n; ++i) {
    big_f[i] = int8_t(work.read(kSideOfF, {i}));
    big_g[i] = int8_t(work.read(kSideOfG, {i}));
  }
  return solved;
}
