// A core's side of job_format.h: reading and checking a job, and writing its result.
#ifndef FALCON_COMMON_JOB_H_
#define FALCON_COMMON_JOB_H_

#include <hls_stream.h>
#include <stdint.h>

#include "common/job_format.h"
#include "common/parameters.h"
#include "common/sized.h"

namespace falcon {

using WordStream = hls::stream<uint64_t>;
using Status = uint8_t;  // a falcon_job_status

constexpr uint32_t words_for(uint32_t bytes) { return (uint64_t{bytes} + 7) / 8; }

// The first `count` (0..8) bytes of a word, and zeros above them.
inline uint64_t first_bytes(uint64_t word, unsigned count) {
  uint64_t kept = 0;
  for (unsigned byte = 0; byte < 8; ++byte) {
#pragma HLS UNROLL
    kept |= byte < count ? word & (uint64_t{0xFF} << (8 * byte)) : 0;
  }
  return kept;
}

// In the order in which they arrive.
enum class Section : uint8_t { kKey, kSignature, kContext, kNonce, kMessage, kSeed, kEnd };

struct JobHeader {
  uint8_t version;
  uint8_t opcode;
  uint8_t flags;
  uint8_t format;
  uint8_t logn;
  uint32_t key_handle;
  uint16_t key_bytes;
  uint16_t signature_bytes;
  uint16_t context_bytes;
  uint16_t nonce_bytes;
  uint32_t message_bytes;
  uint16_t seed_bytes;

  bool first_piece() const { return (flags & FALCON_FLAG_FIRST_PIECE) != 0; }
  bool last_piece() const { return (flags & FALCON_FLAG_LAST_PIECE) != 0; }
  bool nonce_from_seed() const { return (flags & FALCON_FLAG_NONCE_FROM_SEED) != 0; }
  unsigned slot() const { return (flags & FALCON_FLAG_KEY_SLOT) >> FALCON_JOB_KEY_SLOT_SHIFT; }

  // Of a job that generates a key pair. Any other has the scheme of its key.
  Scheme scheme() const {
    return opcode == FALCON_OP_GENERATE_SOLMAE_KEYPAIR ? Scheme::kSolmae : Scheme::kFalcon;
  }

