// Decodes a signature in any format (specification 1.2, section 3.11), two bytes a cycle.
//
// A decoder that takes a coefficient at a time must find its length before it can shift to the
// next, all in one cycle. This one takes bytes at a fixed rate. A coefficient is longer than a
// byte, so each byte completes at most one, and hands on little more than where in the next byte
// the unary part starts.
#ifndef FALCON_COMMON_SIGNATURE_READER_H_
#define FALCON_COMMON_SIGNATURE_READER_H_

#include <stdint.h>

#include "common/encoding.h"
#include "common/job.h"

namespace falcon {
namespace internal {

struct DecodedByte {
  bool completes;  // a coefficient ends in this byte; the other fields are about that one
  bool valid;
  bool rest_is_zero;  // the bits after it in this byte
  Signed<kCtBits> coefficient;
};

// Decompress (algorithm 18). A coefficient is a head of sign and seven low bits, then its high bits
// as that many zeros, and a one.
class Decompressor {
 public:
  DecodedByte step(uint8_t previous, uint8_t byte) {
    const uint8_t bits = mirrored(byte);
    // The carry runs from the start of the zeros to the one that ends them, or out of the byte.
    const Unsigned<9> carried = uint8_t(~bits) + start_;
    const uint8_t end = carried & bits;
    const unsigned goes_on = carried >> 8;
    const unsigned head_bits = place_of(start_);
    const bool head_ends = (start_ & 1) == 0;
    // The next head takes the eight bits after the end.
    start_ = end << 1 | goes_on;

    if (head_ends) head_ = uint8_t((previous << 8 | byte) << head_bits >> 8);
    const auto new_zeros = Unsigned<4>::wrap(place_of(goes_on << 8 | end) - head_bits);
    const Unsigned<5> zeros = (head_ends ? 0 : +zeros_) + new_zeros;
    zeros_ = Unsigned<4>::wrap(zeros);
    too_large_ |= zeros > 15;

    const bool negative = (head_ & 0x80) != 0;
    const int magnitude = zeros_ << 7 | (head_ & 0x7F);
    return {goes_on == 0, !too_large_ && !(negative && magnitude == 0), bits >> 1 < end,
            negative ? -magnitude : magnitude};
  }

 private:
  // Masks have a byte's first bit lowest, so that a sum finds its next one. That runs on a carry
  // chain; as gates, a mapper may string it out over a LUT for each bit.
  static uint8_t mirrored(uint8_t byte) {
    uint8_t bits = 0;
    for (unsigned bit = 0; bit < 8; ++bit) {
#pragma HLS UNROLL
      bits |= (byte >> bit & 1) << (7 - bit);
    }
    return bits;
  }

  // Of the only one in nine bits.
  static unsigned place_of(unsigned mask) {
    return ((mask & 0x100) != 0 ? 8 : 0) | ((mask & 0x0F0) != 0 ? 4 : 0) |
           ((mask & 0x0CC) != 0 ? 2 : 0) | ((mask & 0x0AA) != 0 ? 1 : 0);
  }

  Unsigned<9> start_ = 1 << 8;  // a one at the next byte's first bit after the head, or beyond it
  uint8_t head_ = 0;
  Unsigned<4> zeros_ = 0;
  bool too_large_ = false;
};

// The CT format: three bytes hold two coefficients of 12 bits.
class CtUnpacker {
 public:
  DecodedByte step(uint8_t previous, uint8_t byte) {
    const uint32_t bits = uint32_t(previous << 8 | byte);
    const auto coefficient = Signed<kCtBits>::wrap(second_ ? bits >> 4 : bits);
    const bool completes = second_ || third_;
    third_ = second_;
    second_ = !completes;
    return {completes, coefficient != -kMaxSignatureCoefficient - 1, true, coefficient};
  }

 private:
  bool second_ = false;  // which byte of three comes next
  bool third_ = false;
};

}  // namespace internal

// A signature's section, read in two steps: every piece that has it needs the nonce, but only the
// last needs s2. After read_nonce, call either read_s2 or skip_s2. SOLMAE's signature is read the
// same way; its specification calls the polynomial s1.
class SignatureReader {
 public:
  explicit SignatureReader(uint16_t bytes) : section_(bytes), bytes_(bytes) {}

  // Calls store(unsigned word, uint64_t value) for the five words of the nonce.
  template <typename Store>
  Status read_nonce(WordStream& job, Store store) {
  read_signature_nonce:
    for (Unsigned<3> word = 0; word <= FALCON_JOB_NONCE_BYTES / 8; ++word) {
#pragma HLS PIPELINE II = 1 style = flp
      const uint64_t previous = word_;
      word_ = section_.next(job);
      if (word == 0) {
        header_ = uint8_t(word_);
      } else {
        store(word - 1, previous >> 8 | word_ << 56);
      }
    }
    return bytes_ < kSignaturePrefixBytes ? FALCON_STATUS_SIGNATURE_ENCODING : FALCON_STATUS_OK;
  }

