// The steps, operations and destinations that SOLMAE adds to the signer's.
#ifndef FALCON_SOLMAE_PASSES_H_
#define FALCON_SOLMAE_PASSES_H_

#include "sign/butterflies/pass.h"

namespace falcon {
namespace solmae {

using namespace signer;

template <typename Enum>
constexpr Enum own(unsigned number) {
  return Enum(unsigned(Enum::kOfScheme) + number);
}

// sample.h has their order.
constexpr Step kPerturbRight = own<Step>(0);
constexpr Step kPerturbLeft = own<Step>(1);
constexpr Step kInverseLayer = own<Step>(2);
constexpr Step kSampleAll = own<Step>(3);
constexpr Step kLoadSamples = own<Step>(4);
constexpr Step kSampleFftLayer = own<Step>(5);
constexpr Step kSubtractSamples = own<Step>(6);

constexpr Operation kPerturb = own<Operation>(0);      // u - y w, with the next perturbation y
constexpr Operation kLoadRounded = own<Operation>(1);  // the sampler's next integers
constexpr Operation kMargin = own<Operation>(2);       // alpha^2 q - v

constexpr Destination kToSampler = own<Destination>(0);  // as two centres
constexpr Destination kToWidth =
    own<Destination>(1);  // the factor's place, for eta sqrt(real part)
constexpr Destination kToAnnulusCheck = own<Destination>(2);  // nowhere: it must lie in the annulus

// The bits of Source::of_scheme.
constexpr unsigned kFromRounded = 1, kFromPerturbations = 2;

// Those of the lowest levels of Falcon's tree.
enum OwnPage : unsigned { kPageOfB = tree_page(1), kPageOfW1, kPageOfW2 };

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_PASSES_H_
