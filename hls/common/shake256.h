// SHAKE256 (FIPS 202) as a unit of its own, so that a core has one Keccak however many places hash.
//
// A client sends commands and input down one stream, with the functions of namespace shake, and
// reads the output from another. A block of 17 words takes 41 cycles: 17 to move and 24 rounds.
// Within a long input it takes 24, since each block arrives during the rounds of the one before.
#ifndef FALCON_COMMON_SHAKE256_H_
#define FALCON_COMMON_SHAKE256_H_

#include <stdint.h>

#include "common/job.h"
#include "common/keccak.h"
#include "common/parity.h"
#include "common/sized.h"
#include "common/units.h"

namespace falcon {
namespace shake {

constexpr unsigned kRateWords = 17;

using WordPosition = Unsigned<5>;  // 0..16: the words of this block that are absorbed or squeezed
using WordCount = Unsigned<29>;    // enough for the longest section of a job

enum class Request : uint8_t { kStart, kAbsorb, kFinish, kSqueeze, kSave, kRestore, kWipe };

// A command is one word of the stream that also carries the input.
struct Command {
  Request request;
  WordCount count;

  uint64_t packed() const { return uint64_t{count} << 3 | uint8_t(request); }
  static Command unpack(uint64_t word) { return {Request(word % 8), WordCount::wrap(word >> 3)}; }
};

inline void put(CheckedStream& to_shake, uint64_t word) { to_shake.write(with_parity(word)); }

inline void send(CheckedStream& to_shake, Request request, WordCount count = 0) {
  put(to_shake, Command{request, count}.packed());
}

// Begins a new hash.
inline void start(CheckedStream& to_shake) { send(to_shake, Request::kStart); }

// The caller then puts this many words of input.
inline void absorb(CheckedStream& to_shake, WordCount words) {
  send(to_shake, Request::kAbsorb, words);
}

// Absorbs the next `bytes` of the job, which must be whole words unless they end the input.
inline void absorb_section(CheckedStream& to_shake, WordStream& job, uint32_t bytes,
                           bool ends_input) {
#pragma HLS INLINE off
  absorb(to_shake, bytes / 8);
absorb_section:
  for (WordCount left = bytes / 8; left != 0; --left) {
#pragma HLS PIPELINE II = 1 style = flp
    put(to_shake, job.read());
  }
  if (!ends_input) return;
  constexpr uint64_t kSuffix = 0x1F;  // SHAKE's four ones, and the first bit of pad10*1
  const unsigned tail_bytes = bytes % 8;
  const uint64_t tail = tail_bytes != 0 ? first_bytes(job.read(), tail_bytes) : 0;
  send(to_shake, Request::kFinish);
  put(to_shake, tail | kSuffix << (8 * tail_bytes));
}

// The unit writes the next `words` of output, all of which must be read.
inline void squeeze(CheckedStream& to_shake, WordCount words) {
  send(to_shake, Request::kSqueeze, words);
}

// The unit writes its WordPosition and then its kKeccakLanes words of state. The hash ends there.
inline void save(CheckedStream& to_shake) { send(to_shake, Request::kSave); }

// Goes on with a saved hash. The caller then puts its kKeccakLanes words.
inline void restore(CheckedStream& to_shake, WordPosition position) {
  send(to_shake, Request::kRestore, position);
}

// The unit forgets everything, and writes `zeros` words of zero, all of which must be read. As many
// as the output stream is deep wipe that too.
inline void wipe(CheckedStream& to_shake, WordCount zeros = 0) {
  send(to_shake, Request::kWipe, zeros);
}

}  // namespace shake

// A block of input that arrives while the state is permuted, and is XORed into the last round's
// result. It takes flip-flops only: `offered` is zero in the other rounds, so a bit of the state
// needs no further select, and still fits the LUT that computes chi.
struct BlockAhead {
  uint64_t arriving[shake::kRateWords];
  uint64_t offered[shake::kRateWords];

