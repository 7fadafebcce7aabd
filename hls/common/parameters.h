// The parameters of Falcon-512 (logn = 9) and Falcon-1024 (logn = 10): specification 1.2,
// table 3.3.
#ifndef FALCON_COMMON_PARAMETERS_H_
#define FALCON_COMMON_PARAMETERS_H_

#include <stdint.h>

#include "common/profile.h"

namespace falcon {

constexpr uint32_t kQ = 12289;
constexpr unsigned kMinLogn = 9;
constexpr unsigned kMaxLogn = 10;
constexpr unsigned kMaxDegree = 1U << kMaxLogn;

// Whether this build has the degree.
constexpr bool is_supported_logn(unsigned logn) {
  return (kHasDegree512 && logn == kMinLogn) || (kHasDegree1024 && logn == kMaxLogn);
}

enum class Scheme : uint8_t { kFalcon, kSolmae };

constexpr bool is_built(Scheme scheme) {
  return scheme == Scheme::kSolmae ? kHasSolmae : kHasFalcon;
}

// In a build with one scheme this is a constant, so the other's hardware drops out.
constexpr bool is_solmae(Scheme scheme) {
  return kHasSolmae && (!kHasFalcon || scheme == Scheme::kSolmae);
}

constexpr bool is_falcon(Scheme scheme) { return !is_solmae(scheme); }
constexpr Scheme built_scheme(Scheme scheme) {
  return is_solmae(scheme) ? Scheme::kSolmae : Scheme::kFalcon;
}

// n. A choice between two constants, where 1 << logn would build a shifter.
constexpr unsigned degree_of(unsigned logn) { return logn == kMaxLogn ? 1024 : 512; }

// floor(beta^2): a signature is short if its squared norm is at most this.
constexpr uint32_t squared_norm_bound(unsigned logn) {
  return logn == kMaxLogn ? 70265242 : 34034726;
}

}  // namespace falcon

#endif  // FALCON_COMMON_PARAMETERS_H_
