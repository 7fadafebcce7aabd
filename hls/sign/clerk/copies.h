// The clerk's loops, which move a job's point and words into the ledger and out of it.
#ifndef FALCON_SIGN_CLERK_COPIES_H_
#define FALCON_SIGN_CLERK_COPIES_H_

#include "sign/clerk/ledger.h"
#include "sign/clerk/links.h"

namespace falcon {
namespace signer {

inline void receive_words(Ledger& ledger, CheckedStream& words, Seat seat, Unsigned<7> first,
                          Unsigned<7> end) {
#pragma HLS INLINE off
receive_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1
    ledger.word(seat, index) = words.read();
  }
}

// To a lane's generator, or else to the writer. Returns whether a word had the wrong parity.
template <typename Steps>
bool send_words(Ledger& ledger, SeedStreams seeds, typename Steps::SeedCopies copies,
                WordStream& to_writer, Seat seat, bool is_seed, Lane lane, bool is_falcon,
                Unsigned<7> first, Unsigned<7> end) {
#pragma HLS INLINE off
  bool is_damaged = false;
send_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const CheckedWord word = ledger.word(seat, index);
    is_damaged |= word.is_damaged();
    if (is_seed) {
      write_to_lane(seeds, lane, word);
      if (!is_falcon) copies.write(word);
    } else {
      to_writer.write(word.value);
    }
  }
  return is_damaged;
}

inline void receive_point(Ledger& ledger, ResidueStream& residues, Seat seat, Key key) {
receive_point:
  for (Unsigned<11> index = 0; index != key.degree(); index += kResidueGroup) {
#pragma HLS PIPELINE II = 1
    const unsigned row = ledger.row_of(seat, key, index);
    const CheckedResidues group = residues.read();
    for (unsigned quarter = 0; quarter < Ledger::kQuarters; ++quarter) {
#pragma HLS UNROLL
      if (quarter == ledger.quarter_of(key, index)) ledger.points[quarter][row] = group;
    }
  }
}

// The finisher checks its parity.
inline void send_point_to_finisher(const Ledger& ledger, ResidueStream& points, Seat seat,
                                   Key key) {
send_point_to_finisher:
  for (Unsigned<11> index = 0; index != key.degree(); index += kResidueGroup) {
#pragma HLS PIPELINE II = 1 style = flp
    const unsigned row = ledger.row_of(seat, key, index);
    CheckedResidues group = ledger.points[0][row];
    for (unsigned quarter = 1; quarter < Ledger::kQuarters; ++quarter) {
#pragma HLS UNROLL
      const CheckedResidues other = ledger.points[quarter][row];
      if (quarter == ledger.quarter_of(key, index)) group = other;
    }
    points.write(group);
  }
}

// The words j and j + n/4, for each butterfly of the FFT's first layer. Returns whether a word had
// the wrong parity.
inline bool send_point_to_lane(const Ledger& ledger, IntegerStreams integers, Lane lane, Seat seat,
                               Key key) {
  bool is_damaged = false;
send_point_to_lane:
  for (Unsigned<9> j = 0; j != key.words() / 2; ++j) {
#pragma HLS PIPELINE II = 1 style = flp
    Residue c[Ledger::kQuarters];
#pragma HLS ARRAY_PARTITION variable = c complete
    for (unsigned quarter = 0; quarter < Ledger::kQuarters; ++quarter) {
#pragma HLS UNROLL
      const CheckedResidues group = ledger.points[quarter][ledger.row_of(seat, key, j)];
      is_damaged |= group.is_damaged();
      for (unsigned i = 0; i < kResidueGroup; ++i) {
#pragma HLS UNROLL
        if (i == 0 || i == j % kResidueGroup) c[quarter] = residue_at(group, i);
      }
    }
    const IntegerPair u = {c[0], c[2]};
    const ShortComplex v = {ShortReal::of(c[1]), ShortReal::of(c[3])};
    write_to_lane(integers, lane, {with_parity(u), with_parity(v)});
  }
  return is_damaged;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_COPIES_H_
