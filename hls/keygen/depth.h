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
  LevelSizes sizes;    // looked up once, since the table takes half a cycle

  static Depth top(Logn logn) { return {0, logn, {}, kLevels[0]}; }

  Depth deeper() const {
    return {depth + 1, logn - 1, basis + words(sizes.basis_limbs), kLevels[depth + 1]};
  }

  Depth shallower() const {
    Depth above = {depth - 1, logn + 1, basis, kLevels[depth - 1]};
    above.basis = basis - above.words(above.sizes.basis_limbs);
    return above;
  }

  Unsigned<11> n() const { return 1U << logn; }
  Unsigned<11> words(LimbCount limbs) const { return limbs << logn; }

  // f and g on the way down, and F and G on the way up.
  WorkAddress work() const { return Work::base_of_depth(depth); }
  WorkAddress work_below() const { return Work::base_of_depth(depth + 1); }
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_DEPTH_H_