  void shift_in(uint64_t word) {
    for (unsigned i = 0; i < shake::kRateWords; ++i) {
#pragma HLS UNROLL
      arriving[i] = i + 1 < shake::kRateWords ? arriving[i + 1] : word;
    }
  }

  void offer_if(bool is_due) {
    for (unsigned i = 0; i < shake::kRateWords; ++i) {
#pragma HLS UNROLL
      offered[i] = is_due ? arriving[i] : 0;
    }
  }

  void wipe() {
    for (unsigned i = 0; i < shake::kRateWords; ++i) {
#pragma HLS UNROLL
      arriving[i] = offered[i] = 0;
    }
  }
};

// The sponge. Its 17 words of rate are a circular shift register, which spares it a multiplexer
// over them: each step takes the first word out, XORs the input into it, and puts it back last.
// After 17 steps every word is in its place again, and the permutation runs.
//
// With kForMessages it reads a block ahead, and can save and restore a hash, by shifting through
// all 25 words. Only with kSavesApart do those go to a stream of their own.
template <bool kForMessages, bool kSavesApart = false>
class Shake256 {
 public:
  void serve(CheckedStream& commands, CheckedStream& output) { serve(commands, output, output); }

  // Carries out one command.
  void serve(CheckedStream& commands, CheckedStream& output, CheckedStream& saved) {
#pragma HLS ARRAY_PARTITION variable = state_ complete
#pragma HLS ARRAY_PARTITION variable = ahead_.arriving complete
#pragma HLS ARRAY_PARTITION variable = ahead_.offered complete
    using shake::Request;
    const CheckedWord packed = commands.read();
    const shake::Command command = shake::Command::unpack(packed.value);
    const auto is = [command](Request request) { return command.request == request; };
    const bool saves = kForMessages && is(Request::kSave);
    const bool restores = kForMessages && is(Request::kRestore);

    Transfer transfer;
    transfer.reads = is(Request::kAbsorb) || is(Request::kFinish) || restores;
    transfer.reads_ahead = kForMessages && is(Request::kAbsorb);
    transfer.pads = is(Request::kFinish);
    transfer.writes = is(Request::kSqueeze) || is(Request::kWipe) || (saves && !kSavesApart);
    transfer.saves = saves && kSavesApart;
    transfer.replaces = saves || restores;
    transfer.advances = !saves && !restores && !is(Request::kWipe);
    transfer.words = saves || restores ? kKeccakLanes
                     : transfer.pads   ? shake::kRateWords - position_
                                       : +command.count;

    if (is(Request::kStart) || is(Request::kWipe) || restores) clear();
    is_damaged_ |= packed.is_damaged();
    if (restores) position_ = command.count;
    if (saves) saved.write(with_parity(uint64_t{position_}));
    if (transfer.words != 0) run(transfer, commands, output, saved);
    if (is(Request::kWipe)) scrub_registers();
  }

 private:
  struct Transfer {
    shake::WordCount words;
    bool reads;        // the input comes from the stream, and is zero otherwise
    bool reads_ahead;  // whole blocks of it may arrive during the rounds
    bool pads;         // only the first word is read, and the block ends with pad10*1's last bit
    bool writes;       // to `output`
    bool saves;        // to `saved`
    bool replaces;     // the input takes the place of the whole state
    bool advances;     // the words count towards a block
  };

  // Inlined, it would make a copy of the state wherever a command takes two cycles to decode.
  void clear() {
#pragma HLS INLINE off
    for (unsigned i = 0; i < kKeccakLanes; ++i) {
#pragma HLS UNROLL
      state_[i] = 0;
    }
    // GUARD: wipe_block_ahead
    if (kForMessages) ahead_.wipe();
    position_ = round_ = 0;
    permuting_ = is_damaged_ = false;
  }

