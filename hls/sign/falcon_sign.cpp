// The signer's units, and the streams that join them. docs/signer.md is its theory of operation.
#include "sign/falcon_sign.h"

#include "sign/butterflies/butterflies.h"
#include "sign/clerk/clerk.h"
#include "sign/divider/divider.h"
#include "sign/walker/walker.h"

// A second scheme joins the signer here, and nowhere else. It brings streams and units of its
// own, and its steps in four of Falcon's units (scheme.h).
#if FALCON_SCHEMES & 2
#include "solmae/units.h"
namespace chosen = falcon::solmae;
#define FALCON_AND_SOLMAES(...) , __VA_ARGS__
#else
namespace chosen = falcon::signer;
#define FALCON_AND_SOLMAES(...)
#endif

using namespace falcon;
using namespace falcon::signer;

// The unit of one lane. A task takes streams and nothing else, so no function can do this.
#define FALCON_START_LANE(lane)                                                                    \
  if (kSignLanes > (lane)) {                                                                       \
    constexpr unsigned at = (lane) % kSignLanes;                                                   \
    walkers[at](chosen::walker_unit<(lane) == 0>, replies[at], issued[at], starts[at], chores[at], \
                short_passes[at], long_passes[at],                                                 \
                notices[at] FALCON_AND_SOLMAES(perturbable[at], unsampled[2 * at],                 \
                                               unsampled[2 * at + 1]));                            \
  }

// And those that a group of lanes shares.
#define FALCON_START_GROUP(group)                                                                 \
  if (kGroups > (group)) {                                                                        \
    constexpr unsigned at = (group) % kGroups;                                                    \
    seed_keepers[at](seed_keeper_unit<at>, refills[at], FALCON_ALL_LANES(seeds), block_sets[at]); \
    generators[at](generator_unit, block_sets[at], random_words[at]);                             \
    samplers[at](                                                                                 \
        chosen::sampler_unit<at>, FALCON_ALL_LANES(notices), FALCON_ALL_LANES(requests),          \
        FALCON_ALL_LANES(replies), samples[at], refills[at], random_words[at], doubts[at],        \
        rulings[at] FALCON_AND_SOLMAES(FALCON_ALL_LANES(centres), FALCON_ALL_LANES(rounded)));    \
    collectors[at](collector_unit<at>, samples[at], wishes[at], FALCON_ALL_LANES(progress),       \
                   collected[at]);                                                                \
  }

// And SOLMAE's, for each group.
#define FALCON_START_PERTURBING(group)                                                          \
  if (kGroups > (group)) {                                                                      \
    constexpr unsigned at = (group) % kGroups;                                                  \
    key_streamers[at](solmae::key_stream_unit, perturbation_orders[at], perturbation_seeds[at], \
                      key_stream_orders[at], key_stream[at]);                                   \
    perturbers[at](solmae::perturbation_unit<at>, key_stream_orders[at], key_stream[at],        \
                   FALCON_ALL_LANES(ready), FALCON_ALL_LANES(perturbations),                    \
                   FALCON_ALL_LANES(perturbable));                                              \
  }

#define FALCON_BUTTERFLY_STREAMS                                                               \
  FALCON_ALL_LANES(short_passes), FALCON_ALL_LANES(long_passes), FALCON_ALL_LANES(integers),   \
      FALCON_ALL_LANES(issued), FALCON_ALL_LANES(requests),                                    \
      FALCON_ALL_LANES(reports) FALCON_AND_SOLMAES(                                            \
          FALCON_ALL_LANES(perturbations), FALCON_ALL_LANES(rounded), FALCON_ALL_LANES(ready), \
          FALCON_ALL_LANES(unsampled), FALCON_ALL_LANES(centres))

