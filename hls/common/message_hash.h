// SHAKE256(nonce || message), for a message that arrives in one job or in several.
//
// Between pieces the hash state goes to the host as the job format's context section, so a core
// keeps nothing of a message and any core of its kind can take the next piece. The section is a
// word with a tag and the sponge's position, the nonce, and the sponge's 25 words.
#ifndef FALCON_COMMON_MESSAGE_HASH_H_
#define FALCON_COMMON_MESSAGE_HASH_H_

#include <stdint.h>

#include "common/job.h"
#include "common/shake256.h"
#include "common/sized.h"

namespace falcon {

constexpr unsigned kNonceWords = FALCON_JOB_NONCE_BYTES / 8;
constexpr unsigned kContextWords = FALCON_JOB_CONTEXT_BYTES / 8;
static_assert(1 + kNonceWords + kKeccakLanes == kContextWords, "a context is tag, nonce and state");

// A new layout of the context takes a new tag. The position goes in the five lowest bits.
constexpr uint64_t kContextTag = 0x3158544346000000;  // "FCTX1"

// First piece of a signing job: reads the nonce section, and calls store(unsigned index, uint64_t)
// for each word of the nonce.
template <typename Store>
void read_nonce(WordStream& job, const JobHeader& header, CheckedStream& to_shake,
                CheckedStream& from_shake, Store store) {
  const bool from_seed = header.nonce_from_seed();
  if (from_seed) {
    shake::start(to_shake);
    shake::absorb_section(to_shake, job, header.nonce_bytes, true);
    shake::squeeze(to_shake, kNonceWords);
  }
  hls::fence({to_shake}, {from_shake});
read_nonce:
  for (Unsigned<3> index = 0; index != kNonceWords; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    store(index, from_seed ? from_shake.read().value : job.read());
  }
  hls::fence({from_shake}, {to_shake});
}

// First piece: begins the hash with the words nonce(unsigned index).
template <typename Nonce>
void start_message(CheckedStream& to_shake, Nonce nonce) {
  shake::start(to_shake);
  shake::absorb(to_shake, kNonceWords);
absorb_nonce:
  for (Unsigned<3> index = 0; index != kNonceWords; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    shake::put(to_shake, nonce(index));
  }
}

// Later pieces: reads the whole context section into the sponge, and calls see(unsigned index,
// uint64_t) for each word of its nonce.
template <typename See>
Status resume_message(WordStream& job, CheckedStream& to_shake, See see) {
  const uint64_t tagged = job.read();
  const shake::WordPosition position = shake::WordPosition::wrap(tagged);
  const bool valid = (tagged ^ position) == kContextTag && position < shake::kRateWords;
  shake::restore(to_shake, valid ? +position : 0);
resume_message:
  for (Unsigned<5> index = 0; index != kNonceWords + kKeccakLanes; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const uint64_t word = job.read();
    if (index < kNonceWords) {
      see(index, word);
    } else {
      shake::put(to_shake, word);
    }
  }
  return valid ? FALCON_STATUS_OK : FALCON_STATUS_BAD_CONTEXT;
}

// After shake::save: calls write(uint64_t) for each word of a section of FALCON_JOB_CONTEXT_BYTES,
// with the words nonce(unsigned index).
template <typename Nonce, typename Write>
void write_context(CheckedStream& from_shake, Nonce nonce, Write write) {
write_context:
  for (Unsigned<5> index = 0; index != kContextWords; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const bool in_nonce = index != 0 && index <= kNonceWords;
    const uint64_t word = in_nonce ? nonce(index - 1) : from_shake.read().value;
    write(index == 0 ? kContextTag | word : word);
  }
}

}  // namespace falcon

#endif  // FALCON_COMMON_MESSAGE_HASH_H_
