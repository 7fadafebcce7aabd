// The encodings of keys and signatures (specification 1.2, section 3.11), straight from the job and
// into the result. Coefficients come from and go to functions of the caller's, one call a cycle
// inside a pipelined loop. A decoder consumes its whole section, whatever is wrong with it.
// signature_reader.h has the decoder of signatures.
#ifndef FALCON_COMMON_ENCODING_H_
#define FALCON_COMMON_ENCODING_H_

#include <stdint.h>

#include "common/bit_stream.h"
#include "common/job.h"
#include "common/modq.h"
#include "common/parameters.h"
#include "common/sized.h"
#include "solmae/parameters.h"

namespace falcon {

// The high nibble of the first byte; the low one is logn.
constexpr uint8_t kPublicKeyHeader = 0x00;
constexpr uint8_t kPrivateKeyHeader = 0x50;
constexpr uint8_t kCompressedHeader = 0x30;
constexpr uint8_t kCtHeader = 0x50;

constexpr unsigned kPublicKeyBits = 14;
constexpr unsigned kCtBits = 12;
constexpr unsigned kSignaturePrefixBytes = 1 + FALCON_JOB_NONCE_BYTES;
constexpr int kMaxSignatureCoefficient = 2047;  // in every format

// f and g lie strictly within +-2^(bits - 1), and F within +-2^7.
constexpr unsigned small_fg_bits(unsigned logn) { return logn == kMaxLogn ? 5 : 6; }

constexpr uint16_t public_key_bytes(unsigned logn) { return logn == kMaxLogn ? 1793 : 897; }
constexpr uint16_t private_key_bytes(unsigned logn) { return logn == kMaxLogn ? 2305 : 1281; }
constexpr uint16_t padded_signature_bytes(unsigned logn, Scheme scheme = Scheme::kFalcon) {
  return scheme == Scheme::kSolmae ? solmae::signature_bytes(logn) : logn == kMaxLogn ? 1280 : 666;
}
constexpr uint16_t ct_signature_bytes(unsigned logn) { return logn == kMaxLogn ? 1577 : 809; }

constexpr bool has_ct_format(Scheme scheme) { return !is_solmae(scheme); }

// The polynomials of a private key, in the order of its encoding.
enum class KeyPart : uint8_t { kSmallF, kSmallG, kBigF };

struct KeyInfo {
  Status status;
  uint8_t logn;  // 9 or 10, even for a key that is refused
  Scheme scheme;
};

namespace internal {

constexpr uint8_t key_header(Scheme scheme, bool is_private) {
  if (scheme == Scheme::kSolmae)
    return is_private ? solmae::kPrivateKeyHeader : solmae::kPublicKeyHeader;
  return is_private ? kPrivateKeyHeader : kPublicKeyHeader;
}

// Each later check takes precedence.
inline KeyInfo check_key_header(uint8_t first_byte, uint16_t bytes, bool is_private) {
  const uint8_t kind = first_byte & 0xF0;
  const Scheme scheme =
      kind == key_header(Scheme::kSolmae, is_private) ? Scheme::kSolmae : Scheme::kFalcon;
  const uint8_t logn = (first_byte & 15) == kMaxLogn ? kMaxLogn : kMinLogn;
  Status status = FALCON_STATUS_OK;
  if (bytes != (is_private ? private_key_bytes(logn) : public_key_bytes(logn))) {
    // GUARD: key_length
    status = FALCON_STATUS_KEY_LENGTH;
  }
  if (bytes != 0 && !is_supported_logn(first_byte & 15)) status = FALCON_STATUS_BAD_DEGREE;
  if (bytes != 0 && !is_built(scheme)) status = FALCON_STATUS_NO_SUCH_SCHEME;
  if (bytes != 0 && kind != key_header(scheme, is_private)) {
    // GUARD: key_header
    status = FALCON_STATUS_KEY_HEADER;
  }
  return {status, logn, is_solmae(scheme) ? Scheme::kSolmae : Scheme::kFalcon};
}

// Where the index-th coefficient of a private key belongs.
struct KeyPosition {
  KeyPosition(unsigned logn, unsigned position)
      : part(KeyPart((logn == kMaxLogn ? position >> kMaxLogn : position >> kMinLogn) & 3)),
        index(position & (degree_of(logn) - 1)),
        bits(part == KeyPart::kBigF ? 8 : small_fg_bits(logn)) {}

