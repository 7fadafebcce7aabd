// A pass: one operation of the butterfly unit, over a polynomial. This file builds one for each
// polynomial operation of the specification.
//
// Polynomials lie in the workspace in twos, interleaved: word j of the one at address p is at
// p + 2j. The two are the halves of a node: t0 and t1, z0 and z1, or a row of a Gram matrix.
#ifndef FALCON_SIGN_BUTTERFLIES_PASS_H_
#define FALCON_SIGN_BUTTERFLIES_PASS_H_

#include "sign/butterflies/expanded_keys.h"
#include "sign/butterflies/workspace.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// What becomes of the words u and v that a pass reads, and of its factor w. The last value is the
// result; a value before it is written too.
enum class Operation : uint8_t {
  kMerge,             // u + v w,      u - v w
  kSplit,             // (u + v) / 2,  (u - v) w / 2
  kAdjust,            // z,            u - (v - z) w, with z from the workspace
  kMergeLeaves,       // kMerge at degree 4, with the sampler's integers as u
  kSplitToLeaf,       // kSplit at degree 4
  kAdjustToLeaf,      // kAdjust at degree 2, with the sampler's integers as z
  kMergeIntegers,     // kMerge, with the clerk's next integers as u and v
  kLoad,              //               the clerk's next integers, as u
  kCopy,              //               u
  kProduct,           //               -v w
  kProductOverQ,      //               v w / q
  kSubtractProduct,   //               u - v w
  kSquaredMagnitude,  //               v v*
  kClear,             // 0,            0, on both sides of the workspace
  kPause,             // no pass: the lane's part of a chore is done
  kOfScheme,          // and those after it (scheme.h)
};

enum class Destination : uint8_t {
  kWorkspace,
  kKey,            // the factor's own place
  kKeyReciprocal,  // the same, for 1 / the result's real part
  kLeaves,         // for sqrt(the result's real part) / sigma
  kNtruCheck,      // nowhere: the result must be q
  kErased,         // the factor's place and the leaf in its row, which become zero
  kEndOfChore,     // nowhere: it follows the last word to every group
  kOfScheme,       // and those after it
};

// The two addresses of each butterfly: these, OR an offset that counts up from 0.
struct PairWalk {
  Address first;
  Address second;
  Offset gap;  // the bits that the offset skips

  Offset after(Offset offset) const { return Offset::wrap(((offset | gap) + 1) & ~gap); }
};

// Butterfly i takes word number base | (i >> shift & mask) of a key's page, or of the twiddles.
struct Factor {
  bool is_in_key;
  Page page;
  WordIndex base;
  WordIndex mask;
  Unsigned<4> shift;
  bool is_negated;
  bool is_conjugated;

  unsigned index(unsigned i) const { return base | (i >> shift & mask); }
  Factor operator-() const {
    return {is_in_key, page, base, mask, shift, !is_negated, is_conjugated};
  }
  Factor adjoint() const {
    return {is_in_key, page, base, mask, shift, is_negated, !is_conjugated};
  }
};

// The stream, if any, that gives each butterfly a word. It follows from the operation, but whether
// the lane moves hangs on it, so it is decoded beforehand.
struct Source {
  bool is_clerk;
  Unsigned<2> of_scheme;  // a bit for each of its streams
};

struct Pass {
  Operation operation;
  Source source;
  bool has_leaf;  // its result is a leaf's centres
  Destination destination;
  Below<kMaxDegree> last;  // the number of butterflies, less one
  PairWalk from;           // u and v
  PairWalk to;             // the result goes to `second`
  Factor factor;
  bool conjugates_v;
  Address z_from;  // kAdjust: butterfly i takes z from here, OR i
  IntegerPair z;   // kMergeLeaves and kAdjustToLeaf
  Ticket next;     // goes back to the walker, through the sampler if the result is a leaf's centres
};

// ---- Factors

inline Factor key_page(unsigned page, unsigned first_word = 0) {
  return {true, page, first_word, kMaxWords - 1, 0, false, false};
}

// The roots by which mergefft of degree 2^level turns its pairs, again and again.
inline Factor roots_of(Level level) {
  const WordIndex pairs = (1u << level) / 4;
  return {false, 0, pairs, pairs - 1, 0, false, false};
}

// ---- Passes

