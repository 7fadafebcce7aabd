// The clerk's streams, which each of its steps is handed together.
#ifndef FALCON_SIGN_CLERK_LINKS_H_
#define FALCON_SIGN_CLERK_LINKS_H_

#include "sign/depths.h"
#include "sign/finisher/finisher.h"
#include "sign/reader/reader.h"
#include "sign/writer/writer.h"

namespace falcon {
namespace signer {

struct ClerkLinks {
  // From the reader, and the alarm to it.
  hls::stream<Order>& orders;
  ResidueStream& residues;
  CheckedStream& words;
  hls::stream<bool>& alarms;

  // To each lane, and from it.
  std::decay_t<StartStreams> starts;
  std::decay_t<ChoreStreams> chores;
  std::decay_t<IntegerStreams> integers;
  std::decay_t<SeedStreams> seeds;
  std::decay_t<ProgressStreams> progress;
  std::decay_t<ReportStreams> reports;

  // To the finisher, and from it.
  hls::stream<Errand>& errands;
  ResidueStream& points;
  BasisStream& basis;
  hls::stream<Outcome>& outcomes;

  // To the writer.
  hls::stream<Instruction>& instructions;
  WordStream& to_writer;
};

inline void answer(ClerkLinks& links, Status status, unsigned bytes = 0) {
  links.instructions.write({Instruction::kAnswer, {}, 0, status, bytes});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LINKS_H_