void falcon_sign(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) {
#pragma HLS INTERFACE mode = axis port = job
#pragma HLS INTERFACE mode = axis port = result
#pragma HLS INTERFACE mode = ap_ctrl_none port = return

  // The reader, its sponge, and the clerk. Two points fit `residues`, and the words of two jobs do
  // not fit `words`. So there is room for each point that is hashed, which keeps that time
  // constant.
  hls_thread_local hls::stream<CheckedWord, 2> to_shake;
  hls_thread_local hls::stream<CheckedWord, 16> from_shake;
  hls_thread_local hls::stream<Order, 1> orders;
  hls_thread_local hls::stream<CheckedResidues, 2 * kMaxDegree / kResidueGroup> residues;
  hls_thread_local hls::stream<CheckedWord, 128> words;
  hls_thread_local hls::stream<bool, 2> alarms;

  // The finisher. A whole point fits `points`, so the clerk need not wait until it is wanted.
  hls_thread_local hls::stream<Errand, 1> errands;
  hls_thread_local hls::stream<CheckedResidues, kMaxDegree / kResidueGroup> points;
  hls_thread_local hls::stream<Residue, 2> decoded;
  hls_thread_local hls::stream<WithParity<IntegerPair>, 2> basis;
  hls_thread_local hls::stream<Outcome, 1> outcomes;

  // The writer.
  hls_thread_local hls::stream<Instruction, 2 * kAnswersBetweenDrafts> instructions;
  hls_thread_local hls::stream<uint64_t, 8> to_writer;
  hls_thread_local hls::stream<Coefficients, kMaxDegree / kResidueGroup> coefficients;

  // The lanes, and the clerk or the finisher.
  hls_thread_local StartStreams starts;
  hls_thread_local ChoreStreams chores;
  hls_thread_local IntegerStreams integers;
  hls_thread_local SeedStreams seeds;
  hls_thread_local WishStreams wishes;
  hls_thread_local ProgressStreams progress;
  hls_thread_local SampleStreams collected;
  hls_thread_local ReportStreams reports;

  // The divider.
  hls_thread_local KeyResultStream key_results;
  hls_thread_local KeyWordStream key_words[kGroups];

  // Within a lane.
  hls_thread_local PassStreams short_passes;
  hls_thread_local PassStreams long_passes;
  hls_thread_local TicketStreams issued;
  hls_thread_local RequestStreams requests;
  hls_thread_local ReplyStreams replies;
  hls_thread_local NoticeStreams notices;

  // Within a group, and with the judge.
  hls_thread_local hls::stream<Refill, kRefillDepth> refills[kGroups];
  hls_thread_local hls::stream<BlockSet, 1> block_sets[kGroups];
  hls_thread_local hls::stream<RandomWords, 32> random_words[kGroups];
  hls_thread_local hls::stream<Samples, 2> samples[kGroups];
  hls_thread_local DoubtStreams doubts;
  hls_thread_local hls::stream<ReducedDoubt, 1> reduced_doubts;
  hls_thread_local RulingStreams rulings;

#if FALCON_SCHEMES & 2
  hls_thread_local hls::stream<solmae::PerturbationOrder, 2> undealt_orders;
  hls_thread_local hls::stream<CheckedWord, 2> undealt_seeds;
  hls_thread_local solmae::DealtOrders perturbation_orders;
  hls_thread_local solmae::DealtSeeds perturbation_seeds;
  hls_thread_local hls::stream<solmae::PerturbationOrder, 2> key_stream_orders[kGroups];
  hls_thread_local hls::stream<CheckedWord, 16> key_stream[kGroups];
  hls_thread_local solmae::PerturbationStreams perturbations;
  hls_thread_local solmae::ReadyStreams ready;
  hls_thread_local solmae::PerturbStreams perturbable;
  hls_thread_local solmae::UnsampledStreams unsampled;
  hls_thread_local solmae::CentreStreams centres;
  hls_thread_local solmae::RoundedStreams rounded;
#endif

  hls_thread_local hls::task reader(reader_unit, job, alarms, from_shake, to_shake, orders,
                                    residues, decoded, words);
  hls_thread_local hls::task sponge(shake256_unit, to_shake, from_shake);
  hls_thread_local hls::task clerk(
      chosen::clerk_unit, orders, residues, words, alarms, FALCON_ALL_LANES(starts),
      FALCON_ALL_LANES(chores), FALCON_ALL_LANES(integers), FALCON_ALL_LANES(seeds),
      FALCON_ALL_LANES(progress), FALCON_ALL_LANES(reports), errands, points, basis, outcomes,
      instructions, to_writer FALCON_AND_SOLMAES(undealt_orders, undealt_seeds));
  hls_thread_local hls::task finisher(finisher_unit, errands, points, decoded,
                                      FALCON_ALL_LANES(wishes), FALCON_ALL_LANES(collected), basis,
                                      coefficients, outcomes);
  hls_thread_local hls::task writer(writer_unit, instructions, to_writer, coefficients, result);
  hls_thread_local hls::task judge(judge_unit, FALCON_ALL_LANES(doubts), reduced_doubts);
  hls_thread_local hls::task exponential(exponential_unit, reduced_doubts,
                                         FALCON_ALL_LANES(rulings));

  hls_thread_local hls::task walkers[kSignLanes];
  FALCON_START_LANE(0)
  FALCON_START_LANE(1)
  FALCON_START_LANE(2)
  FALCON_START_LANE(3)
  FALCON_START_LANE(4)
  FALCON_START_LANE(5)

  hls_thread_local hls::task seed_keepers[kGroups];
  hls_thread_local hls::task generators[kGroups];
  hls_thread_local hls::task samplers[kGroups];
  hls_thread_local hls::task collectors[kGroups];
  FALCON_START_GROUP(0)
  FALCON_START_GROUP(1)

  hls_thread_local hls::task divider(chosen::divider_unit, key_results,
                                     FALCON_ALL_LANES(key_words));
  hls_thread_local hls::task first_butterflies(chosen::expanding_butterfly_unit, key_results,
                                               key_words[0], FALCON_BUTTERFLY_STREAMS);
#if FALCON_SIGN_LANES > 3
  hls_thread_local hls::task second_butterflies(chosen::butterfly_unit, key_words[1],
                                                FALCON_BUTTERFLY_STREAMS);
#endif

#if FALCON_SCHEMES & 2
  hls_thread_local hls::task dealer(solmae::dealer_unit, undealt_orders, undealt_seeds,
                                    FALCON_ALL_LANES(perturbation_orders),
                                    FALCON_ALL_LANES(perturbation_seeds));
  hls_thread_local hls::task key_streamers[kGroups];
  hls_thread_local hls::task perturbers[kGroups];
  FALCON_START_PERTURBING(0)
  FALCON_START_PERTURBING(1)
#endif
}
