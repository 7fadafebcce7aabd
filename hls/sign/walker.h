// The walker of a lane: turns each ticket that reaches it into that signature's next pass.
#ifndef FALCON_SIGN_WALKER_H_
#define FALCON_SIGN_WALKER_H_

#include "common/units.h"
#include "sign/expand_key.h"
#include "sign/ff_sampling.h"
#include "sign/sampler.h"
#include "solmae/sample.h"

namespace falcon {
namespace signer {

inline Pass pause_for(Operation operation, Chore chore) {
  Pass pass = {};
  pass.operation = operation;
  pass.wipe = chore.wipe;
  pass.next.key = chore.key;
  return pass;
}

// Tickets come from the sampler, from the butterflies, and from the clerk for a new attempt.
// SOLMAE's also come from the perturbation unit, and `unsampled` ones wait until the sampler has
// room.
inline void walker_unit(hls::stream<SampleReply>& sampled, hls::stream<Ticket>& issued,
                        hls::stream<Ticket>& started, hls::stream<Chore>& chores,
                        hls::stream<Pass>& passes, hls::stream<SamplerNotice>& notices,
                        hls::stream<Ticket>& perturbable, hls::stream<Ticket>& unsampled) {
#pragma HLS INLINE recursive
  Below<solmae::kPolynomialsAtSampler + 1> room = solmae::kPolynomialsAtSampler;
walk:
  while (chores.empty()) {
#pragma HLS PIPELINE II = 1 style = flp
    room != 0 ? rest_while_empty(sampled, issued, started, chores, perturbable, unsampled)
              : rest_while_empty(sampled, issued, started, chores, perturbable);
    SampleReply reply = {};
    if (!sampled.empty()) {
      reply = sampled.read();
      if (reply.ticket.key.is_solmae()) ++room;
    } else if (kHasSolmae && room != 0 && !unsampled.empty()) {
      reply.ticket = unsampled.read();
      --room;
    } else if (kHasSolmae && !perturbable.empty()) {
      reply.ticket = perturbable.read();
    } else if (!issued.empty()) {
      reply.ticket = issued.read();
    } else if (!started.empty()) {
      reply.ticket = started.read();
    }
    Pass pass = next_pass(reply.ticket, reply.z);
    if (solmae::is_own_step(reply.ticket)) pass = solmae::next_pass(reply.ticket);
    if (reply.ticket.step != Step::kNone) passes.write(pass);
    if (reply.ticket.step == Step::kLoadPoint) notices.write({false, reply.ticket.context});
  }

  const Chore chore = chores.read();
  notices.write({true, 0});
  passes.write(pause_for(Operation::kWipe, chore));
  hls::fence({notices}, {passes});
  if (chore.wipe == Wipe::kForLoading) KeyExpansion(chore.key).run(passes);
  passes.write(pause_for(Operation::kReport, chore));
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_H_
