// One lane of a butterfly unit: its streams, and what it does in a cycle.
#ifndef FALCON_SIGN_BUTTERFLIES_LANE_H_
#define FALCON_SIGN_BUTTERFLIES_LANE_H_

#include "sign/depths.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

// The streams of a lane, and of the lanes after it.
struct LaneLinks {
  std::decay_t<PassStreams> short_passes, long_passes;
  std::decay_t<IntegerStreams> integers;
  std::decay_t<TicketStreams> issued;
  std::decay_t<RequestStreams> requests;

  LaneLinks of_lane(unsigned member) const {
    return {short_passes + member, long_passes + member, integers + member, issued + member,
            requests + member};
  }
};

class ButterflyLane {
 public:
  bool is_paused() const { return dispatcher_.is_paused(); }
  bool is_idle() const { return dispatcher_.is_idle() && !has_ticket_; }
  Demands demands() const { return dispatcher_.demands(); }

  // Takes the next butterfly, if there is one. A lane that is held, or lacks a word of a stream,
  // stands still, and the others go on. A pass from the clerk uses no key, and is never held.
  template <typename Steps>
  Turn take_turn(bool is_held, LaneLinks links, Steps scheme) {
    Turn turn = {false, dispatcher_.place(), {}, {}};
    const Pass& pass = turn.at.pass;
    const Source source = demands().source;
    const bool has_integers = has_word_for(source.is_clerk, *links.integers);
    const bool moves = source.is_clerk ? has_integers : !(is_held | scheme.lacks_word(source));
    const bool takes_integers = dispatcher_.issues() & source.is_clerk & has_integers;
    const bool frees_ticket = moves && dispatcher_.frees_ticket();
    turn.issues = moves && dispatcher_.issues();
    turn.needs = Steps::needs_of(pass.operation);
    const Dispatcher next = dispatcher_.after_cycle(moves, *links.short_passes, *links.long_passes);
    if (moves) dispatcher_ = next;

    turn.arrived = unspecified<Arrivals>();
    turn.arrived.wants_integers = source.is_clerk;
    turn.arrived.has_integers = turn.arrived.has_v = takes_integers;
    turn.arrived.has_word = false;
    if (takes_integers) turn.arrived.integers = read_at_once(*links.integers);
    scheme.receive(source, turn.issues, turn.arrived);

    // A ticket goes back in the cycle after it is freed, unless it goes to the sampler with the
    // result, or the walk is over.
    if (has_ticket_ && !scheme.divert(ticket_)) write_at_once(*links.issued, ticket_);
    const bool is_sampled = pass.has_leaf || Steps::goes_to_sampler(pass.destination);
    has_ticket_ = frees_ticket && !is_sampled && pass.next.step != Step::kNone;
    ticket_ = pass.next;
    return turn;
  }

 private:
  Dispatcher dispatcher_;
  Ticket ticket_ = unspecified<Ticket>();
  bool has_ticket_ = false;
};

template <typename Steps>
bool goes_to_divider(const Turn& turn) {
  const Destination destination = turn.at.pass.destination;
  return turn.issues && destination != Destination::kWorkspace &&
         !Steps::goes_to_sampler(destination);
}

// Does a lane's butterfly, and returns the result if that leaves the workspace.
template <typename Steps>
WithParity<Complex> run_butterfly(GroupMemories& group, unsigned member, bool expands_keys,
                                  const Turn& turn, Complex key_word,
                                  ReuseCheck<kButterflyLatency>& reuse) {
#ifndef __SYNTHESIS__
  if (!turn.issues) return {};  // Hardware gives its operators zeros instead.
#endif
  const Pass& pass = turn.at.pass;
  const Fetched fetched = fetch_operands(group.workspace, member, turn, key_word, reuse);
  group.is_damaged |= fetched.words.is_damaged || turn.arrived.is_damaged();

  Operands in = choose_operands(pass, turn.needs, turn.issues, expands_keys, fetched);
  Steps::replace_operands(pass, turn.arrived, in);
  in.w = with_signs_of(pass.factor, in.w);
  if (!turn.issues) return unspecified<WithParity<Complex>>();
  return keep_in_workspace(group.workspace, member, turn.at, butterfly(pass.operation, in), reuse);
}

// The walker keeps the sampler's streams from filling.
template <typename Steps>
void send_to_sampler(const Turn& turn, WithParity<Complex> centres, WithParity<Real> leaf,
                     LaneLinks links, Steps scheme) {
  const Pass& pass = turn.at.pass;
  if (turn.issues) scheme.send_centres(pass, turn.at.index, centres);
  if (turn.leaf().is_used)
    write_at_once(*links.requests, SampleRequest::of(pass.next, centres, leaf));
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_LANE_H_