  KeyPart part;
  Unsigned<kMaxLogn> index;
  Unsigned<4> bits;
};

inline unsigned magnitude_of(int16_t coefficient) {
  return (coefficient < 0 ? -coefficient : coefficient) & kMaxSignatureCoefficient;
}

}  // namespace internal

// ---- Private keys

// Calls begin(KeyInfo) with what the header says, and then store(KeyPart, unsigned index, int8_t
// coefficient) for f, g and F in turn, in the same 3n cycles for every key of a degree. If the
// header or length is wrong they are all zero.
template <typename Begin, typename Store>
KeyInfo read_private_key(WordStream& job, uint16_t bytes, Begin begin, Store store) {
  SectionReader section(bytes);
  const uint64_t first_word = section.next(job);
  KeyInfo key = internal::check_key_header(uint8_t(first_word), bytes, true);
  const bool readable = key.status == FALCON_STATUS_OK;
  if (!readable) section.skip_rest(job);
  begin(key);
  BitReader reader(job, section, readable ? first_word : 0);
  bool in_range = true;
read_private_key:
  for (Unsigned<12> position = 0; position != 3 * degree_of(key.logn); ++position) {
#pragma HLS PIPELINE II = 1 style = flp
    const internal::KeyPosition at(key.logn, position);
    const int8_t leading = int8_t(reader.peek<8>());
    const int8_t coefficient = int8_t(at.bits == 8   ? leading
                                      : at.bits == 6 ? leading >> 2
                                                     : leading >> 3);
    const int8_t forbidden = int8_t(at.bits == 8 ? -128 : at.bits == 6 ? -32 : -16);
    // GUARD: key_coefficient
    in_range &= coefficient != forbidden;
    reader.advance(job, section, at.bits);
    store(at.part, at.index, coefficient);
  }
  if (!in_range) key.status = FALCON_STATUS_KEY_COEFFICIENT;
  return key;
}

// Writes a section of private_key_bytes(logn) from load(KeyPart, unsigned index), which must be in
// range.
template <typename Load>
void write_private_key(WordStream& result, unsigned logn, Scheme scheme, Load load) {
  write_fields<0>(result, private_key_bytes(logn), 1 + 3 * degree_of(logn), [&](unsigned field) {
    if (field == 0) return Field{internal::key_header(scheme, true) | logn, 8};
    const internal::KeyPosition at(logn, field - 1);
    const unsigned mask = at.bits == 8 ? 0xFF : at.bits == 6 ? 0x3F : 0x1F;
    return Field{unsigned(load(at.part, at.index)) & mask, at.bits};
  });
}

// ---- Public keys

// A public key's section, read in two steps, so that its degree is known before its coefficients.
class PublicKeyReader {
 public:
  explicit PublicKeyReader(uint16_t bytes) : section_(bytes), bytes_(bytes) {}

  // If this refuses the key, it also drains the section. Otherwise call read_h.
  KeyInfo read_header(WordStream& job) {
    first_word_ = section_.next(job);
    const KeyInfo key = internal::check_key_header(uint8_t(first_word_), bytes_, false);
    if (key.status != FALCON_STATUS_OK) section_.skip_rest(job);
    return key;
  }

  // Calls store(unsigned index, Group<kCount>) for all of h, a group a cycle. In a key that it
  // refuses, each coefficient of q or more is replaced by a smaller one.
  template <unsigned kCount, typename Store>
  Status read_h(WordStream& job, unsigned logn, Store store) {
    BitReader reader(job, section_, first_word_);
    bool in_range = true;
  read_public_key:
    for (Unsigned<11> index = 0; index != degree_of(logn); index += kCount) {
#pragma HLS PIPELINE II = 1 style = flp
      const uint64_t fields = reader.peek<kCount * kPublicKeyBits>();
      reader.advance(job, section_, kCount * kPublicKeyBits);
      Group<kCount> h;
      for (unsigned i = 0; i < kCount; ++i) {
#pragma HLS UNROLL
        const Residue field = Residue::wrap(fields >> (kPublicKeyBits * (kCount - 1 - i)));
        in_range &= field < kQ;
        h.at[i] = field < kQ ? +field : field % 8192;
      }
      store(index, h);
    }
    return in_range ? FALCON_STATUS_OK : FALCON_STATUS_KEY_COEFFICIENT;
  }

