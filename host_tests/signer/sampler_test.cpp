// SamplerZ and its parts against the reference.
#include <cmath>
#include <cstring>
#include <random>
#include <set>
#include <vector>

#include "check.h"

namespace {

struct Traced {
  unsigned start;  // in its buffer
  bool is_exact;
  unsigned ties;
  bool is_accepted;
};
std::vector<Traced> verdicts;

}  // namespace

namespace falcon {
namespace signer {
struct ContextRecords;
}
}  // namespace falcon

falcon::signer::ContextRecords* records;
void expose(falcon::signer::ContextRecords* state) { records = state; }
void expose(void*) {}

#define FALCON_EXPOSE(state) expose(&(state))
#define FALCON_TRACE_CANDIDATE(context, start, exact, ties, accepted) \
  verdicts.push_back({unsigned(start) % 512, exact, unsigned(ties), accepted})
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

// Between a stream of the test's and one of a lane's.
template <typename Word>
void carry(hls::stream<Word>& from, hls::stream<Word>& to) {
  to.write(from.read());
}

// The sampler and its generator, with the test in the place of the other units.
struct Rig {
  hls::stream<SamplerNotice> notices;
  CheckedStream seeds;
  hls::stream<SampleRequest> requests;
  hls::stream<SampleReply> replies;
  hls::stream<Samples> samples;
  hls::stream<Ruling> rulings;
  hls::stream<Ruling> judged;

  void run() {
    hls_thread_local NoticeStreams lane_notices;
    hls_thread_local SeedStreams lane_seeds;
    hls_thread_local RequestStreams lane_requests;
    hls_thread_local ReplyStreams lane_replies;
    hls_thread_local hls::stream<Samples, 2> lane_samples;
    hls_thread_local hls::stream<Refill, kRefillDepth> refills;
    hls_thread_local hls::stream<BlockSet, 1> sets;
    hls_thread_local hls::stream<RandomWords, 32> words;
    hls_thread_local DoubtStreams doubts;
    hls_thread_local hls::stream<ReducedDoubt, 1> reduced;
    hls_thread_local RulingStreams group_rulings;
    hls_thread_local hls::task keeper(seed_keeper_unit<0>, refills, &lane_seeds[0], sets);
    hls_thread_local hls::task generator(generator_unit, sets, words);
    hls_thread_local hls::task judge(judge_unit, &doubts[0], reduced);
    hls_thread_local hls::task exponential(exponential_unit, reduced, &group_rulings[0]);
    hls_thread_local hls::task sampler(sampler_unit<0>, &lane_notices[0], &lane_requests[0],
                                       &lane_replies[0], lane_samples, refills, words, doubts[0],
                                       rulings);
    hls_thread_local hls::task notifier(carry<SamplerNotice>, notices, lane_notices[0]);
    hls_thread_local hls::task seeder(carry<CheckedWord>, seeds, lane_seeds[0]);
    hls_thread_local hls::task asker(carry<SampleRequest>, requests, lane_requests[0]);
    hls_thread_local hls::task walker(carry<SampleReply>, lane_replies[0], replies);
    hls_thread_local hls::task collector(carry<Samples>, lane_samples, samples);
    hls_thread_local hls::task courier(carry<Ruling>, group_rulings[0], judged);
  }

  // Until the request is answered. `rule` may change each of the judge's limits.
  template <typename Rule>
  SampleReply answer(const SampleRequest& request, Rule rule) {
    requests.write(request);
    for (run(); !judged.empty(); run()) {
      Ruling ruling = judged.read();
      ruling.limit = rule(ruling.limit);
      rulings.write(ruling);
    }
    samples.read();
    return replies.read();
  }
};

Rig& rig = *new Rig;

// Begins an attempt on both sides. Returns where the sampler's next candidate starts.
Position& begin_stream(Random& random, LaneContext context, prng& reference) {
  uint64_t seed[kSeedWords];
  for (uint64_t& word : seed) word = random();
  // The block counter must carry into its upper half, and wrap.
  if (random() % 2) seed[6] |= random() % 2 ? 0xFFFFFFF0 : 0xFFFFFFFFFFFFFFF0;
  std::memcpy(reference.state.d, seed, sizeof seed);
  Zf(prng_refill)(&reference);

  for (const uint64_t word : seed) rig.seeds.write(with_parity(word));
  rig.notices.write({false, context});
  rig.run();
  return records->next_starts[context];
}

