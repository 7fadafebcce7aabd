// ffSampling (specification 1.2, algorithm 11), as a walk over the tree from right to left.
//
// The walk is at one node of each degree at a time. The node of degree m keeps t0 and then t1 in
// the m words of working memory from address m, and leaves z0 and z1 in their place.
#ifndef FALCON_SIGN_FF_SAMPLING_H_
#define FALCON_SIGN_FF_SAMPLING_H_

#include <stdint.h>

#include "common/fft.h"
#include "sign/constants.h"
#include "sign/memories.h"
#include "sign/sampler.h"

namespace falcon {
namespace signer {

inline unsigned address_of_t0(unsigned logn) { return 2 * words_of(logn); }
inline unsigned address_of_t1(unsigned logn) { return 3 * words_of(logn); }

// t0' = t0 + (t1 - z1) L10.
inline Complex adjusted_target(Complex t0, Complex t1, Complex z1, Complex l10) {
  return (t1 - z1) * l10 + t0;
}

// mergefft(ffSampling(splitfft(t))) for a polynomial t of degree 4, on node number `node` of degree
// 2. The reference writes this split and merge out with fewer products, which round differently
// from the general ones.
static ComplexPair sample_degree_4(ComplexPair t, unsigned node, unsigned logn) {
  const Complex leaves = read_key(kLeaves + node);
  const Complex t0 = half(t.first + t.second), gap = t.first - t.second;
  const Complex t1 = Complex{gap.re + gap.im, gap.im - gap.re} * kInverseSqrt8;

  Complex centres = t1, turned_z1 = {0, 0};
  Real leaf = leaves.im;
right_then_left_leaf:
  for (bool right = true;; right = false) {
#pragma HLS PIPELINE off
    const Complex z = sample_pair(centres, leaf, logn);
    if (!right) return {z + turned_z1, z - turned_z1};
    centres = adjusted_target(t0, centres, z, read_key(tree_page(1) + node));
    turned_z1 = Complex{z.re - z.im, z.re + z.im} * kInverseSqrt2;
    leaf = leaves.re;
  }
}

// Node number `node` of degree 4, in registers.
static void sample_small_node(unsigned node, unsigned logn) {
  const unsigned t0_at = address_of_t0(2), t1_at = address_of_t1(2);
  ComplexPair t = read_pair(work, t1_at, t1_at + 1);
right_then_left_child:
  for (bool right = true;; right = false) {
#pragma HLS PIPELINE off
    const ComplexPair z = sample_degree_4(t, 2 * node + right, logn);
    const unsigned z_at = right ? t1_at : t0_at;
    write_pair(work, z_at, z_at + 1, z);
    if (!right) return;
    const ComplexPair t0 = read_pair(work, t0_at, t0_at + 1);
    const ComplexPair l10 = {read_key(tree_page(2) + 2 * node),
                             read_key(tree_page(2) + 2 * node + 1)};
    t = {adjusted_target(t0.first, t.first, z.first, l10.first),
         adjusted_target(t0.second, t.second, z.second, l10.second)};
  }
}

// Crosses from a node's right child to its left one: z1 = mergefft(the right child's z), then
// splitfft(t0 + (t1 - z1) L10) as the left child's t. One loop does all three, so that the pipeline
// fills once. `l10` is the key index of the node's L10.
//
// It takes each pair of t1 and z1 in the order of their banks, which saves three crossbars:
// swapping a butterfly's pair is exactly the same as negating its root.
static void cross_to_left_child(unsigned logn, unsigned l10) {
  const unsigned pairs = words_of(logn) / 2;
  unsigned u = 0;
cross_to_left_child:
  do {
#pragma HLS PIPELINE II = 4
#pragma HLS DEPENDENCE variable = work inter false
    const unsigned child_t0 = 2 * pairs | u, child_t1 = 3 * pairs | u;
    const unsigned t0_row = 2 * pairs | u, t1_row = 3 * pairs | u;
    const bool swapped = bank_of(2 * t1_row);
    const Complex root = select(swapped, negate(twiddle(pairs | u)), twiddle(pairs | u));

    const ComplexPair z1 = merge_butterfly(read_pair(work, child_t0, child_t1), root);
    // The addresses of t0 and t1 differ in one bit, so t0's pair lies the other way round.
    const ComplexPair t0 = {adjusted_target(work[1][t0_row], work[0][t1_row], z1.first,
                                            read_key(l10 | 2 * u | swapped)),
                            adjusted_target(work[0][t0_row], work[1][t1_row], z1.second,
                                            read_key(l10 | 2 * u | !swapped))};
    work[0][t1_row] = z1.first;
    work[1][t1_row] = z1.second;
    write_pair(work, child_t0, child_t1, split_butterfly(t0, root));
    u = (u + 1) & 0x1FF;
  } while (u != pairs);
}

// From t0 and t1 at the root to z0 and z1 in their place, for logn in 3..10. It stops early if the
// key is damaged or the sampler gives up.
static void ff_sampling(unsigned logn) {
  uint8_t level = logn;  // the current node's degree is 2^level
  // The next node of degree 4. From the highest bit down, its number is the path to it: 1 for
  // right.
  uint8_t small_node = words_of(logn) / 2 - 1;
small_nodes:
  for (;; --small_node) {
#pragma HLS PIPELINE off
  descend:
    for (; level != 2; level = (level - 1) & 15) {
#pragma HLS PIPELINE off
      split_fft(work, address_of_t0(level - 1), address_of_t1(level), level);
    }
    sample_small_node(small_node, logn);

    // Each parent that is reached from its left child is finished.
    unsigned path = small_node | words_of(logn) / 2;
  ascend:
    for (level = 3; (path & 1) == 0; path /= 2, level = (level + 1) & 15) {
#pragma HLS PIPELINE off
      merge_fft(work, factors, address_of_t0(level), address_of_t0(level - 1), level);
    }
    if (small_node == 0 || key_damaged || sampler_gave_up) return;
    cross_to_left_child(level, tree_page(level) | (2 * small_node & -words_of(level)));
    level = (level - 1) & 15;
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_FF_SAMPLING_H_
