// The depths of the streams between the lanes and the clerk or the finisher, which both ends must
// state.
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

using TicketStreams = LaneStreams<Ticket, kTicketDepth>;
using PassStreams = LaneStreams<Pass, kTicketDepth>;
using RequestStreams = LaneStreams<SampleRequest, kTicketDepth>;

using StartStreams = TicketStreams;
using ChoreStreams = LaneStreams<Chore, 1>;
using ReportStreams = LaneStreams<Report, 1>;
using WishStreams = hls::stream<Wanted, 1>[kGroups];
using SampleStreams = hls::stream<ResiduePairs, 2>[kGroups];

// These hold enough that the clerk seldom waits for a lane that is busy, nor a lane for the clerk.
using SeedStreams = LaneStreams<CheckedWord, 32>;
using IntegerStreams = LaneStreams<IntegerOperands, kMaxWords>;

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_DEPTHS_H_
