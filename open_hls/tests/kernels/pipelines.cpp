// Pipelined loops: initiation intervals, recurrences, exits and memory dependences.
#include "support.h"

namespace {

constexpr int kWords = 2;

// Zero iterations, fewer than the pipeline's depth, and more.
unsigned trip_count(Stream& in) { return in.read() & 15; }

void deep(Stream& in, Stream& out) {
  const unsigned count = trip_count(in);
  uint64_t last = 0;
  for (unsigned i = 0; i < count; ++i) {
#pragma HLS PIPELINE II = 1
    const uint64_t word = in.read();
    last = word * word * word + i;
    out.write(last ^ word);
  }
  out.write(last);
}

void interval_of_three(Stream& in, Stream& out) {
  uint64_t sum = 0;
  for (unsigned left = trip_count(in); left != 0; --left) {
#pragma HLS pipeline ii = kWords + 1
    const uint64_t a = in.read();
    const uint64_t b = in.read();
    const uint64_t product = a * b * a;
    out.write(a);
    if (b & 1) out.write(b + left * kWords);
    sum = fold(sum, product);
  }
  out.write(sum);
}

void conditional_streams(Stream& in, Stream& out) {
  uint64_t pending = 0;
  for (int i = 0; i < 12; ++i) {
#pragma HLS PIPELINE II = 1
    pending = pending & 3 ? pending >> 2 : in.read();
    const uint64_t square = pending * pending;
    if (square >> 20 & 1) {
      out.write(square);
    } else if (i & 1) {
      out.write(i);
    }
  }
  out.write(pending);
}

// Values that cross one, two and three iterations, and one that is ready only late.
void recurrences(Stream& in, Stream& out) {
  uint64_t newest = 1, older = 2, oldest = 3, late = 4, sum = 0;
  const unsigned count = trip_count(in);
  for (unsigned i = 0; i < count; ++i) {
#pragma HLS PIPELINE II = 1
    const uint64_t word = in.read();
    const uint64_t next = oldest + word;
    oldest = older;
    older = newest;
    newest = next;
    sum += late;
    late = word * next;
    out.write(sum ^ oldest);
  }
  out.write(fold(fold(fold(newest, older), oldest), late));
}

void long_recurrence(Stream& in, Stream& out) {
  uint64_t state = in.read();
  for (unsigned left = trip_count(in); left != 0; --left) {
#pragma HLS PIPELINE II = 4
    state = state * (in.read() | 1) + 1;
    out.write(state * state);
  }
  out.write(state);
}

// Nothing after an exit may take effect, and each exit hands over its own values.
void early_exits(Stream& in, Stream& out) {
  static uint32_t seen[16];
  uint64_t sum = 0;
  int i = 0;
  for (; i < 10; ++i) {
#pragma HLS PIPELINE II = 1
    const uint64_t word = in.read();
    if ((word & 15) == 3) break;
    sum += word * word;
    if ((word & 15) == 4) {
      sum = ~sum;
      break;
    }
    if ((word & 15) == 5) continue;
    seen[i] = uint32_t(sum);
    if ((word & 31) == 6) return out.write(word * sum);
    out.write(sum);
  }
  out.write(fold(sum, i) + seen[i]);
}

void exit_decided_late(Stream& in, Stream& out) {
  static uint8_t next[128];
  for (int i = 0; i < 128; ++i) {
#pragma HLS PIPELINE II = 1
    next[i] = in.read() & 127;
  }
  unsigned node = 0, steps = 0;
  do {
#pragma HLS PIPELINE II = 2
    node = next[node];
    out.write(node);
  } while (++steps < 20 && node % 8 != 1);
  out.write(steps);
}

void restarted(Stream& in, Stream& out) {
  uint64_t sum = 0;
  for (unsigned row = 0; row < 4; ++row) {
    for (unsigned column = 0; column < row; ++column) {
#pragma HLS PIPELINE II = 2
      uint64_t word = in.read();
      for (int step = 0; step < 3; ++step) {
#pragma HLS UNROLL
        word = word * 0x10001 + row;
      }
      sum = fold(sum, word);
    }
    out.write(sum);
  }
}

// Neighbouring iterations often update the same element.
void histogram(Stream& in, Stream& out) {
  static uint16_t in_luts[4];
  static uint16_t in_block[100];
  for (int i = 0; i < 12; ++i) {
#pragma HLS PIPELINE II = 1
    out.write(++in_luts[in.read() & 3]);
  }
  for (int i = 0; i < 12; ++i) {
#pragma HLS PIPELINE II = 2
    out.write(++in_block[in.read() & 3]);
  }
}

void declared_dependences(Stream& in, Stream& out) {
  static uint64_t data[128];
  const uint64_t factor = in.read() | 1;
  for (int i = 0; i < 24; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter false
    data[i] = data[i] * factor + i;
  }
  for (int i = 8; i < 32; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter true distance = 8
    data[i] = data[i - 8] * factor + 1;
  }
  const unsigned offset = 64 | (factor & 31);
  for (unsigned i = 0; i < 32; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter false
#pragma HLS DEPENDENCE variable = data intra false
    data[offset + i] = factor * factor * i;
    out.write(data[i]);
  }
  out.write(data[offset + 31]);
}

// A chain that is longer than the interval, cut into stages by hand.
void explicit_stages(Stream& in, Stream& out) {
  uint32_t fetched = 0, squared = 0;
  bool has_fetched = false, has_squared = false;
  for (int sent = 0; sent < 6;) {
#pragma HLS PIPELINE II = 1
    if (has_squared) {
      out.write(squared);
      ++sent;
    }
    has_squared = has_fetched && (fetched & 3) != 2;
    squared = fetched * fetched;
    fetched = uint16_t(in.read());
    has_fetched = true;
  }
}

bool is_busy() { return false; }

// A state machine whose latch LLVM rebuilds: inner loops unroll, and the test has several parts.
uint64_t stir(Stream& in, unsigned words, bool finishing) {
#pragma HLS INLINE off
  static uint32_t lanes[3];
#pragma HLS ARRAY_PARTITION variable = lanes complete
  static uint8_t rounds;
  bool has_words = words != 0;
  do {
#pragma HLS PIPELINE II = 1
    const bool ready = rounds == 0;
    const bool takes = ready && has_words;
    const bool finishes = ready && !has_words && finishing;
    uint32_t word = 0;
    if (takes) word = uint32_t(in.read());
    for (int i = 0; i < 3; ++i) {
#pragma HLS UNROLL
      lanes[i] = (lanes[i] << 1 | lanes[i] >> 31) ^ word >> i;
    }
    rounds = ready ? word & 3 : (rounds - 1) & 3;
    if (takes) {
      has_words = words != 1;
      --words;
    }
    if (finishes) finishing = false;
  } while (has_words || finishing || is_busy());
  return fold(fold(lanes[0], lanes[1]), lanes[2]);
}

void state_machine(Stream& in, Stream& out) {
  const unsigned words = trip_count(in);
  out.write(stir(in, words, false));
  out.write(stir(in, words & 1, true));
}

}  // namespace

void top(Stream& in, Stream& out) {
  switch (in.read()) {
    KERNEL(0, deep);
    KERNEL(1, interval_of_three);
    KERNEL(2, conditional_streams);
    KERNEL(3, recurrences);
    KERNEL(4, long_recurrence);
    KERNEL(5, early_exits);
    KERNEL(6, exit_decided_late);
    KERNEL(7, restarted);
    KERNEL(8, histogram);
    KERNEL(9, declared_dependences);
    KERNEL(10, explicit_stages);
    KERNEL(11, state_machine);
    default:
      break;
  }
}
