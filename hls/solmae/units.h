// Four of the signer's units with SOLMAE's steps. Each takes the streams of Falcon's, and then its
// own.
#ifndef FALCON_SOLMAE_UNITS_H_
#define FALCON_SOLMAE_UNITS_H_

#include "sign/butterflies/butterflies.h"
#include "sign/clerk/clerk.h"
#include "sign/divider/divider.h"
#include "sign/sampler/sampler.h"
#include "sign/walker/walker.h"
#include "solmae/steps.h"

namespace falcon {
namespace solmae {

template <bool kExpandsKeys>
void walker_unit(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                 hls::stream<Ticket>& started, hls::stream<Chore>& chores,
                 hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                 hls::stream<SamplerNotice>& notices, hls::stream<Ticket>& perturbable,
                 hls::stream<Ticket>& unsampled_left, hls::stream<Ticket>& unsampled_right) {
#pragma HLS INLINE recursive
  run_walker<kExpandsKeys>(sampled, issued, started, chores, short_passes, long_passes, notices,
                           InWalker{perturbable, {unsampled_left}, {unsampled_right}});
}

inline void expanding_butterfly_unit(KeyResultStream& key_results, KeyWordStream& key_words,
                                     PassStreams short_passes, PassStreams long_passes,
                                     IntegerStreams integers, TicketStreams issued,
                                     RequestStreams requests, ReportStreams reports,
                                     PerturbationStreams perturbations, RoundedStreams rounded,
                                     ReadyStreams ready, UnsampledStreams unsampled,
                                     CentreStreams centres) {
#pragma HLS INLINE recursive
  run_butterflies<0>({short_passes, long_passes, integers, issued, requests}, reports,
                     Expander{key_results, key_words},
                     InButterflies{perturbations, rounded, ready, unsampled, centres});
}

inline void butterfly_unit(KeyWordStream& key_words, PassStreams short_passes,
                           PassStreams long_passes, IntegerStreams integers, TicketStreams issued,
                           RequestStreams requests, ReportStreams reports,
                           PerturbationStreams perturbations, RoundedStreams rounded,
                           ReadyStreams ready, UnsampledStreams unsampled, CentreStreams centres) {
#pragma HLS INLINE recursive
  run_butterflies<1>({short_passes, long_passes, integers, issued, requests}, reports,
                     Receiver{key_words},
                     InButterflies{perturbations, rounded, ready, unsampled, centres});
}

inline void divider_unit(KeyResultStream& results, KeyWordStream words[kGroups]) {
#pragma HLS INLINE recursive
  run_divider<InDivider>(results, words);
}

template <unsigned kGroup>
void sampler_unit(NoticeStreams notices, RequestStreams requests, ReplyStreams replies,
                  hls::stream<Samples>& samples, hls::stream<Refill>& refills,
                  hls::stream<RandomWords>& random_words, hls::stream<Doubt>& doubts,
                  hls::stream<Ruling>& rulings, CentreStreams centres, RoundedStreams rounded) {
#pragma HLS INLINE recursive
  run_sampler<kGroup>(
      notices, requests, replies, samples, refills, random_words, doubts, rulings,
      InSampler{centres + kSides * kGroup * kGroupLanes, rounded + kGroup * kGroupLanes});
}

inline void clerk_unit(hls::stream<Order>& orders, ResidueStream& residues, CheckedStream& words,
                       hls::stream<bool>& alarms, StartStreams starts, ChoreStreams chores,
                       IntegerStreams integers, SeedStreams seeds, ProgressStreams progress,
                       ReportStreams reports, hls::stream<Errand>& errands, ResidueStream& points,
                       BasisStream& basis, hls::stream<Outcome>& outcomes,
                       hls::stream<Instruction>& instructions, WordStream& to_writer,
                       hls::stream<PerturbationOrder>& perturbation_orders,
                       CheckedStream& perturbation_seeds) {
#pragma HLS INLINE recursive
  ClerkLinks links = {orders,   residues, words,        alarms,   starts,  chores,
                      integers, seeds,    progress,     reports,  errands, points,
                      basis,    outcomes, instructions, to_writer};
  static WaitingVerdicts verdicts;
#pragma HLS RESET variable = verdicts off
#pragma HLS BIND_STORAGE variable = verdicts.of_draft type = ram_s2p impl = lutram
  FALCON_EXPOSE(verdicts);
  run_clerk(links, InClerk{perturbation_orders, perturbation_seeds, Overtakers(verdicts)});
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_UNITS_H_
