// The depths of the streams that the clerk and the lanes share, which both ends must state.
#ifndef FALCON_SIGN_DEPTHS_H_
#define FALCON_SIGN_DEPTHS_H_

#include "sign/butterflies/datapath.h"
#include "sign/collector/collector.h"
#include "sign/generator/chacha20.h"
#include "sign/lanes.h"

namespace falcon {
namespace signer {

// A context has one ticket, so a stream of this depth never fills with tickets.
constexpr int kTicketDepth = kLaneContexts + 1;

using StartStreams = LaneStreams<Ticket, kTicketDepth>;
using ChoreStreams = LaneStreams<Chore, 1>;
using WishStreams = LaneStreams<Wanted, 1>;
using ReportStreams = LaneStreams<Report, 1>;
using SampleStreams = LaneStreams<ResiduePair, 2>;

// These hold enough that the clerk seldom waits for a lane that is busy, nor a lane for the clerk.
using SeedStreams = LaneStreams<CheckedWord, 32>;
using IntegerStreams = LaneStreams<WithParity<IntegerPair>, kMaxWords>;
using ProgressStreams = LaneStreams<Progress, 2 * kLaneContexts + 1>;

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_DEPTHS_H_
