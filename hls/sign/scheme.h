// The seam through which a second scheme signs on Falcon's units.
//
// Such a scheme has Falcon's keys and lattice point, and a sampler of its own in place of the tree.
// Four units take its `Steps`, which hold its streams and replace those of the members below that
// the unit calls. It numbers its own steps, operations and destinations from each kOfScheme on.
//
// To read Falcon's path, take every member to be as it is here.
#ifndef FALCON_SIGN_SCHEME_H_
#define FALCON_SIGN_SCHEME_H_

#include "common/job.h"
#include "sign/butterflies/datapath.h"
#include "sign/seats.h"

namespace falcon {
namespace signer {

// What the clerk makes of an attempt that the finisher has measured.
struct AttemptVerdict {
  uint16_t bytes;  // of the signature, or 0 if the attempt failed
  bool gave_up;    // the sampler did
};

// The jobs that go through the finisher while the oldest tries again. Falcon's attempts fail too
// seldom to need any.
struct NoOvertakers {
  void note_retry(Seat /*oldest*/, Key) {}
  bool are_welcome() const { return false; }

  // The next one's way through the finisher, which ends with a verdict to keep.
  template <typename Ledger>
  bool is_one_ready(const Ledger&) const {
    return false;
  }
  void send_one_unless(bool /*is_oldest_ready*/) {}
  bool is_one_with_finisher() const { return false; }
  Seat seat() const { return {}; }
  void keep(AttemptVerdict) {}

  // After an answer, the oldest job may be one of them.
  void note_answer() {}
  bool has_oldest_verdict() const { return false; }
  template <typename Ledger>
  bool is_verdict_due(const Ledger&) const {
    return false;
  }
  AttemptVerdict take_oldest_verdict() { return {}; }

  void wipe() {}
};

struct FalconAlone {
  // ---- In the walker and the sampler

  // rest_while_empty(), for these streams and the scheme's own.
  template <typename... Streams>
  void rest_with(Streams&&... streams) {
    rest_while_empty(streams...);
  }

  // ---- In the walker

  // Takes a ticket that waited for something of the scheme's, and returns whether there was one.
  bool take_ticket(Ticket&) { return false; }
  void note_sampled(Ticket) {}

  // Where the scheme's walk leaves Falcon's.
  static void replace_pass(Ticket, Pass&) {}

  // The passes that follow the LDL* of the tree's root, from its D00 and D11, g, and spare room.
  static constexpr unsigned kExpansionPasses = 0;
  static Pass expansion_pass(Key, Unsigned<4> /*step*/, Address /*norms*/, Address /*g*/,
                             Address /*scratch*/) {
    return {};
  }

  // ---- In the butterflies

  // The scheme's streams of a lane, and of the lanes after it.
  FalconAlone in_lane(unsigned /*member*/) const { return {}; }

  static Needs needs_of(Operation operation) { return signer::needs_of(operation); }
  bool lacks_word(Source) { return false; }
  void receive(Source, bool /*issues*/, Arrivals&) {}
  static void replace_operands(const Pass&, const Arrivals&, Operands&) {}

  // Sends a ticket elsewhere than to the walker, and returns whether it did.
  bool divert(Ticket) { return false; }

  // For a pass whose every result is two centres.
  static bool goes_to_sampler(Destination) { return false; }
  void send_centres(const Pass&, unsigned /*index*/, WithParity<Complex>) {}

  // ---- In the divider

  // For a pass that keeps scale * sqrt(|the result's real part|) in its factor's place.
  static bool keeps_root(Destination) { return false; }
  static Real scale_of_root(Key) { return 0; }

  // Whether this result refuses the key.
  static bool is_out_of_range(Destination, Key, Complex) { return false; }

  // ---- In the sampler

  // For one lane of its group. A context may have one request under way.
  bool has_request(unsigned /*member*/) { return false; }
  SampleRequest take_request(unsigned /*member*/) { return {}; }
  void keep_samples(Member, const SampleReply&) {}
  static bool resumes_walk(Ticket) { return true; }

  // ---- In the clerk

  // Gets the seed of each of the scheme's attempts, after begin_attempt().
  struct SeedCopies {
    void write(CheckedWord) {}
  } seed_copies;
  void begin_attempt(Context, Key, WordStream& /*fenced_after*/) {}
  void begin_wipe() {}
  // Whether one more attempt may begin, although a later retry would wait behind it.
  template <typename Queue>
  bool spares_retries(const Queue&) const {
    return true;
  }
  NoOvertakers overtakers;

  // fence_in_all_lanes(), for these and the scheme's own.
  template <typename... Objects>
  void fence_with(Objects&... objects) {
    fence_in_all_lanes(objects...);
  }

  static uint32_t norm_bound(Key key) { return squared_norm_bound(key.logn()); }
  static bool negates_signature(Key) { return false; }
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SCHEME_H_
