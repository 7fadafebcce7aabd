// The butterfly unit of a lane: runs passes back to back, a butterfly in each cycle. While one
// signature's results are in the pipeline, or with the sampler, the others' passes fill it.
#ifndef FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_
#define FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_

#include "sign/butterflies/datapath.h"
#include "sign/lanes.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

// The reference's floor takes -0 for -1, but none of its centres is ever -0 (docs/signer.md).
// The parity is put right afterwards, so that the workspace's can serve here too.
inline WithParity<Complex> as_centres(Complex x) {
  const bool turns_re = is_negative(x.re) && biased_exponent(x.re) == 0;
  const bool turns_im = is_negative(x.im) && biased_exponent(x.im) == 0;
  return {{real_from_bits(bits_of(x.re) ^ uint64_t{turns_re} << 63),
           real_from_bits(bits_of(x.im) ^ uint64_t{turns_im} << 63)},
          parity_of(x) != (turns_re != turns_im)};
}

template <typename Steps>
Arrivals receive(Source source, bool issues, hls::stream<WithParity<IntegerPair>>& integers,
                 Steps& scheme) {
  Arrivals arrived = {issues && source.is_clerk, unspecified<WithParity<IntegerPair>>(), false,
                      unspecified<WithParity<Complex>>()};
  if (arrived.has_integers) arrived.integers = integers.read();
  scheme.receive(source, issues, arrived);
  return arrived;
}

// A pass's ticket goes back to the walker in the cycle after it is freed, unless it goes to
// the sampler with the result, or the walk is over.
class ReturningTicket {
 public:
  bool is_due() const { return is_due_; }

  template <typename Steps>
  void hand_on(hls::stream<Ticket>& issued, Steps& scheme) {
    if (is_due_ && !scheme.divert(ticket_)) write_at_once(issued, ticket_);
  }

  template <typename Steps>
  void take(const Pass& pass, bool is_freed) {
    const bool is_sampled =
        reaches_leaf(pass.operation) || Steps::goes_to_sampler(pass.destination);
    is_due_ = is_freed && !is_sampled && pass.next.step != Step::kNone;
    ticket_ = pass.next;
  }

 private:
  Ticket ticket_ = unspecified<Ticket>();
  bool is_due_ = false;
};

// Begins a butterfly in each cycle that has one. Returns the kWipe or kReport that ends the passes.
template <typename Steps>
Pass run_passes(Datapath& lane, hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                hls::stream<WithParity<IntegerPair>>& integers, hls::stream<Ticket>& issued,
                hls::stream<SampleRequest>& requests, Steps& scheme) {
  Dispatcher dispatcher;
  ReturningTicket ticket;
  Reuse reuse;
  bool is_paused = false;
butterflies:
  do {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = lane.workspace.banks inter RAW true distance = kButterflyLatency
#pragma HLS DEPENDENCE variable = lane.keys.basis inter RAW true distance = kKeyLatency
#pragma HLS DEPENDENCE variable = lane.keys.tree inter RAW true distance = kKeyLatency
#pragma HLS DEPENDENCE variable = lane.keys.leaves inter RAW true distance = kKeyLatency
    reuse.next_iteration();
    const Place now = dispatcher.place();
    const Pass& pass = now.pass;
    const bool issues = dispatcher.issues(), frees_ticket = dispatcher.frees_ticket();
    is_paused = dispatcher.is_paused();
    if (dispatcher.is_idle() && !ticket.is_due()) rest_while_empty(short_passes, long_passes);
    dispatcher.advance(short_passes, long_passes);

    const Arrivals arrived = receive(pass.source, issues, integers, scheme);
    ticket.hand_on(issued, scheme);
    ticket.take<Steps>(pass, frees_ticket);
#ifndef __SYNTHESIS__
    if (!issues) continue;  // Hardware gives its operators zeros instead.
#endif

    const Needs needs = Steps::needs_of(pass.operation);
    const bool has_leaf = issues && reaches_leaf(pass.operation);
    const Fetched fetched = fetch_operands(lane, reuse, now, issues, needs, arrived);
    const WithParity<Real> leaf = fetch_leaf(lane, reuse, pass.next, has_leaf);

    Operands in = choose_operands(pass, needs, issues, fetched);
    Steps::replace_operands(pass, arrived, in);
    in.w = with_signs_of(pass.factor, in.w);
    if (!issues) continue;
    const Results out = butterfly(pass.operation, in);

    keep_in_workspace(lane, reuse, now, out);
    keep_in_key<Steps>(lane, reuse, pass, now.index, out.result);
    // The walker keeps the sampler's streams from filling.
    const WithParity<Complex> centres = as_centres(out.result).spoiled_if(lane.report.is_damaged);
    scheme.send_centres(pass, now.index, centres);
    if (has_leaf) write_at_once(requests, SampleRequest::of(pass.next, centres, leaf));
  } while (!is_paused);
  return dispatcher.pause();
}

template <unsigned kLane, typename Steps>
void run_butterflies(hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                     hls::stream<WithParity<IntegerPair>>& integers, hls::stream<Ticket>& issued,
                     hls::stream<SampleRequest>& requests, hls::stream<Report>& reports,
                     Steps scheme) {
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

  const Pass pause =
      run_passes(lane, short_passes, long_passes, integers, issued, requests, scheme);
  if (pause.operation == Operation::kWipe) {
    // Only Falcon's keys have a tree, to overwrite that of the key before.
    // GUARD: wipe_tree_of_earlier_key
    const bool leaves_tree = pause.wipe == Wipe::kForLoading && !pause.next.key.is_falcon();
    wipe(lane, leaves_tree ? Wipe::kOneKey : pause.wipe, pause.next.key.slot);
    // GUARD: scrub_lane
    scrub_registers();
  } else {
    hls::fence({long_passes}, {reports});
    reports.write(lane.report);
  }
}

template <unsigned kLane>
void butterfly_unit(hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                    hls::stream<WithParity<IntegerPair>>& integers, hls::stream<Ticket>& issued,
                    hls::stream<SampleRequest>& requests, hls::stream<Report>& reports) {
#pragma HLS INLINE recursive
  run_butterflies<kLane>(short_passes, long_passes, integers, issued, requests, reports,
                         FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_BUTTERFLIES_H_
