// The butterfly unit of a lane: runs passes back to back, a butterfly in each cycle. While one
// signature's results are in the pipeline, or with the sampler, the others' passes fill it.
#ifndef FALCON_SIGN_BUTTERFLIES_H_
#define FALCON_SIGN_BUTTERFLIES_H_

#include "common/reuse.h"
#include "common/units.h"
#include "sign/butterfly.h"
#include "sign/lanes.h"
#include "sign/pass_cursor.h"

namespace falcon {
namespace signer {

// A word of the key may be a scaled square root, and can be read this many cycles after its
// butterfly began. Key expansion has no shorter pass.
constexpr unsigned kKeyLatency =
    kButterflyLatency + kDivideLatency + kMultiplyLatency + kSteeringLatency;
static_assert(kKeyLatency <= kMaxWords / 2, "a pass over a key of degree 512 hides the latency");

// What a lane has found since its last wipe.
struct Report {
  bool is_no_solution;  // fG - gF is not q
  bool has_bad_leaf;    // outside the sampler's range; for SOLMAE, a root outside the annulus
  bool is_damaged;
};

struct Datapath {
  Workspace workspace;
  ExpandedKeys keys;
  Report report;
};

// What run_passes promises of the Datapath's memories.
struct Reuse {
  ReuseCheck<kButterflyLatency> workspace;
  ReuseCheck<kKeyLatency> pages, leaves;