  bool is_ct() const { return (header_ & 0xF0) == kCtHeader; }

  void skip_s2(WordStream& job) { section_.skip_rest(job); }

  // Whether the first byte and the length suit the key, and the format that the caller insists on.
  Status check_header(KeyInfo key, unsigned format) const {
    const bool ct = !is_solmae(key.scheme) &&
                    (format == FALCON_FORMAT_ANY ? is_ct() : format == FALCON_FORMAT_CT);
    if (is_solmae(key.scheme) && format == FALCON_FORMAT_CT) return FALCON_STATUS_BAD_FORMAT;
    if (header_ != ((ct ? kCtHeader : kCompressedHeader) | key.logn))
      return FALCON_STATUS_SIGNATURE_HEADER;
    const bool must_be_padded = format == FALCON_FORMAT_PADDED || is_solmae(key.scheme);
    if (ct ? bytes_ != ct_signature_bytes(key.logn) : must_be_padded && !has_padded_length(key)) {
      return FALCON_STATUS_SIGNATURE_ENCODING;
    }
    return FALCON_STATUS_OK;
  }

  // For a signature that passed check_header. Calls store(unsigned index, int16_t even, int16_t
  // odd) for index 0, 2, 4, ..., as far as the signature has coefficients.
  template <typename Store>
  Status read_s2(WordStream& job, KeyInfo key, unsigned format, Store store) {
    const bool may_be_padded =
        (format != FALCON_FORMAT_COMPRESSED || is_solmae(key.scheme)) && has_padded_length(key);
    internal::Decompressor decompressor;
    internal::CtUnpacker unpacker;
    uint8_t previous = 0;
    Unsigned<kMaxLogn - 1> pairs = 0;
    bool has_even = false;
    int16_t even = 0;
    bool complete = false;
    bool valid = true;

    // s2 starts at an odd offset, so each cycle takes the byte left over, and one of a new pair.
    uint8_t left_over = uint8_t(word_ >> 8);
  read_s2:
    for (Unsigned<17> offset = kSignaturePrefixBytes; offset < bytes_; offset += 2) {
#pragma HLS PIPELINE II = 1 style = flp
      word_ = offset % 8 == 7 ? section_.next(job) : word_ >> 16;
      const uint8_t bytes[2] = {left_over, uint8_t(word_)};
      left_over = uint8_t(word_ >> 8);

      const bool last_pair = pairs == degree_of(key.logn) / 2 - 1;
      const bool was_complete = complete;
      bool has_pair = false;
      int16_t pair_even = 0;
      int16_t pair_odd = 0;
      for (unsigned i = 0; i < 2; ++i) {
#pragma HLS UNROLL
        const internal::DecodedByte compressed = decompressor.step(previous, bytes[i]);
        const internal::DecodedByte ct = unpacker.step(previous, bytes[i]);
        const internal::DecodedByte decoded = is_ct() ? ct : compressed;
        previous = bytes[i];
        // Only the padded format has bytes after s2, and they are zeros.
        const bool is_padding = offset + i == bytes_ || (may_be_padded && bytes[i] == 0);
        const bool ends_pair = decoded.completes && has_even;
        const bool is_sound = decoded.valid && (!(ends_pair && last_pair) || decoded.rest_is_zero);
        valid &= complete ? is_padding : !decoded.completes || is_sound;
        complete |= ends_pair && last_pair;
        has_pair |= ends_pair;
        if (ends_pair) {
          pair_even = even;
          pair_odd = decoded.coefficient;
        }
        if (decoded.completes) even = decoded.coefficient;
        has_even ^= decoded.completes;
      }
      // The count goes on through the padding, so that it need not wait for `complete`.
      if (has_pair && !was_complete) store(2 * pairs, pair_even, pair_odd);
      if (has_pair) pairs = pairs.wrap(pairs + 1);
    }
    // GUARD: whole_signature
    return valid && complete ? FALCON_STATUS_OK : FALCON_STATUS_SIGNATURE_ENCODING;
  }

 private:
  bool has_padded_length(KeyInfo key) const {
    return bytes_ == padded_signature_bytes(key.logn, key.scheme);
  }

  SectionReader section_;
  uint16_t bytes_;
  uint8_t header_ = 0;
  uint64_t word_ = 0;  // what is left of the last one read
};

}  // namespace falcon

#endif  // FALCON_COMMON_SIGNATURE_READER_H_