 private:
  SectionReader section_;
  uint16_t bytes_;
  uint64_t first_word_ = 0;
};

// For write_fields: a public key's header, and then load(unsigned index), in 0..q-1.
template <typename Load>
Field public_key_field(unsigned logn, Scheme scheme, unsigned field, Load load) {
  if (field == 0) return {internal::key_header(scheme, false) | logn, 8};
  return {Residue(load((field - 1) % kMaxDegree)), kPublicKeyBits};
}

// Writes a section of public_key_bytes(logn) up to its last word. That holds one byte, which is
// returned.
template <typename Sink, typename Load>
uint8_t write_public_key_but_last_byte(Sink& result, unsigned logn, Scheme scheme, Load load) {
  uint8_t last_byte = 0;
  write_fields<0>(result, public_key_bytes(logn) - 1, 1 + degree_of(logn), [&](unsigned field) {
    const Field next = public_key_field(logn, scheme, field, load);
    last_byte = uint8_t(next.value);
    return next;
  });
  return last_byte;
}

// ---- Signatures

// What a coefficient within +-kMaxSignatureCoefficient adds to a compressed signature: 9..24 bits.
inline unsigned compressed_bits(int16_t coefficient) {
  return 9 + (internal::magnitude_of(coefficient) >> 7);
}

// The length of a signature whose compressed_bits add up to `bits`, or 0 if the format is padded
// and they do not fit. SOLMAE's is always padded.
inline uint16_t signature_bytes(unsigned logn, unsigned format, uint16_t bits,
                                Scheme scheme = Scheme::kFalcon) {
  const uint16_t compressed = kSignaturePrefixBytes + (bits + 7) / 8;
  if (format == FALCON_FORMAT_CT) return ct_signature_bytes(logn);
  if (format != FALCON_FORMAT_PADDED && scheme != Scheme::kSolmae) return compressed;
  const uint16_t padded = padded_signature_bytes(logn, scheme);
  return compressed <= padded ? padded : 0;
}

// The fields before a signature's coefficients, and the most bytes that can follow them.
constexpr unsigned kSignaturePrefixFields = 1 + FALCON_JOB_NONCE_BYTES / 2;
constexpr unsigned kMaxSignaturePadding =
    padded_signature_bytes(kMaxLogn, Scheme::kSolmae) - kSignaturePrefixBytes - 9 * kMaxDegree / 8;

// For write_fields: a signature's header, four fields of each nonce(unsigned word), and then
// load(unsigned index), which must be within +-kMaxSignatureCoefficient.
template <typename Nonce, typename Load>
Field signature_field(unsigned logn, unsigned format, unsigned field, Nonce nonce, Load load) {
  const bool ct = format == FALCON_FORMAT_CT;
  if (field == 0) return {(ct ? kCtHeader : kCompressedHeader) | logn, 8};
  if (field < kSignaturePrefixFields) {
    const uint64_t word = reverse_bytes(nonce((field - 1) / 4 % 8));
    return {uint16_t(word >> (16 * (~(field - 1) % 4))), 16};
  }
  const int16_t coefficient = load((field - kSignaturePrefixFields) % kMaxDegree);
  if (ct) return {unsigned(coefficient) & 0xFFF, kCtBits};
  // Compress (algorithm 17): the sign, seven low bits, and the high bits in unary.
  const unsigned magnitude = internal::magnitude_of(coefficient);
  const uint32_t sign_and_low = (coefficient < 0 ? 0x80 : 0) | (magnitude & 0x7F);
  return {sign_and_low << 1 << (magnitude >> 7) | 1, uint8_t(compressed_bits(coefficient))};
}

}  // namespace falcon

#endif  // FALCON_COMMON_ENCODING_H_