  // Each cycle is a round or a word. A full block's rounds wait until another word has to move.
  // The last words of a transfer are never read ahead, so it ends with a word.
  void run(Transfer transfer, CheckedStream& input, CheckedStream& output, CheckedStream& saved) {
    constexpr unsigned kPlenty = 32;  // over a block and a word, and cheap to compare with
    shake::WordCount left = transfer.words;
    bool has_input = transfer.reads, reads = has_input && !permuting_;
    bool takes_block = false;  // during these rounds
    bool finished = false;
  sponge:
    do {
#pragma HLS PIPELINE II = 1 style = flp
      CheckedWord arrived = unspecified<CheckedWord>();
      if (reads) arrived = input.read();
      const bool is_round = permuting_, moves_word = !is_round | reads;
      const bool is_last_round = round_ == kKeccakRounds - 1;
      const bool is_last_word = position_ == shake::kRateWords - 1;
      const bool fills_block =
          is_round ? is_last_round & takes_block : is_last_word & transfer.advances;
      const bool takes_next_block = fills_block & transfer.reads_ahead & (left >= kPlenty);
      const bool block_goes_on = takes_block & (round_ < shake::kRateWords - 1);
      const bool block_is_due = takes_block & (round_ == kKeccakRounds - 2);

      if (is_round) {
        run_round();
        round_ = is_last_round ? 0 : round_ + 1;
      } else {
        send_first_word(transfer, output, saved);
        const uint64_t last_bit = uint64_t{transfer.pads && is_last_word} << 63;
        shift((reads ? arrived.value : 0) ^ last_bit, transfer.replaces);
        if (transfer.advances) position_ = is_last_word ? 0 : position_ + 1;
        has_input &= !transfer.pads;
      }
      if (kForMessages) {
        ahead_.offer_if(block_is_due);
        if (reads) ahead_.shift_in(arrived.value);
      }

      is_damaged_ |= reads & arrived.is_damaged();
      permuting_ = fills_block | (is_round & !is_last_round);
      takes_block = takes_next_block | (takes_block & !is_last_round);
      reads = takes_next_block | block_goes_on | (has_input & !permuting_);
      finished = !is_round & (left == 1);
      if (moves_word) --left;
    } while (!finished);
  }

  void run_round() {
    uint64_t next[kKeccakLanes];
#pragma HLS ARRAY_PARTITION variable = next complete
    keccak_round(state_, next, round_);
    for (unsigned i = 0; i < kKeccakLanes; ++i) {
#pragma HLS UNROLL
      state_[i] = kForMessages && i < shake::kRateWords ? next[i] ^ ahead_.offered[i] : next[i];
    }
  }

  void send_first_word(Transfer transfer, CheckedStream& output, CheckedStream& saved) const {
    const CheckedWord word = with_parity(state_[0]).spoiled_if(is_damaged_);
    if (transfer.saves) saved.write(word);
    if (transfer.writes) output.write(word);
  }

  void shift(uint64_t word, bool whole_state) {
    const uint64_t first = state_[0];
    for (unsigned i = 0; i + 1 < kKeccakLanes; ++i) {
#pragma HLS UNROLL
      if (i + 1 < shake::kRateWords || whole_state) state_[i] = state_[i + 1];
    }
    if (whole_state) {
      state_[kKeccakLanes - 1] = word;
    } else {
      state_[shake::kRateWords - 1] = first ^ word;
    }
  }

  uint64_t state_[kKeccakLanes];
  BlockAhead ahead_;
  shake::WordPosition position_;
  bool permuting_;
  bool is_damaged_;  // a word of this hash came with the wrong parity
  Unsigned<5> round_;
};

// The function of an hls::task.
static inline void shake256_unit(CheckedStream& commands, CheckedStream& output) {
#pragma HLS INLINE recursive
  static Shake256<true> sponge;
  sponge.serve(commands, output);
}

}  // namespace falcon

#endif  // FALCON_COMMON_SHAKE256_H_
