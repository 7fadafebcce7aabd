// The key generator's constants, from scripts/generators/generate_keygen_tables.py.
#ifndef FALCON_KEYGEN_TABLES_H_
#define FALCON_KEYGEN_TABLES_H_

#include <stdint.h>

namespace falcon {
namespace keygen {

// (1.17)^2 q: the bound on the squared norms of both (g, -f) and its Gram-Schmidt partner.
constexpr double kMaxSquaredNorm = 16822.4121;

// Integer sizes at one depth of the tower of field norms, where the degree is n / 2^depth.
struct LevelSizes {
  uint16_t basis_limbs;   // of f and g, and of F and G once they are reduced
  uint16_t lifted_limbs;  // of F and G before that
  uint16_t min_bits;      // Babai's schedule assumes that f and g have this many bits
  uint16_t max_bits;      // ... and at most this many
  // The reference computes modulo a product of primes, and loses a candidate whose integers wrap
  // around it. That happens when a top limb reaches these.
  uint32_t basis_limit;
  uint32_t lifted_limit;
};

#include "keygen_tables.h"

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_TABLES_H_