// Draws `pairs` from one seed on both sides. They must agree on each sample, and on where the next
// candidate starts.
template <typename Centres>
void compare_stream(Random& random, unsigned pairs, Centres centre, unsigned first_byte = 0) {
  const unsigned logn = 9 + random() % 2;
  sampler_context reference;
  reference.sigma_min = fpr_sigma_min[logn];
  const LaneContext context = random() % kLaneContexts;
  Position& next_candidate = begin_stream(random, context, reference.p);
  next_candidate += first_byte;
  reference.p.ptr = first_byte;

  for (unsigned pair = 0; pair < pairs; ++pair) {
    Ticket ticket = {};
    ticket.context = context;
    ticket.key.is_large = logn == kMaxLogn;
    const Complex centres = {centre(random), centre(random)};
    const SampleRequest request =
        SampleRequest::of(ticket, with_parity(centres), with_parity(random_leaf(random, logn)));
    const SampleReply reply = rig.answer(request, [](uint64_t limit) { return limit; });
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
  const auto drawn = [](Wide u) {
    return base_sampler(larger_entries(uint8_t(u >> 64), uint64_t(u)));
  };
  for (int z0 = 18; z0 > 0; --z0) {
    Wide last = 0;
    for (Wide bit = Wide(1) << 71; bit != 0; bit /= 2) last |= expected(last | bit) >= z0 ? bit : 0;
    CHECK(drawn(last).z0 == z0 && drawn(last).square == z0 * z0);
    CHECK(drawn(last + 1).z0 == z0 - 1);
  }
}

// The low bits are where the emulated and the native reference differ.
void exponential() {
  Random random(1);
  for (int i = 0; i < 50000; ++i) {
    const double x = i == 0 ? 0 : std::ldexp(uniform(random, 0, kLn2), i % 4 ? 0 : -(i % 70));
    const double ccs = uniform(random, 0.5, 1);
    CHECK(approx_exp(fixed_remainder(x), fixed_ccs(ccs)) == fpr_expm_p63(bits_of(x), bits_of(ccs)));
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
    Trial trial = {};
    trial.request.ticket.key.is_large = logn == kMaxLogn;
    trial.request.leaf = random_leaf(random, logn);
    trial.request.centres.re = i % 8 < 2 ? awkward_centre(random) : uniform(random, -4, 4);
    stage::align(trial, {});
    trial.bytes.high = uint32_t(random() % 2 << 8);
    stage::look_up(trial);
    trial.larger = (1 << random() % 19) - 1;
    stage::weigh(trial);
    stage::multiply(trial);
    worst = std::fmax(worst, std::fabs(estimate_error(trial, false)));

    const Question question = doubt_about(trial, false).question.value;
    const unsigned top = acceptance_limit(probability_of(question)) >> 56;
    unsigned abstentions = 0;
    for (unsigned byte = 0; byte < 256; ++byte) {
      const Verdict verdict = Thresholds::of(byte)
                                  .plus(trial.whole_log_ccs)
                                  .verdict(trial.first.term + trial.base_term);
      const bool accepts = verdict.accepts, rejects = verdict.rejects;
      CHECK((!accepts || byte < top) && (!rejects || byte > top));
      abstentions += !accepts && !rejects;
    }
    CHECK(abstentions == 2);
  }
  std::printf("largest error of the estimate: %g\n", worst);
  CHECK(worst < kMaxEstimateError && kMaxEstimateError + 1.0 / 1024 < std::log(255 / 254.5));
}

void awkward_centres() {
  Random random(3);
  for (int stream = 0; stream < 20; ++stream) compare_stream(random, 1000, awkward_centre);
}

// A second tie comes once in 65,536 candidates, so the test stands in for the judge. Its limit is
// the candidate's own bytes, but for the one after so many ties. They run over the buffer's end.
void check_ties(Random& random, unsigned ties, int difference) {
  constexpr unsigned kStart = 499;
  for (unsigned streams = 0;; ++streams) {
    CHECK(streams < 10000);
    prng reference;
    Position& next_candidate = begin_stream(random, 0, reference);
    next_candidate += kStart;
    reference.ptr = kStart + kCandidateBytes - 1;
    uint64_t bytes = 0;
    for (unsigned i = 0; i < 8; ++i) bytes = bytes << 8 | prng_get_u8(&reference);
    const unsigned shift = 8 * (7 - ties);
    const int wanted = int(bytes >> shift & 0xFF) + difference;
    if (wanted < 0 || wanted > 0xFF) continue;

    verdicts.clear();
    const Complex centres = {uniform(random, -4, 4), 0};
    rig.answer(SampleRequest::of({}, with_parity(centres), with_parity(0.6)), [&](uint64_t limit) {
      return verdicts.empty() ? bytes + (uint64_t(difference) << shift) : limit;
    });
    if (!verdicts[0].is_exact) continue;
    CHECK(verdicts[0].ties == ties && verdicts[0].is_accepted == (difference > 0));
    CHECK(verdicts[1].start == (ties < 2 ? 0 : ties - 2));
    return;
  }
}

void tied_bytes() {
  Random random(5);
  for (unsigned ties = 0; ties < 8; ++ties) {
    for (const int difference : {-1, 1}) check_ties(random, ties, difference);
  }
  check_ties(random, 7, 0);
}

// Starts streams at each of these bytes of the buffer, until the first candidate has had no tie and
// until it has had one. Left alone, a stream gets there only after five to eight ties in one
// buffer.
void start_streams_at(std::initializer_list<unsigned> first_bytes) {
  Random random(4);
  const auto centre = [](Random& source) { return uniform(source, -500, 500); };
  for (const unsigned first_byte : first_bytes) {
    std::set<unsigned> ties;
    for (unsigned streams = 0; !ties.count(0) || !ties.count(1); ++streams) {
      CHECK(streams < 10000);
      verdicts.clear();
      compare_stream(random, 4, centre, first_byte);
      CHECK(verdicts[0].start == first_byte);
      ties.insert(verdicts[0].ties);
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
