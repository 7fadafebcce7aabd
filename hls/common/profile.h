// The build's choices. Each macro is set by the make variable of the same name without FALCON_
// (hls/profile.mk); the defaults here are those of plain `make` and of the model.
#ifndef FALCON_COMMON_PROFILE_H_
#define FALCON_COMMON_PROFILE_H_

#ifndef FALCON_SCHEMES
#define FALCON_SCHEMES 3  // bit 0: Falcon; bit 1: SOLMAE
#endif
#ifndef FALCON_DEGREES
#define FALCON_DEGREES 3  // bit 0: 512; bit 1: 1024
#endif
#ifndef FALCON_SIGN_LANES
#define FALCON_SIGN_LANES 1
#endif
#ifndef FALCON_SIGN_CONTEXTS
#define FALCON_SIGN_CONTEXTS 4
#endif
#ifndef FALCON_KEY_SLOTS
#define FALCON_KEY_SLOTS 2
#endif
#ifndef FALCON_VERIFY_LANES
#define FALCON_VERIFY_LANES 8
#endif
#ifndef FALCON_ULTRARAM
#define FALCON_ULTRARAM 0  // an UltraRam
#endif
#ifndef FALCON_ADD_LATENCY
#define FALCON_ADD_LATENCY 3
#endif
#ifndef FALCON_MULTIPLY_LATENCY
#define FALCON_MULTIPLY_LATENCY 3
#endif
#ifndef FALCON_DIVIDE_LATENCY
#define FALCON_DIVIDE_LATENCY 17
#endif
#ifndef FALCON_MEMORY_LATENCY
#define FALCON_MEMORY_LATENCY 1
#endif
#ifndef FALCON_STEERING_LATENCY
#define FALCON_STEERING_LATENCY 2
#endif

namespace falcon {

constexpr bool kHasFalcon = (FALCON_SCHEMES & 1) != 0;
constexpr bool kHasSolmae = (FALCON_SCHEMES & 2) != 0;
constexpr bool kAttemptsOftenFail = kHasSolmae;  // to sign: 1 in 67 at degree 512
constexpr bool kHasDegree512 = (FALCON_DEGREES & 1) != 0;
constexpr bool kHasDegree1024 = (FALCON_DEGREES & 2) != 0;

// A signer's floating-point datapaths, the signatures that it has in flight, and its expanded keys.
constexpr unsigned kSignLanes = FALCON_SIGN_LANES;
constexpr unsigned kSignContexts = FALCON_SIGN_CONTEXTS;
constexpr unsigned kKeySlots = FALCON_KEY_SLOTS;

// A verifier's butterflies modulo q in each cycle.
constexpr unsigned kVerifyLanes = FALCON_VERIFY_LANES;

// Which of a signer's large memories are UltraRAM. The others are block RAM.
enum class UltraRam { kNone, kAll, kHalf };
constexpr UltraRam kUltraRam = UltraRam(FALCON_ULTRARAM);
constexpr unsigned kGroupsInUltraRam = kUltraRam == UltraRam::kAll    ? 2
                                       : kUltraRam == UltraRam::kHalf ? 1
                                                                      : 0;

// The cycles that the compiler is given for each step of a pipeline. The loops space their accesses
// by these, so a slower step costs a loop its II and never its result.
constexpr unsigned kAddLatency = FALCON_ADD_LATENCY;  // of doubles, like the next two
constexpr unsigned kMultiplyLatency = FALCON_MULTIPLY_LATENCY;
constexpr unsigned kDivideLatency = FALCON_DIVIDE_LATENCY;  // and a square root
constexpr unsigned kMemoryLatency = FALCON_MEMORY_LATENCY;  // a read of a lane's workspace or keys
// To choose a pipeline's operands, and to store its results.
constexpr unsigned kSteeringLatency = FALCON_STEERING_LATENCY;

constexpr bool is_power_of_two_up_to(unsigned limit, unsigned value) {
  return value != 0 && value <= limit && (value & (value - 1)) == 0;
}

static_assert(kHasFalcon || kHasSolmae, "SCHEMES names no scheme");
static_assert(kHasDegree512 || kHasDegree1024, "DEGREES names no degree");
static_assert(kSignLanes != 0 && kSignLanes != 5 && kSignLanes <= 6,
              "SIGN_LANES must be 1, 2, 3, 4 or 6");
static_assert(kSignContexts % kSignLanes == 0 &&
                  is_power_of_two_up_to(8, kSignContexts / kSignLanes),
              "SIGN_CONTEXTS must be 1, 2, 4 or 8 times SIGN_LANES");
static_assert(is_power_of_two_up_to(4, kKeySlots), "KEY_SLOTS must be 1, 2 or 4");
static_assert(is_power_of_two_up_to(16, kVerifyLanes), "VERIFY_LANES must be 1, 2, 4, 8 or 16");

}  // namespace falcon

#endif  // FALCON_COMMON_PROFILE_H_
