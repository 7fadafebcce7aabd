// SamplerZ and its parts against the reference.
#include <cmath>
#include <cstring>
#include <random>
#include <set>
#include <utility>

#include "check.h"

namespace {

// Each (place in the buffer where a candidate starts, its ties) that has occurred.
std::set<std::pair<unsigned, unsigned>> seen;

}  // namespace

namespace falcon {
namespace signer {
struct SamplerState;
}
}  // namespace falcon

falcon::signer::SamplerState* sampler_state;
void expose(falcon::signer::SamplerState* state) { sampler_state = state; }
void expose(void*) {}

#define FALCON_EXPOSE(state) expose(&(state))
#define FALCON_TRACE_CANDIDATE(context, start, exact, ties, accepted) \
  seen.emplace((start) % 512, ties)
#include "sign/sampler/sampler.h"

namespace {

using namespace falcon;
using namespace falcon::signer;
using Random = std::mt19937_64;

double uniform(Random& random, double low, double high) {
  return low + (high - low) * std::ldexp(double(random() >> 11), -53);
}

// Any leaf that a key may have, and the two extremes often.
double random_leaf(Random& random, unsigned logn) {
  const unsigned kind = random() % 8;
  if (kind == 0) return kLowestLeaf;
  if (kind == 1) return std::nextafter(leaf_limit(logn), 0);
  return uniform(random, kLowestLeaf, leaf_limit(logn));
}

double awkward_centre(Random& random) {
  const double whole = double(int(random() % (1 << 19)) - (1 << 18));
  const double choices[] = {0.0,
                            -0.0,
                            1e-30,
                            -1e-30,
                            -1e-17,
                            -1.0,
                            whole,
                            std::nextafter(whole, 1e9),
                            std::nextafter(whole, -1e9)};
  return choices[random() % 9];
}

// The sampler and its generator, with the test in the place of the other units.
struct Rig {
  hls::stream<SamplerNotice> notices;
  CheckedStream seeds;
  hls::stream<SampleRequest> requests;
  hls::stream<SampleReply> replies;
  hls::stream<Samples> samples;

