// SOLMAE's Sample, as passes of the signer. It stands where Falcon has ffSampling:
//
//     t1 = f c / q - w2 y2               z2 = Z(iFFT(t1))
//     t0 = B c - w1 y1 - L FFT(z2)       z1 = Z(iFFT(t0))
//
// The walk is Falcon's as far as f c / q. The samples z2 and z1 then take the places of Falcon's z1
// and z0, so the finisher finds the lattice point in the same way.
#ifndef FALCON_SOLMAE_SAMPLE_H_
#define FALCON_SOLMAE_SAMPLE_H_

#include "solmae/passes.h"

namespace falcon {
namespace solmae {

// A pair's random bytes start where those of the pair before it ended, so one polynomial cannot
// keep the sampler busy. Each lane therefore has two queues to it, one for t0 and one for t1.
constexpr unsigned kSides = 2;

// A queue holds the centres of this many polynomials. The walker lets no more begin, so that the
// butterflies never wait for the sampler, which may be waiting for them.
constexpr unsigned kPolynomialsAtSampler = 2;

// Undoes fft_layer(). A whole inverse FFT takes the levels from 2 up to logn.
inline Pass inverse_fft_layer(Key key, Address polynomial, Level level) {
  Pass pass = fft_layer(key, polynomial, level);
  pass.operation = Operation::kSplit;
  pass.factor = pass.factor.adjoint();
  return pass;
}

// t -= w y, with the next n/2 perturbations as y.
inline Pass perturb(Key key, Address t, unsigned page_of_width) {
  Pass pass = pointwise(kPerturb, key.words(), t, t, t, key_page(page_of_width));
  pass.source.of_scheme = kFromPerturbations;
  return pass;
}

inline bool is_own_step(Ticket ticket) {
  return !ticket.key.is_falcon() && ticket.step >= Step::kLeftTarget;
}

// The pass that a ticket calls for, if is_own_step(). The top bit of its leaf is set until t1 is
// done.
inline Pass own_pass(Ticket ticket) {
  const Key key = ticket.key;
  const unsigned level = ticket.level, words = key.words();
  const Address t0 = node_of(ticket, key.logn()), t1 = t0 | 1;
  const bool is_right = is_in_z1(ticket);
  const Address t = t0 | is_right;

  Pass pass = {};
  Step next = Step::kNone;
  unsigned next_level = 2;
  switch (ticket.step) {
    case Step::kLeftTarget:
      pass = multiply(words, t0, t0, key_page(kPageOfB));
      next = kPerturbRight;
      break;

    // The perturbation unit sends a ticket for each of these two, so that none comes between them.
    case kPerturbRight:
      pass = perturb(key, t1, kPageOfW2);
      break;
    case kPerturbLeft:
      pass = perturb(key, t0, kPageOfW1);
      next = kInverseLayer;
      break;

    case kInverseLayer:
      pass = inverse_fft_layer(key, t, level);
      next = level == key.logn() ? kSampleAll : kInverseLayer;
      next_level = level + 1;
      break;
    case kSampleAll:
      pass = pointwise(Operation::kCopy, words, t, t, t, {});
      pass.destination = kToSampler;
      next = is_right ? kLoadSamples : Step::kNone;
      break;

    case kLoadSamples:
      pass = pointwise(kLoadRounded, words, t1, t1, t1, {});
      pass.source.of_scheme = kFromRounded;
      next = kSampleFftLayer;
      next_level = key.logn();
      break;
    case kSampleFftLayer:
      pass = fft_layer(key, t1, level);
      next = level == 2 ? kSubtractSamples : kSampleFftLayer;
      next_level = level - 1;
      break;
    case kSubtractSamples:
      pass = multiply_add(words, t0, t0, t1, -key_page(tree_page(key.logn())).adjoint());
      next = kInverseLayer;
      ticket.leaf = 0;
      break;
    default:
      break;
  }
  return followed_by(pass, ticket, next, next_level);
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_SAMPLE_H_
