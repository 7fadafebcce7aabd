// Four of the signer's units with SOLMAE's steps. Each takes the streams of Falcon's, and then its
// own.
#ifndef FALCON_SOLMAE_UNITS_H_
#define FALCON_SOLMAE_UNITS_H_

#include "sign/butterflies/butterflies.h"
#include "sign/clerk/clerk.h"
#include "sign/sampler/sampler.h"
#include "sign/walker/walker.h"
#include "solmae/steps.h"

namespace falcon {
namespace solmae {

inline void walker_unit(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                        hls::stream<Ticket>& started, hls::stream<Chore>& chores,
                        hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                        hls::stream<SamplerNotice>& notices, hls::stream<Ticket>& perturbable,
                        hls::stream<Ticket>& unsampled) {
#pragma HLS INLINE recursive
  run_walker(sampled, issued, started, chores, short_passes, long_passes, notices,
             InWalker{perturbable, unsampled});
}

template <unsigned kLane>
void butterfly_unit(hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                    hls::stream<WithParity<IntegerPair>>& integers, hls::stream<Ticket>& issued,
                    hls::stream<SampleRequest>& requests, hls::stream<Report>& reports,
                    hls::stream<WithParity<Complex>>& perturbations,
                    hls::stream<WithParity<IntegerPair>>& rounded, hls::stream<LaneContext>& ready,
                    hls::stream<Ticket>& unsampled, hls::stream<SampleRequest>& centres) {
#pragma HLS INLINE recursive
  run_butterflies<kLane>(short_passes, long_passes, integers, issued, requests, reports,
                         InButterflies{perturbations, rounded, ready, unsampled, centres});
}

template <unsigned kGroup>
void sampler_unit(NoticeStreams notices, RequestStreams requests, ReplyStreams replies,
                  SamplesStreams samples, hls::stream<Refill>& refills,
                  hls::stream<RandomWords>& random_words, hls::stream<Doubt>& doubts,
                  hls::stream<Ruling>& rulings, CentreStreams centres, IntegerStreams rounded) {
#pragma HLS INLINE recursive
  run_sampler<kGroup>(notices, requests, replies, samples, refills, random_words, doubts, rulings,
                      InSampler{centres + kGroup * kGroupLanes, rounded + kGroup * kGroupLanes});
}

inline void clerk_unit(hls::stream<Order>& orders, ResidueStream& residues, CheckedStream& words,
                       hls::stream<bool>& alarms, StartStreams starts, ChoreStreams chores,
                       IntegerStreams integers, SeedStreams seeds, SeatingStreams seatings,
                       ProgressStreams progress, ReportStreams reports,
                       hls::stream<Errand>& errands, ResidueStream& points, BasisStream& basis,
                       hls::stream<Outcome>& outcomes, hls::stream<Instruction>& instructions,
                       WordStream& to_writer, hls::stream<PerturbationOrder>& perturbation_orders,
                       CheckedStream& perturbation_seeds) {
#pragma HLS INLINE recursive
  ClerkLinks links = {orders,   residues, words,    alarms,       starts,   chores,
                      integers, seeds,    seatings, progress,     reports,  errands,
                      points,   basis,    outcomes, instructions, to_writer};
  run_clerk(links, InClerk{perturbation_orders, perturbation_seeds});
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_UNITS_H_
