// The key generation core: a sponge, and beside it one unit that does everything else in turn.
#include "keygen/falcon_keygen.h"

#include "common/shake256.h"
#include "common/units.h"
#include "keygen/key_generator.h"

namespace falcon {
namespace keygen {
namespace {

void generator_unit(WordStream& job, WordStream& result, CheckedStream& to_shake,
                    CheckedStream& from_shake) {
#pragma HLS INLINE recursive
  static KeyGenerator generator;
#pragma HLS RESET variable = generator off
  generator.serve(job, result, to_shake, from_shake);
}

void sponge_unit(CheckedStream& to_shake, CheckedStream& from_shake) {
#pragma HLS INLINE recursive
  static Shake256<false> sponge;
  sponge.serve(to_shake, from_shake);
}

}  // namespace
}  // namespace keygen
}  // namespace falcon

void falcon_keygen(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) {
#pragma HLS INTERFACE mode = axis port = job
#pragma HLS INTERFACE mode = axis port = result
#pragma HLS INTERFACE mode = ap_ctrl_none port = return
  using namespace falcon::keygen;
  hls_thread_local hls::stream<falcon::CheckedWord, 4> to_shake;
  hls_thread_local hls::stream<falcon::CheckedWord, kWordsAhead> from_shake;
  hls_thread_local hls::task generator(generator_unit, job, result, to_shake, from_shake);
  hls_thread_local hls::task sponge(sponge_unit, to_shake, from_shake);
}