  void next_iteration() {
    workspace.next_iteration();
    pages.next_iteration();
    leaves.next_iteration();
  }
};

// The reference's floor takes -0 for -1, but none of its centres is ever -0 (docs/signer.md).
// The parity is put right afterwards, so that the workspace's can serve here too.
inline WithParity<Complex> as_centres(Complex x) {
  const bool turns_re = is_negative(x.re) && biased_exponent(x.re) == 0;
  const bool turns_im = is_negative(x.im) && biased_exponent(x.im) == 0;
  return {{real_from_bits(bits_of(x.re) ^ uint64_t{turns_re} << 63),
           real_from_bits(bits_of(x.im) ^ uint64_t{turns_im} << 63)},
          parity_of(x) != (turns_re != turns_im)};
}

inline bool rounds_to_q(Complex x) {
  return !is_negative(x.re) && !is_smaller(x.re, kQ - 0.5) && is_smaller(x.re, kQ + 0.5) &&
         is_smaller(x.im, 0.5);
}

inline bool is_in_range(Real leaf, unsigned logn) {
  // GUARD: lowest_leaf
  return !is_smaller(leaf, kLowestLeaf) && is_smaller(leaf, leaf_limit(logn));
}

// The destinations that only key expansion has.
inline void keep_in_key(Datapath& lane, Reuse& reuse, const Pass& pass, unsigned index,
                        Complex result) {
  const Key key = pass.next.key;
  const Destination destination = pass.destination;
  const bool divides = destination == Destination::kKeyReciprocal;
  const bool is_width = kHasSolmae && destination == Destination::kKeyWidth;
  // At the annulus's inner edge, rounding can leave a width's square just below zero.
  Real leaf = unspecified<Real>();
  if (is_width || destination == Destination::kLeaves) {
    leaf = square_root(is_width ? magnitude(result.re) : result.re) *
           (is_width ? solmae::eta(key.logn()) : inverse_sigma(key.logn()));
  }
  if (divides || is_width || destination == Destination::kKey) {
    const Real reciprocal = 1 / (divides ? result.re : 1);
    lane.keys.write(
        key.slot, pass.factor.page, index,
        with_parity(select(divides || is_width, {is_width ? leaf : reciprocal, 0}, result)));
    reuse.pages.write(ExpandedKeys::row_of(key.slot, pass.factor.page, index));
  }
  if (destination == Destination::kLeaves) {
    lane.keys.leaf(key.slot, index) = with_parity(leaf);
    reuse.leaves.write(key.slot * kMaxDegree + index);
    lane.report.has_bad_leaf |= is_negative(result.re) || !is_in_range(leaf, key.logn());
  }
  lane.report.is_no_solution |= destination == Destination::kNtruCheck && !rounds_to_q(result);
  // GUARD: annulus_on_loading
  lane.report.has_bad_leaf |= kHasSolmae && destination == Destination::kAnnulusCheck &&
                              !solmae::is_in_annulus(result.re, key.logn());
}

// Two of SOLMAE's steps wait for another unit first, and their tickets wait apart.
inline void hand_on(Ticket ticket, hls::stream<Ticket>& issued, hls::stream<LaneContext>& ready,
                    hls::stream<Ticket>& unsampled) {
  if (kHasSolmae && ticket.step == Step::kPerturbRight) {
    write_at_once(ready, ticket.context);
  } else if (kHasSolmae && ticket.step == Step::kSampleAll) {
    write_at_once(unsampled, ticket);
  } else {
    write_at_once(issued, ticket);
  }
}

// Word j of a polynomial that SOLMAE samples whole. The sampler knows its one width.
inline SampleRequest request_for_word(Ticket ticket, unsigned j, WithParity<Complex> centres) {
  ticket.leaf = leaf_of_pair(ticket.key.is_large, is_in_z1(ticket), j);
  return SampleRequest::of(ticket, centres, {});
}

// Returns the kWipe or kReport that ends them.
inline Pass run_passes(Datapath& lane, hls::stream<Pass>& passes,
                       hls::stream<WithParity<Integers>>& integers, hls::stream<Ticket>& issued,
                       hls::stream<SampleRequest>& requests,
                       hls::stream<WithParity<Complex>>& perturbations,
                       hls::stream<WithParity<Integers>>& rounded, hls::stream<LaneContext>& ready,
                       hls::stream<Ticket>& unsampled, hls::stream<SampleRequest>& centres) {
  PassCursor cursor;
  // A pass's ticket goes back in the cycle after its first butterfly.
  Ticket ticket = unspecified<Ticket>();
  bool has_ticket = false;
  Reuse reuse;
butterflies:
  do {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = lane.workspace.banks inter RAW true distance = kButterflyLatency
#pragma HLS DEPENDENCE variable = lane.keys.basis inter RAW true distance = kKeyLatency
#pragma HLS DEPENDENCE variable = lane.keys.tree inter RAW true distance = kKeyLatency
#pragma HLS DEPENDENCE variable = lane.keys.leaves inter RAW true distance = kKeyLatency
    reuse.next_iteration();
    const PassCursor::Place now = cursor.place();
    const Pass& pass = now.pass;
    const Operation operation = pass.operation;
    const bool issues = cursor.can_issue();
    if (cursor.is_idle() && !has_ticket) rest_while_empty(passes);
    cursor.advance(passes);
    const bool hands_on = has_ticket;
    const Ticket due = ticket;
    has_ticket = false;
    ticket = pass.next;

    const bool from_clerk = issues && pass.source.is_clerk;
    const bool from_sampler = kHasSolmae && issues && pass.source.is_sampler;
    const bool is_perturbed = kHasSolmae && issues && pass.source.is_perturbations;
    WithParity<Integers> loaded = unspecified<WithParity<Integers>>();
    if (from_clerk) loaded = integers.read();
    if (from_sampler) loaded = rounded.read();
    WithParity<Complex> y = unspecified<WithParity<Complex>>();
    if (is_perturbed) y = perturbations.read();
    Integers whole = pass.z;
    if (from_clerk || from_sampler) whole = loaded.value;
    if (hands_on) hand_on(due, issued, ready, unsampled);
#ifndef __SYNTHESIS__
    if (!issues) continue;  // Hardware gives its operators zeros instead.
#endif

    const Access u = {issues && reads_u(operation), pass.from.first | now.from};
    const Access v = {issues && reads_v(operation), pass.from.second | now.from};
    const Access z = {issues && operation == Operation::kAdjust, pass.z_from | now.index};
    const Workspace::Words words = lane.workspace.read(u, v, z, reuse.workspace);

    const Key key = pass.next.key;
    const unsigned factor_index = pass.factor.index(now.index);
    const bool reads_key = issues && reads_factor(operation) && pass.factor.is_in_key;
    WithParity<Complex> key_word = unspecified<WithParity<Complex>>();
    if (reads_key) key_word = lane.keys.read(key.slot, pass.factor.page, factor_index);
    reuse.pages.read(ExpandedKeys::row_of(key.slot, pass.factor.page, factor_index), reads_key);
    const Complex factor = select(reads_key, key_word.value, kTwiddles[factor_index]);
    const bool reads_leaf = issues && reaches_leaf(operation);
    WithParity<Real> leaf = unspecified<WithParity<Real>>();
    if (reads_leaf) leaf = lane.keys.leaf(key.slot, pass.next.leaf);
    reuse.leaves.read(key.slot * kMaxDegree + pass.next.leaf, reads_leaf);
    // GUARD: parity_of_operands
    const bool came_damaged =
        ((from_clerk || from_sampler) && loaded.is_damaged()) || (is_perturbed && y.is_damaged());
    lane.report.is_damaged |=
        words.is_damaged || (reads_key && key_word.is_damaged()) || came_damaged;

    const Operands in = choose_operands(pass, issues, words, u.address, v.address, z.address,
                                        {Real(whole.re), Real(whole.im)}, factor, y.value);
    if (!issues) continue;
    const bool samples_all = kHasSolmae && pass.destination == Destination::kSampler;
    has_ticket =
        now.is_first && !reaches_leaf(operation) && !samples_all && pass.next.step != Step::kNone;
    const Results out = butterfly(operation, in);

    lane.workspace.write({writes_two_words(operation), pass.to.first | now.to}, out.first,
                         {pass.destination == Destination::kWorkspace, pass.to.second | now.to},
                         out.result, reuse.workspace);
    keep_in_key(lane, reuse, pass, now.index, out.result);
    // The walker keeps both streams from filling. After a wipe `centres` is swept, which takes less
    // than the FFT that comes before its first word.
    const WithParity<Complex> centre = as_centres(out.result).spoiled_if(lane.report.is_damaged);
    if (samples_all) write_at_once(centres, request_for_word(pass.next, now.index, centre));
    if (reads_leaf) write_at_once(requests, SampleRequest::of(pass.next, centre, leaf));
  } while (!cursor.is_paused());
  return cursor.place().pass;
}

inline void wipe(Datapath& lane, Wipe extent, unsigned slot) {
  constexpr unsigned kSteps =
      Workspace::kRows > ExpandedKeys::kWipeSteps ? Workspace::kRows : ExpandedKeys::kWipeSteps;
  constexpr unsigned kForKey = ExpandedKeys::kWipeSteps - ExpandedKeys::kStepsThatLoadingFills;
  constexpr unsigned kStepsForLoading = Workspace::kRows > kForKey ? Workspace::kRows : kForKey;
  static_assert(kSteps == ExpandedKeys::kWipeSteps, "a lane has at most 8 contexts");

  // GUARD: wipe_before_loading
  const unsigned first_step = extent == Wipe::kForLoading ? kSteps - kStepsForLoading : 0;
  const bool all = extent == Wipe::kAllKeys;
wipe_slots:
  for (Below<kKeySlots + 1> each = all ? 0 : slot; each != (all ? kKeySlots : slot + 1); ++each) {
#pragma HLS PIPELINE off
  wipe_lane:
    for (Below<kSteps + 1> step = first_step; step != kSteps; ++step) {
#pragma HLS PIPELINE II = 1
      // GUARD: wipe_keys
      lane.keys.wipe_step(each, step);
      // GUARD: wipe_workspace
      lane.workspace.wipe_row(step);
    }
  }
  lane.report = {};
}

template <unsigned kLane>
void butterfly_unit(hls::stream<Pass>& passes, hls::stream<WithParity<Integers>>& integers,
                    hls::stream<Ticket>& issued, hls::stream<SampleRequest>& requests,
                    hls::stream<Report>& reports, hls::stream<WithParity<Complex>>& perturbations,
                    hls::stream<WithParity<Integers>>& rounded, hls::stream<LaneContext>& ready,
                    hls::stream<Ticket>& unsampled, hls::stream<SampleRequest>& centres) {
#pragma HLS INLINE recursive
  static Datapath lane;
#pragma HLS RESET variable = lane off
#pragma HLS ARRAY_PARTITION variable = lane.workspace.banks complete dim = 1
#pragma HLS AGGREGATE variable = lane.workspace.banks
#pragma HLS AGGREGATE variable = lane.keys.basis
#pragma HLS AGGREGATE variable = lane.keys.tree
#pragma HLS AGGREGATE variable = lane.keys.leaves
#if FALCON_ULTRARAM
#pragma HLS BIND_STORAGE variable = lane.workspace.banks type = ram_s2p impl = uram latency = \
    kMemoryLatency
#pragma HLS BIND_STORAGE variable = lane.keys.tree type = ram_s2p impl = uram latency = \
    kMemoryLatency
#else
#pragma HLS BIND_STORAGE variable = lane.workspace.banks type = ram_s2p impl = bram latency = \
    kMemoryLatency
#pragma HLS BIND_STORAGE variable = lane.keys.tree type = ram_s2p impl = bram latency = \
    kMemoryLatency
#endif
#pragma HLS BIND_STORAGE variable = lane.keys.basis type = ram_s2p impl = bram latency = \
    kMemoryLatency
#pragma HLS BIND_STORAGE variable = lane.keys.leaves type = ram_s2p impl = bram latency = \
    kMemoryLatency
  FALCON_EXPOSE(lane);

  const Pass pause = run_passes(lane, passes, integers, issued, requests, perturbations, rounded,
                                ready, unsampled, centres);
  if (pause.operation == Operation::kWipe) {
    // A SOLMAE key has no tree, to overwrite that of the key before it.
    // GUARD: wipe_tree_under_solmae
    const bool leaves_tree = pause.wipe == Wipe::kForLoading && pause.next.key.is_solmae();
    wipe(lane, leaves_tree ? Wipe::kOneKey : pause.wipe, pause.next.key.slot);
    // GUARD: scrub_lane
    scrub_registers();
  } else {
    hls::fence({passes}, {reports});
    reports.write(lane.report);
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_H_
