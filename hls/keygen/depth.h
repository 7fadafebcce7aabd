// One depth of the tower of field norms: its degree, its integers' sizes and where they are kept.
#ifndef FALCON_KEYGEN_DEPTH_H_
#define FALCON_KEYGEN_DEPTH_H_

#include "keygen/integers.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

using Logn = Unsigned<4>;       // 0..10
using LimbCount = Unsigned<9>;  // at most 309

struct Depth {
  Unsigned<4> depth;
  Logn logn;           // of the polynomials there
  TowerAddress basis;  // f and g

  static Depth top(Logn logn) { return {0, logn, {}}; }

  Depth deeper() const { return {depth + 1, logn - 1, basis + words(level().basis_limbs)}; }

  Depth shallower() const {
    Depth above = {depth - 1, logn + 1, basis};
    above.basis = basis - above.words(above.level().basis_limbs);
    return above;
  }

  LevelSizes level() const { return kLevels[depth]; }
  Unsigned<11> n() const { return 1U << logn; }
  Unsigned<11> words(LimbCount limbs) const { return limbs << logn; }

  // f and g on the way down, and F and G on the way up.
  WorkAddress work() const { return Work::base_of_depth(depth); }
  WorkAddress work_below() const { return Work::base_of_depth(depth + 1); }
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_DEPTH_H_
