// From f, g, F and G to the expanded key: the basis in the FFT domain and the Falcon tree
// (specification 1.2, algorithm 4, lines 3 to 7). Every key of a degree takes the same passes. A
// bad one takes them on meaningless numbers.
#ifndef FALCON_SIGN_WALKER_EXPAND_KEY_H_
#define FALCON_SIGN_WALKER_EXPAND_KEY_H_

#include "sign/butterflies/pass.h"

namespace falcon {
namespace signer {

// A call goes through registers, which keeps the many sources of passes off the way to the stream.
// They are too many to choose among in one cycle, so each purpose has a function of its own.
enum Purpose { kForChore, kForBasis, kForGram, kForTree };
template <Purpose>
void send_pass(hls::stream<Pass>& passes, Pass pass) {
#pragma HLS INLINE off
  passes.write(pass);
}

// The passes of key expansion, which has the workspace of the first four contexts to itself.
template <typename Steps>
class KeyExpansion {
 public:
  explicit KeyExpansion(Key key) : key_(key) {}

  // Takes f, F, g and G from the clerk, in the order of their pages.
  void run(hls::stream<Pass>& passes) const {
  transform_basis:
    for (Unsigned<3> page = 0; page <= kPageOfBigG; ++page) {
#pragma HLS PIPELINE off
      transform(passes, page);
    }

    // Is fG - gF = q? The test is exact. The difference has integer coefficients, and the mean of
    // its transform's squared magnitudes is their sum of squares. If each part of each word rounds
    // to zero, that is below 1, so it is 0.
    const Address g00 = node(0), g01 = node(0) | 1, g11 = node(1) | 1, scratch = node(1);
    sum_of_products(passes, scratch, kPageOfSmallF, key_page(kPageOfBigG), kPageOfSmallG,
                    -key_page(kPageOfBigF), Destination::kNtruCheck);

    // The Gram matrix B B*.
    gram_entry(passes, g00, kPageOfSmallF, kPageOfSmallF, kPageOfSmallG, kPageOfSmallG);
    gram_entry(passes, g01, kPageOfSmallG, kPageOfBigG, kPageOfSmallF, kPageOfBigF);
    gram_entry(passes, g11, kPageOfBigF, kPageOfBigF, kPageOfBigG, kPageOfBigG);

    ff_ldl(passes, g11);
  }

 private:
  // The basis lies on one side, and the Gram matrices on the other.
  static Address basis(unsigned page) {
    return {0, false, page / 2 * kMaxDegree + page % 2, false};
  }
  static Address node(bool second) { return {0, true, second * kMaxDegree, false}; }

  template <Purpose kPurpose>
  void issue(hls::stream<Pass>& passes, Pass pass,
             Destination destination = Destination::kWorkspace) const {
    pass.destination = destination;
    pass.next.key = key_;
    send_pass<kPurpose>(passes, pass);
  }

  // The clerk's next polynomial, in the FFT domain, both in the workspace and in its page.
  void transform(hls::stream<Pass>& passes, unsigned page) const {
    const Address place = basis(page);
    issue<kForBasis>(passes, load_integers(key_.words(), place));
  fft_layers:
    for (Level level = key_.logn(); level != 1; --level) {
#pragma HLS PIPELINE off
      issue<kForBasis>(passes, fft_layer(key_, place, level));
    }
    issue<kForBasis>(passes,
                     pointwise(Operation::kCopy, key_.words(), place, place, place, key_page(page)),
                     Destination::kKey);
  }

  // out = a v + b w, where a and b name polynomials of the basis.
  void sum_of_products(hls::stream<Pass>& passes, Address out, unsigned a, Factor v, unsigned b,
                       Factor w, Destination destination = Destination::kWorkspace) const {
    issue<kForGram>(passes, multiply(key_.words(), out, basis(a), v));
    issue<kForGram>(passes, multiply_add(key_.words(), out, out, basis(b), w), destination);
  }

  // out = a v* + b w*.
  void gram_entry(hls::stream<Pass>& passes, Address out, unsigned a, unsigned v, unsigned b,
                  unsigned w) const {
    sum_of_products(passes, out, a, key_page(v).adjoint(), b, key_page(w).adjoint());
  }

  // LDL* (algorithm 8) of every node of a level. D00 is g00, and D11 takes the place of g01. The
  // level's page gets g01 / g00 = g01 (g00* / |g00|^2), in three steps, as the reference rounds it.
  void ldl(hls::stream<Pass>& passes, Level level, Address nodes, Address g11) const {
    const Address g00 = nodes, g01 = nodes | 1;
    const Factor page = key_page(tree_page(level));
    const unsigned words = key_.words();
    issue<kForTree>(passes,
                    pointwise(Operation::kSquaredMagnitude, words, g00, g00, g00, -page.adjoint()),
                    Destination::kKeyReciprocal);
    issue<kForTree>(passes, conjugating_v(multiply(words, g00, g00, page)), Destination::kKey);
    issue<kForTree>(passes, multiply(words, g01, g01, page), Destination::kKey);
    issue<kForTree>(passes, conjugating_v(multiply_add(words, g01, g11, g01, -page)));
  }

  static Pass conjugating_v(Pass pass) {
    pass.conjugates_v = true;
    return pass;
  }

  // ffLDL* (algorithm 9), a whole level of the tree at a time. A level's nodes lie one after
  // another. Splitting a node's D00 and D11 gives the top rows of its two children, whose g11
  // equals g00.
  void ff_ldl(hls::stream<Pass>& passes, Address g11) const {
    Address nodes = node(0);
  tree_levels:
    for (Level level = key_.logn();; --level) {
#pragma HLS PIPELINE off
      ldl(passes, level, nodes, g11);
      if (level == 1 || !key_.is_falcon()) break;

      const Address children = node(nodes.offset == 0);
      const Below<kMaxDegree> child_words = (1u << level) / 2;
    left_then_right_children:
      for (Unsigned<2> half = 0; half != 2; ++half) {
#pragma HLS PIPELINE off
        const Address first_child = children | (half != 0 ? +child_words : 0);
        issue<kForTree>(
            passes,
            make_pass(Operation::kSplit, key_.words() / 2, neighbours_in(nodes | half % 2),
                      {first_child, first_child | 1, 1 | child_words}, roots_of(level).adjoint()));
      }
      nodes = g11 = children;
    }
    if (!key_.is_falcon()) return finish_without_tree(passes);
    const PairWalk every_word = {nodes, nodes, 0};
    issue<kForTree>(passes, make_pass(Operation::kCopy, key_.degree(), every_word, every_word, {}),
                    Destination::kLeaves);
  }

  // Another scheme goes on from the LDL* of the tree's root (scheme.h).
  void finish_without_tree(hls::stream<Pass>& passes) const {
  scheme_passes:
    for (Unsigned<4> step = 0; step != Steps::kExpansionPasses; ++step) {
#pragma HLS PIPELINE off
      const Pass pass = Steps::expansion_pass(key_, step, node(0), basis(kPageOfSmallG), node(1));
      issue<kForTree>(passes, pass, pass.destination);
    }
  }

  Key key_;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_EXPAND_KEY_H_