inline Pass make_pass(Operation operation, unsigned count, PairWalk from, PairWalk to,
                      Factor factor) {
  Pass pass = {};
  pass.operation = operation;
  pass.source = {operation == Operation::kLoad, 0};
  pass.has_leaf = operation == Operation::kSplitToLeaf || operation == Operation::kAdjustToLeaf;
  pass.last = count - 1;
  pass.from = from;
  pass.to = to;
  pass.factor = factor;
  return pass;
}

inline Pass followed_by(Pass pass, Ticket ticket, Step step, Level level) {
  ticket.step = step;
  ticket.level = level;
  pass.next = ticket;
  return pass;
}

// Word j of two polynomials, for each j.
inline PairWalk side_by_side(Address first, Address second) { return {first, second, 1}; }
inline PairWalk halves_of(Address node) { return side_by_side(node, node | 1); }

// Words 2j and 2j + 1 of one polynomial, for each j.
inline PairWalk neighbours_in(Address polynomial) { return {polynomial, polynomial | 2, 3}; }

inline Pass pointwise(Operation operation, unsigned words, Address out, Address u, Address v,
                      Factor factor) {
  return make_pass(operation, words, side_by_side(u, v), side_by_side(out, out), factor);
}

inline Pass load_integers(unsigned words, Address out) {
  return pointwise(Operation::kLoad, words, out, out, out, {});
}

// out = v w.
inline Pass multiply(unsigned words, Address out, Address v, Factor w) {
  return pointwise(Operation::kProduct, words, out, v, v, -w);
}

// out = u + v w. The words of u and v must lie in different banks.
inline Pass multiply_add(unsigned words, Address out, Address u, Address v, Factor w) {
  return pointwise(Operation::kSubtractProduct, words, out, u, v, -w);
}

// out = v w / q.
inline Pass multiply_over_q(unsigned words, Address out, Address v, Factor w) {
  return pointwise(Operation::kProductOverQ, words, out, v, v, w);
}

// Overwrites a part of the workspace. A loop of its own would cost each bank a LUT a bit.
constexpr unsigned kWorkspaceParts = Workspace::kRows / kMaxWords;
inline Pass clear_workspace(Below<kWorkspaceParts> part) {
  const PairWalk words = halves_of({part / 2, false, part % 2 * kMaxDegree, false});
  return make_pass(Operation::kClear, kMaxWords, words, words, {});
}

// One layer of an FFT in place. A whole one takes the levels from logn down to 2.
inline Pass fft_layer(Key key, Address polynomial, Level level) {
  const Below<kMaxDegree> apart = (1u << level) / 2;  // in the workspace, where words interleave
  const PairWalk pairs = {polynomial, polynomial | apart, 1 | apart};
  const Factor roots = {false, 0, key.degree() >> level, kMaxWords - 1, level - 2, false, false};
  return make_pass(Operation::kMerge, key.words() / 2, pairs, pairs, roots);
}

// The first layer, of a polynomial that comes from the clerk.
inline Pass first_fft_layer(Key key, Address out) {
  Pass pass = fft_layer(key, out, key.logn());
  pass.operation = Operation::kMergeIntegers;
  pass.source.is_clerk = true;
  return pass;
}

// splitfft (specification 1.2, algorithm 1) of a polynomial of degree 2^level, into a node.
inline Pass split_fft(Address node, Address polynomial, Level level) {
  return make_pass(level == 2 ? Operation::kSplitToLeaf : Operation::kSplit, (1u << level) / 4,
                   neighbours_in(polynomial), halves_of(node), roots_of(level).adjoint());
}

// mergefft (algorithm 2) of a node, into a polynomial of degree 2^level. See adjust_target() for
// where z1 is at degree 4.
inline Pass merge_fft(PairWalk to, Address node, Level level) {
  return make_pass(level == 2 ? Operation::kMergeLeaves : Operation::kMerge, (1u << level) / 4,
                   level == 2 ? side_by_side(node, node) : halves_of(node), to, roots_of(level));
}

// t0 += (t1 - z1) L10 and then t1 = z1, in a node of degree 2^level. The words of z1 lie in a row.
// At degree 2 they change places, so that a leaf's centres always go to an even bank.
inline Pass adjust_target(Address node, Level level, Address z1, Factor l10) {
  Pass pass =
      make_pass(level == 1 ? Operation::kAdjustToLeaf : Operation::kAdjust, (1u << level) / 2,
                halves_of(node), level == 1 ? halves_of(node) : side_by_side(node | 1, node), -l10);
  pass.z_from = z1;
  return pass;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_PASS_H_
