// What SOLMAE keeps of a key in place of Falcon's tree, as passes of the signer.
//
// Falcon's expansion runs as far as the LDL* of the tree's root. That leaves L, and the squared
// Gram-Schmidt norms D1 = D and D2 = q^2 / D. The rest is, at each root:
//
//     B = g* / D          wi = eta sqrt((alpha^2 q - Di) / Di)
#ifndef FALCON_SOLMAE_EXPAND_KEY_H_
#define FALCON_SOLMAE_EXPAND_KEY_H_

#include "solmae/passes.h"

namespace falcon {
namespace solmae {

constexpr unsigned kExpansionPasses = 9;

// Pass number `step`. `norms` holds D1 and D2, side by side.
inline Pass expansion_pass(Key key, Unsigned<4> step, Address norms, Address g, Address scratch) {
  enum Task : uint8_t { kCheck, kInvert, kDivideG, kFindMargin, kKeepWidth };
  struct Plan {
    Task task;
    OwnPage page;
  };
  static const Plan kPlans[kExpansionPasses] = {
      {kCheck, kPageOfB},   {kInvert, kPageOfB},      {kDivideG, kPageOfB},
      {kInvert, kPageOfW1}, {kFindMargin, kPageOfW1}, {kKeepWidth, kPageOfW1},
      {kInvert, kPageOfW2}, {kFindMargin, kPageOfW2}, {kKeepWidth, kPageOfW2}};
  const Task task = kPlans[step].task;
  const Factor page = key_page(kPlans[step].page);
  const Address norm = norms | (kPlans[step].page == kPageOfW2);
  const unsigned words = key.words();

  Pass pass = pointwise(Operation::kCopy, words, scratch, norm, norm, page);
  switch (task) {
    case kCheck:
      pass.destination = kToAnnulusCheck;
      break;
    case kInvert:
      pass.destination = Destination::kKeyReciprocal;
      break;
    case kDivideG:
      pass = multiply(words, scratch, g, page);
      pass.conjugates_v = true;
      pass.destination = Destination::kKey;
      break;
    case kFindMargin:
      pass.operation = kMargin;
      break;
    case kKeepWidth:
      pass = multiply(words, scratch, scratch, page);
      pass.destination = kToWidth;
      break;
  }
  return pass;
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_EXPAND_KEY_H_