  uint32_t bytes_of(Section section) const {
    return section == Section::kKey         ? key_bytes
           : section == Section::kSignature ? signature_bytes
           : section == Section::kContext   ? context_bytes
           : section == Section::kNonce     ? nonce_bytes
           : section == Section::kMessage   ? message_bytes
                                            : seed_bytes;
  }
};

inline JobHeader read_job_header(WordStream& job) {
  const uint64_t words[FALCON_JOB_HEADER_WORDS] = {job.read(), job.read(), job.read()};
  JobHeader header;
  header.version = FALCON_GET(words, FALCON_HEADER_VERSION);
  header.opcode = FALCON_GET(words, FALCON_HEADER_OPCODE);
  header.flags = FALCON_GET(words, FALCON_HEADER_FLAGS);
  header.key_handle = FALCON_GET(words, FALCON_HEADER_KEY_HANDLE);
  header.format = FALCON_GET(words, FALCON_HEADER_FORMAT);
  header.logn = FALCON_GET(words, FALCON_HEADER_LOGN);
  header.key_bytes = FALCON_GET(words, FALCON_HEADER_KEY_BYTES);
  header.message_bytes = FALCON_GET(words, FALCON_HEADER_MESSAGE_BYTES);
  header.signature_bytes = FALCON_GET(words, FALCON_HEADER_SIGNATURE_BYTES);
  header.context_bytes = FALCON_GET(words, FALCON_HEADER_CONTEXT_BYTES);
  header.nonce_bytes = FALCON_GET(words, FALCON_HEADER_NONCE_BYTES);
  header.seed_bytes = FALCON_GET(words, FALCON_HEADER_SEED_BYTES);
  return header;
}

// The high nibble of a core's opcodes.
enum class CoreKind : uint8_t { kSign = 1, kKeygen = 2, kVerify = 3 };

// Everything that can be told from the header alone. The length of a key or signature that the job
// does use is for its decoder to judge, and whether a key is loaded is for the signer.
template <CoreKind kKind>
Status check_job_header(const JobHeader& header) {
  const bool load_key = kKind == CoreKind::kSign && header.opcode == FALCON_OP_LOAD_KEY;
  const bool sign = kKind == CoreKind::kSign && header.opcode == FALCON_OP_SIGN;
  const bool zeroize = header.opcode == (kKind == CoreKind::kSign     ? FALCON_OP_ZEROIZE
                                         : kKind == CoreKind::kKeygen ? FALCON_OP_ZEROIZE_KEYGEN
                                                                      : FALCON_OP_ZEROIZE_VERIFIER);
  const bool keygen = kKind == CoreKind::kKeygen && (header.opcode == FALCON_OP_GENERATE_KEYPAIR ||
                                                     header.scheme() == Scheme::kSolmae);
  const bool verify = kKind == CoreKind::kVerify && header.opcode == FALCON_OP_VERIFY;
  const bool hashes = sign || verify;
  const bool first = header.first_piece();
  const bool last = header.last_piece();

  const unsigned known_flags = (hashes ? FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE : 0) |
                               (sign ? FALCON_FLAG_NONCE_FROM_SEED : 0) |
                               (kKind == CoreKind::kSign ? FALCON_FLAG_KEY_SLOT : 0);
  const bool format_ok = header.format == FALCON_FORMAT_ANY
                             ? !(sign && last)
                             : hashes && header.format <= FALCON_FORMAT_CT;
  const bool logn_ok = keygen ? is_supported_logn(header.logn) : header.logn == 0;

  const bool key_ok = load_key || (verify && last) || header.key_bytes == 0;
  const bool signature_ok = (verify && (first || last)) || header.signature_bytes == 0;
  const bool context_ok = header.context_bytes == (hashes && !first ? FALCON_JOB_CONTEXT_BYTES : 0);
  const bool nonce_ok = sign && first && header.nonce_from_seed()
                            ? header.nonce_bytes != 0
                            : header.nonce_bytes == (sign && first ? FALCON_JOB_NONCE_BYTES : 0);
  const bool message_ok =
      hashes ? last || header.message_bytes % 8 == 0 : header.message_bytes == 0;
  const bool seed_ok = (header.seed_bytes != 0) == (keygen || (sign && last));

  if (header.version != FALCON_JOB_VERSION) return FALCON_STATUS_BAD_VERSION;
  if (!(load_key || zeroize || keygen || hashes)) return FALCON_STATUS_BAD_OPCODE;
  if (keygen && !is_built(header.scheme())) return FALCON_STATUS_NO_SUCH_SCHEME;
  if ((header.flags & ~known_flags) != 0 || header.slot() >= kKeySlots)
    return FALCON_STATUS_BAD_FLAGS;
  if (!format_ok) return FALCON_STATUS_BAD_FORMAT;
  if (!logn_ok) return FALCON_STATUS_BAD_DEGREE;
  if (!(key_ok && signature_ok && context_ok && nonce_ok && message_ok && seed_ok)) {
    return FALCON_STATUS_BAD_SECTION;
  }
  if (load_key && header.key_handle == 0) return FALCON_STATUS_BAD_KEY_HANDLE;
  return FALCON_STATUS_OK;
}

inline void skip_words(WordStream& job, Unsigned<30> count) {
#pragma HLS INLINE off
skip_words:
  for (Unsigned<30> left = count; left != 0; --left) {
#pragma HLS PIPELINE II = 1 style = flp
    job.read();
  }
}

// Drains a refused job, from section `first` to its end. Every reader of a section consumes all of
// it, even when it refuses it, so a core only has to remember which section comes next.
inline void skip_sections(WordStream& job, const JobHeader& header, Section first) {
skip_sections:
  for (Unsigned<3> section = first; section != uint8_t(Section::kEnd); ++section) {
#pragma HLS PIPELINE off
    skip_words(job, words_for(header.bytes_of(Section(+section))));
  }
}

// One section, word by word. Its padding, and everything after it, reads as zero.
class SectionReader {
 public:
  explicit SectionReader(uint16_t bytes)
      : words_left_(words_for(bytes)),
        last_mask_(first_bytes(~uint64_t{0}, (bytes - 1U) % 8 + 1)) {}

  bool at_end() const { return words_left_ == 0; }

  uint64_t next(WordStream& job) {
    if (at_end()) return 0;
    const uint64_t word = job.read();
    return words_left_-- == 1 ? word & last_mask_ : word;
  }

  void skip_rest(WordStream& job) {
    skip_words(job, words_left_);
    words_left_ = 0;
  }

 private:
  Unsigned<14> words_left_;  // 0..8192
  uint64_t last_mask_;       // what of the last word belongs to the section
};

// The sections follow, each in whole words. A status other than OK announces none.
inline void write_result_header(WordStream& result, Status status, uint16_t first_bytes = 0,
                                uint16_t second_bytes = 0) {
  const bool ok = status == FALCON_STATUS_OK;
  uint64_t header[1] = {};
  FALCON_PUT(header, FALCON_RESULT_STATUS, status);
  FALCON_PUT(header, FALCON_RESULT_FIRST_BYTES, ok ? first_bytes : 0);
  FALCON_PUT(header, FALCON_RESULT_SECOND_BYTES, ok ? second_bytes : 0);
  result.write(header[0]);
}

}  // namespace falcon

#endif  // FALCON_COMMON_JOB_H_