  void run() {
    hls_thread_local hls::stream<Refill, 8> refills;
    hls_thread_local hls::stream<RandomWord, 32> words;
    hls_thread_local LaneStreams<Doubt, 1> doubts;
    hls_thread_local LaneStreams<uint64_t, 1> limits;
    hls_thread_local hls::task generator(generator_unit<0>, refills, seeds, words);
    hls_thread_local hls::task judge(judge_unit, FALCON_ALL_LANES(doubts),
                                     FALCON_ALL_LANES(limits));
    hls_thread_local hls::task sampler(sampler_unit<0>, notices, requests, words, limits[0],
                                       refills, doubts[0], replies, samples);
  }
};

// Draws `pairs` from one seed on both sides. They must agree on each sample, and on where the next
// candidate starts.
template <typename Centres>
void compare_stream(Random& random, unsigned pairs, Centres centre, unsigned first_byte = 0) {
  static Rig& rig = *new Rig;
  const unsigned logn = 9 + random() % 2;
  sampler_context reference;
  reference.sigma_min = fpr_sigma_min[logn];
  uint64_t seed[kSeedWords];
  for (uint64_t& word : seed) word = random();
  // The block counter must carry into its upper half, and wrap.
  if (random() % 2) seed[6] |= random() % 2 ? 0xFFFFFFF0 : 0xFFFFFFFFFFFFFFF0;
  std::memcpy(reference.p.state.d, seed, sizeof seed);
  Zf(prng_refill)(&reference.p);

  const LaneContext context = random() % kLaneContexts;
  for (const uint64_t word : seed) rig.seeds.write(with_parity(word));
  rig.notices.write({false, context});
  rig.run();
  Position& next_candidate = sampler_state->progress.next_candidate[context];
  next_candidate += first_byte;
  reference.p.ptr = first_byte;

  for (unsigned pair = 0; pair < pairs; ++pair) {
    Ticket ticket = {};
    ticket.context = context;
    ticket.key.is_large = logn == kMaxLogn;
    const Complex centres = {centre(random), centre(random)};
    const SampleRequest request =
        SampleRequest::of(ticket, with_parity(centres), with_parity(random_leaf(random, logn)));
    rig.requests.write(request);
    rig.run();
    const SampleReply reply = rig.replies.read();
    rig.samples.read();
    CHECK(reply.z.re ==
          Zf(sampler)(&reference, bits_of(request.centres.re), bits_of(request.leaf)));
    CHECK(reply.z.im ==
          Zf(sampler)(&reference, bits_of(request.centres.im), bits_of(request.leaf)));
    CHECK(next_candidate % 512 == (reference.p.ptr >= 503 ? 0 : reference.p.ptr));
    CHECK(!reply.faults.gave_up && !reply.faults.damaged);
  }
}

void constants() {
  for (const unsigned logn : {9, 10}) {
    CHECK(bits_of(inverse_sigma(logn)) == fpr_inv_sigma[logn]);
    CHECK(bits_of(sigma_min(logn)) == fpr_sigma_min[logn]);
    // What the exact test needs of a leaf: ccs is in [1/2, 1), and x is not negative.
    CHECK(std::nextafter(leaf_limit(logn), 0) * sigma_min(logn) < 1);
    CHECK(kLowestLeaf * sigma_min(logn) >= 0.5);
  }
  CHECK(half(kLowestLeaf * kLowestLeaf) > kBaseSamplerScale);
  CHECK(bits_of(kBaseSamplerScale) == fpr_inv_2sqrsigma0);
  CHECK(bits_of(kLn2) == fpr_log2 && bits_of(kInverseLn2) == fpr_inv_log2);
  CHECK(bits_of(kInverseSqrt2) == fpr_invsqrt2 && bits_of(kInverseSqrt8) == fpr_invsqrt8);
}

// Finds each step of the reference's BaseSampler by bisection, and looks at both sides of it.
void base_sampler_steps() {
  using Wide = unsigned __int128;
  const auto expected = [](Wide u) {
    prng source = {};
    std::memcpy(source.buf.d, &u, 9);
    return Zf(gaussian0_sampler)(&source);
  };
  for (int z0 = 18; z0 > 0; --z0) {
    Wide last = 0;
    for (Wide bit = Wide(1) << 71; bit != 0; bit /= 2) last |= expected(last | bit) >= z0 ? bit : 0;
    CHECK(base_sampler(uint8_t(last >> 64), uint64_t(last)) == z0);
    CHECK(base_sampler(uint8_t((last + 1) >> 64), uint64_t(last + 1)) == z0 - 1);
  }
}

// The low bits are where the emulated and the native reference differ.
void exponential() {
  Random random(1);
  for (int i = 0; i < 50000; ++i) {
    const double x = i == 0 ? 0 : std::ldexp(uniform(random, 0, kLn2), i % 4 ? 0 : -(i % 70));
    const double ccs = uniform(random, 0.5, 1);
    CHECK(approx_exp(x, ccs) == fpr_expm_p63(bits_of(x), bits_of(ccs)));
  }
}

// If x - s ln 2 rounded below zero, the reference's exponential would wrap, and be e times too
// small. That could only happen just under a multiple of ln 2; it must not where the estimate sees
// a probability of 1/256 or more.
void remainder_is_never_negative() {
  for (int s = 1; s <= 9; ++s) CHECK(int(std::nextafter(s * kLn2, 0) * kInverseLn2) == s - 1);
}

// For every random byte, the estimate agrees with the exact test or abstains, and it abstains for
// exactly two. Every base sample occurs equally often here, though the large ones never do in use.
void estimate_is_safe() {
  Random random(2);
  double worst = 0;
  for (int i = 0; i < 100000; ++i) {
    const unsigned logn = 9 + i % 2;
    const Candidate candidate = {true, 0, random() % 19, random() % 2 == 0, 0};
    const double leaf = random_leaf(random, logn);
    const double centre = i % 8 < 2 ? awkward_centre(random) : uniform(random, -4, 4);
    const Centre fixed = fixed_centre(centre);
    const double r = centre - fixed.whole;
    const int32_t square =
        half_square(scaled_distance(candidate.z0, candidate.is_positive, fixed.fraction, leaf));
    const int32_t offset = exponent_offset(candidate.z0, log_of_ccs(leaf, logn));
    worst = std::fmax(worst, std::fabs(estimate_error(square - offset, candidate, r, leaf, logn)));

    const unsigned top = acceptance_limit(candidate.z(), candidate.z0, r, leaf, logn) >> 56;
    unsigned abstentions = 0;
    for (unsigned byte = 0; byte < 256; ++byte) {
      const Thresholds limits = thresholds(byte, offset);
      const bool accepts = square <= limits.accept_up_to, rejects = square > limits.reject_above;
      CHECK((!accepts || byte < top) && (!rejects || byte > top));
      abstentions += !accepts && !rejects;
    }
    CHECK(abstentions == 2);
  }
  std::printf("largest error of the estimate: %g\n", worst);
  CHECK(worst < kMaxEstimateError && kMaxEstimateError < std::log(255 / 254.5));
}

void awkward_centres() {
  Random random(3);
  for (int stream = 0; stream < 20; ++stream) compare_stream(random, 1000, awkward_centre);
}

void tied_bytes() {
  static RandomRing ring;
  constexpr uint64_t kLimit = 0x8081828384858687;
  constexpr unsigned kFirst = 1021;  // The bytes run over the end of the ring.
  for (unsigned ties = 0; ties <= kMaxTies; ++ties) {
    for (const int difference : {-1, 0, 1}) {
      if (difference == 0 && ties != kMaxTies) continue;
      ring = {};
      for (unsigned i = 0; i <= ties; ++i) {
        const unsigned at = (kFirst + i) % 1024, byte = 0x80 + i + (i == ties ? difference : 0);
        ring.banks[at / 4 % 4][at / 16].value |= byte << 8 * (at % 4);
      }
      const Comparison comparison = compare_random_bytes(ring, 0, kFirst, kLimit);
      CHECK(comparison.ties == ties && comparison.is_below == (difference < 0));
    }
  }
}

// Starts streams at each of these bytes of the buffer, until the first candidate has had no tie and
// until it has had one. Left alone, a stream gets there only after five to eight ties in one
// buffer.
void start_streams_at(std::initializer_list<unsigned> first_bytes) {
  Random random(4);
  const auto centre = [](Random& source) { return uniform(source, -500, 500); };
  for (const unsigned first_byte : first_bytes) {
    seen.clear();
    for (unsigned streams = 0; !seen.count({first_byte, 0}) || !seen.count({first_byte, 1});
         ++streams) {
      CHECK(streams < 10000);
      compare_stream(random, 4, centre, first_byte);
    }
  }
}

// The reference drops the rest of a buffer when a 64-bit read would start at 503 or later. Without
// a tie, these candidates end before bytes 501, 502, 503, 510 and 511.
void refill_on_a_word_read() { start_streams_at({490, 491, 492, 499, 500}); }

// It also refills once a byte read has taken byte 511, which may be in mid-candidate.
void refill_on_a_byte_read() { start_streams_at({500, 501, 502}); }

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(argc, argv,
                        {{"constants", constants},
                         {"base_sampler_steps", base_sampler_steps},
                         {"exponential", exponential},
                         {"remainder_is_never_negative", remainder_is_never_negative},
                         {"estimate_is_safe", estimate_is_safe},
                         {"awkward_centres", awkward_centres},
                         {"tied_bytes", tied_bytes},
                         {"refill_on_a_word_read", refill_on_a_word_read},
                         {"refill_on_a_byte_read", refill_on_a_byte_read}});
}
