// The walker of a lane: turns each ticket that reaches it into that signature's next pass.
#ifndef FALCON_SIGN_WALKER_WALKER_H_
#define FALCON_SIGN_WALKER_WALKER_H_

#include "common/units.h"
#include "sign/butterflies/pass_cursor.h"
#include "sign/sampler/sampler.h"
#include "sign/scheme.h"
#include "sign/walker/expand_key.h"
#include "sign/walker/ff_sampling.h"
#include "sign/walker/target.h"

namespace falcon {
namespace signer {

// The first lane's passes also erase the keys: a page with each part of the workspace.
template <bool kErasesKeys>
void clear_lane(Chore chore, hls::stream<Pass>& passes) {
  static_assert(2 * kKeyWordDepth <= kMaxWords, "a pass outlasts a sweep");
  static_assert(kWorkspaceParts <= kKeyPages, "one slot's passes cover the workspace");
  const bool all = kErasesKeys && chore.wipe == Wipe::kAllKeys;
  const unsigned first = all ? 0 : +chore.key.slot, end = all ? kKeySlots : first + 1;
  // This pass outlasts the sweep that the chore before left in the stream to the divider.
  // GUARD: outlast_sweep
  if (kErasesKeys) send_pass<kForChore>(passes, clear_workspace(0));
clear_slots:
  for (Below<kKeySlots + 1> slot = first; slot != end; ++slot) {
#pragma HLS PIPELINE off
  clear_pages:
    for (Below<kKeyPages + 1> page = 0; page != (kErasesKeys ? kKeyPages : kWorkspaceParts);
         ++page) {
#pragma HLS PIPELINE off
      // GUARD: wipe_workspace
      Pass pass = clear_workspace(page % kWorkspaceParts);
      if (kErasesKeys) {
        pass.destination = Destination::kErased;
        pass.factor.page = page;
        pass.next.key.slot = slot;
      }
      send_pass<kForChore>(passes, pass);
    }
  }
}

template <bool kEndsChore>
void pause_lane(hls::stream<Pass>& passes) {
  Pass pass = clear_workspace(0);
  pass.last = 0;
  pass.destination = Destination::kEndOfChore;
  if (kEndsChore) send_pass<kForChore>(passes, pass);
  pass = {};
  pass.operation = Operation::kPause;
  send_pass<kForChore>(passes, pass);
}

// Tickets come from the sampler, with its samples; from the butterflies; and from the clerk, for a
// new attempt. If none waits, the step is kNone.
template <typename Steps>
SampleReply take_ticket(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                        hls::stream<Ticket>& started, Steps& scheme) {
  SampleReply reply = {};
  if (!sampled.empty()) {
    reply = sampled.read();
    scheme.note_sampled(reply.ticket);
  } else if (scheme.take_ticket(reply.ticket)) {
    return reply;
  } else if (!issued.empty()) {
    reply.ticket = issued.read();
  } else if (!started.empty()) {
    reply.ticket = started.read();
  }
  return reply;
}

template <typename Steps>
Pass next_pass(Ticket ticket, IntegerPair samples) {
  Pass pass = target_pass(ticket);
  if (is_in_ff_sampling(ticket.step)) pass = ff_sampling_pass(ticket);
  pass.z = samples;
  Steps::replace_pass(ticket, pass);
  return pass;
}

// Each stream has only the bits that its kind of pass can set.
inline Pass as_long(Pass pass) {
  pass.z = {};
  pass.has_leaf = false;
  return pass;
}

inline Pass as_short(Pass pass) {
  pass.source = {};
  pass.destination = Destination::kWorkspace;
  pass.last = index_below<kLongPass>(pass.last);
  pass.factor.shift = 0;
  return pass;
}

// Runs from one wipe to the next.
template <bool kExpandsKeys, typename Steps>
void run_walker(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                hls::stream<Ticket>& started, hls::stream<Chore>& chores,
                hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                hls::stream<SamplerNotice>& notices, Steps scheme) {
walk:
  while (chores.empty()) {
#pragma HLS PIPELINE II = 1 style = flp
    scheme.rest_with(sampled, issued, started, chores);
    const SampleReply reply = take_ticket(sampled, issued, started, scheme);
    const Pass pass = next_pass<Steps>(reply.ticket, reply.z);
    if (reply.ticket.step != Step::kNone && is_long(pass))
      write_at_once(long_passes, as_long(pass));
    if (reply.ticket.step != Step::kNone && !is_long(pass))
      write_at_once(short_passes, as_short(pass));
    if (reply.ticket.step == Step::kLoadPoint)
      write_at_once(notices, {false, reply.ticket.context});
  }

  const Chore chore = chores.read();
  notices.write({true, 0});
  hls::fence({notices, short_passes}, {long_passes});
  // GUARD: wipe_before_loading
  clear_lane<kExpandsKeys>(chore, long_passes);
  if (kExpandsKeys && chore.wipe == Wipe::kForLoading)
    KeyExpansion<Steps>(chore.key).run(long_passes);
  pause_lane<kExpandsKeys>(long_passes);
  scrub_registers();
}

template <bool kExpandsKeys>
void walker_unit(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                 hls::stream<Ticket>& started, hls::stream<Chore>& chores,
                 hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes,
                 hls::stream<SamplerNotice>& notices) {
#pragma HLS INLINE recursive
  run_walker<kExpandsKeys>(sampled, issued, started, chores, short_passes, long_passes, notices,
                           FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_WALKER_H_
