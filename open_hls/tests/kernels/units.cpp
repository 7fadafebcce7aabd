// A network of tasks. The first word of a job names a route through it; units_bench.cpp queues many
// jobs at once. Each route would deadlock, or give other words, if a rule of the stalls were
// broken.
#include <hls_fence.h>
#include <hls_task.h>

#include "support.h"

namespace {

constexpr unsigned kWords = 40;      // of data in each job
constexpr uint64_t kWipe = 0xC1EA2;  // a question that no route asks

struct Point {
  double x;
  int16_t tags[3];
};

struct Parcel {
  Point point;
  bool is_last;
  uint64_t word;
};

template <typename Word>
using Pair = hls::stream<Word, 4>[2];

#ifdef __SYNTHESIS__
#define BOTH(pair) pair
#else
#define BOTH(pair) &(pair)[0]
#endif

// Floating point and a block RAM are in flight on both sides of the read that waits.
void request_in_loop(Stream& in, Stream& out, Stream& question, Stream& answer) {
  static uint64_t table[128];
  for (unsigned i = 0; i < kWords; ++i) {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = table inter false
    const uint64_t word = in.read();
    const double x = moderate(word);
    const uint64_t older = table[i];
    table[i] = word;
    const bool asks = (word & 3) != 0;
    if (asks) question.write(word);
    hls::fence({question}, {answer});
    const uint64_t reply = asks ? answer.read() : 0;
    out.write(reply + bits_of(x * x / moderate(older) + x));
  }
  for (unsigned i = 0; i < kWords; ++i) table[i] = 0;
}

// The write stands behind a look at the stream, and the read waits for its effect.
void poll_and_ask(Stream& in, Stream& out, Stream& question, Stream& answer) {
  uint64_t sum = 0;
  for (unsigned i = 0; i < kWords; ++i) sum += in.read();
  uint64_t total = 0;
  for (unsigned i = 0; i < kWords;) {
#pragma HLS PIPELINE II = 1 style = flp
    if (!question.write_nb(i)) continue;
    hls::fence({question}, {answer});
    total += answer.read();
    ++i;
  }
  out.write(sum ^ total);
}

void clerk(Stream& in, Stream& out, hls::stream<Parcel>& parcels, Stream& sums, Stream& question,
           Stream& answer, Pair<uint8_t> dealt, Stream& merged) {
  const unsigned route = in.read() & 7;
  if (route == 0) {
    for (unsigned i = 0; i < kWords; ++i) {
#pragma HLS PIPELINE II = 1
      const uint64_t word = in.read();
      const int16_t tag = int16_t(sign_extend<9>(word));
      parcels.write({{moderate(word), {tag, 7, int16_t(i)}}, i == kWords - 1, word});
    }
    hls::fence({parcels}, {sums});
    for (unsigned i = 0; i < kWords; ++i) {
#pragma HLS PIPELINE II = 1
      out.write(sums.read());
    }
  } else if (route == 1) {
    request_in_loop(in, out, question, answer);
  } else if (route == 2) {
    poll_and_ask(in, out, question, answer);
  } else if (route == 3) {
    for (unsigned i = 0; i < kWords; ++i) {
      question.write(i);
      hls::fence({question}, {answer});
      const uint64_t reply = answer.read();
      out.write(reply ^ in.read());
    }
  } else if (route == 4) {
    for (unsigned i = 0; i < kWords; ++i) {
#pragma HLS PIPELINE II = 1
      const uint64_t word = in.read();
      for (unsigned lane = 0; lane < 2; ++lane) {
#pragma HLS UNROLL
        if ((word >> 8 & 1) == lane) dealt[lane].write(uint8_t(word));
      }
    }
    hls::fence({dealt[0], dealt[1]}, {merged});
    out.write(merged.read());
  } else if (route == 5) {
    question.write(kWipe);
    hls::fence({question}, {answer});
    answer.read();
    hls::fence({answer}, {parcels, out});
    parcels.write({{0, {-1, -1, -1}}, true, 0});
    hls::fence({parcels}, {sums});
    out.write(sums.read());
    open_hls_scrub();
  }
}

// Keeps a job in an UltraRAM, and gives it back reversed.
void reverser(hls::stream<Parcel>& parcels, Stream& sums) {
  static uint64_t kept[64];
#pragma HLS BIND_STORAGE variable = kept type = ram_t2p impl = uram
  unsigned count = 0;
  bool wipes = false;
  for (bool is_last = false; !is_last; ++count) {
#pragma HLS PIPELINE II = 1
    const Parcel parcel = parcels.read();
    const Point& point = parcel.point;
    kept[count & 63] = bits_of(point.x + 1.5) + point.tags[0] + point.tags[1] + point.tags[2];
    is_last = parcel.is_last;
    wipes = point.tags[1] < 0;
  }
  while (count != 0) {
#pragma HLS PIPELINE II = 1
    sums.write(kept[--count & 63]);
  }
  if (!wipes) return;
  for (unsigned i = 0; i < 64; ++i) kept[i] = 0;
  open_hls_scrub();
}

// Its answer must leave while it waits for the next question, in a pipeline that shares an
// operator.
void oracle(Stream& question, Stream& answer) {
  for (;;) {
#pragma HLS PIPELINE II = 2 style = flp
    const uint64_t word = question.read();
    const double x = moderate(word);
    answer.write(bits_of(x * x * x));
    if (word == kWipe) break;
  }
  open_hls_scrub();
}

template <int kFactor>
void scaler(hls::stream<uint8_t>& in, hls::stream<uint16_t>& out) {
#pragma HLS PIPELINE II = 1 style = flp
  out.write(in.read() * kFactor);
}

void merger(Pair<uint16_t> scaled, Stream& merged) {
  static uint32_t sum;
  static unsigned count;
  uint16_t value = 0;
  if (!scaled[0].read_nb(value) && !scaled[1].read_nb(value)) return;
  sum += value;
  if (++count != kWords) return;
  merged.write(sum);
  sum = count = 0;
}

}  // namespace

void top(Stream& in, Stream& out) {
#pragma HLS INTERFACE mode = ap_ctrl_none port = return
  hls_thread_local hls::stream<Parcel, 8> parcels;
  hls_thread_local hls::stream<uint64_t, 100> sums;
  hls_thread_local Stream question;
  hls_thread_local hls::stream<uint64_t, 3> answer;
  hls_thread_local Pair<uint8_t> dealt;
  hls_thread_local Pair<uint16_t> scaled;
  hls_thread_local Stream merged;
  hls_thread_local hls::task clerk_task(clerk, in, out, parcels, sums, question, answer,
                                        BOTH(dealt), merged);
  hls_thread_local hls::task reverser_task(reverser, parcels, sums);
  hls_thread_local hls::task oracle_task(oracle, question, answer);
  hls_thread_local hls::task scalers[2];
  scalers[0](scaler<3>, dealt[0], scaled[0]);
  scalers[1](scaler<5>, dealt[1], scaled[1]);
  hls_thread_local hls::task merger_task(merger, BOTH(scaled), merged);
}
