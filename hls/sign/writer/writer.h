// The writer: encodes keys and signatures, and writes results.
//
// It encodes into a draft while the finisher is still measuring, so that an accepted signature is
// ready to leave at once. A rejected one is simply overwritten.
#ifndef FALCON_SIGN_WRITER_WRITER_H_
#define FALCON_SIGN_WRITER_WRITER_H_

#include "common/encoding.h"
#include "common/message_hash.h"
#include "common/units.h"
#include "sign/groups.h"
#include "sign/writer/draft_ring.h"

namespace falcon {
namespace signer {

struct Instruction {
  enum Kind : uint8_t {
    kDraftSignature,  // from the nonce's words and the coefficients of s2
    kDraftPublicKey,  // from the coefficients of h
    kDraftHashState,  // from kContextWords words
    kAnswer,          // with the first `bytes` of the draft, if the status is OK
    kForget,
    kDraftAhead,  // a signature, of a job that overtakes the oldest
  } kind;
  Key key;
  Unsigned<2> format;
  Status status;
  Unsigned<12> bytes;
};

// Of s2 or of h. The finisher sends them faster than they are encoded, and goes on.
using Coefficient = Signed<15>;
struct Coefficients {
  Coefficient at[kResidueGroup];
};
using CoefficientStream = hls::stream<Coefficients>;

class CoefficientReader {
 public:
  Coefficient next(CoefficientStream& coefficients, unsigned index) {
    if (index % kResidueGroup == 0) group_ = coefficients.read();
    Coefficient chosen = group_.at[0];
    for (unsigned i = 1; i < kResidueGroup; ++i) {
#pragma HLS UNROLL
      if (i == index % kResidueGroup) chosen = group_.at[i];
    }
    return chosen;
  }

 private:
  Coefficients group_ = unspecified<Coefficients>();
};

// A signature that is short enough to be released takes at most 1,577 bytes.
struct Drafts {
  static constexpr unsigned kWords = 256;  // of each

  void write(uint64_t word) {
    words[end % (kDrafts * kWords)] = word;
    ++end;
  }

  uint64_t words[kDrafts * kWords];
  Below<kDrafts * kWords + 1> end;
};

// A signature or a public key, and zeros behind it. The two share one loop, and so its shifter.
inline void encode(Drafts& drafts, Instruction instruction, WordStream& words,
                   CoefficientStream& coefficients) {
  const Key key = instruction.key;
  const bool is_signature = instruction.kind != Instruction::kDraftPublicKey;
  const Unsigned<5> prefix = is_signature ? kSignaturePrefixFields : 1;
  static_assert(kSignaturePrefixFields % kResidueGroup == 1, "a group begins after either prefix");
  CoefficientReader reader;
  uint64_t nonce_word = unspecified<uint64_t>();
  bool is_past_prefix = false;
  const auto field_at = [&](unsigned field) {
    Coefficient coefficient = unspecified<Coefficient>();
    if (is_past_prefix) {
      coefficient = reader.next(coefficients, field - 1);
    } else if (field % 4 == 1) {
      nonce_word = words.read();
    }
    is_past_prefix |= field == prefix - 1u;
    const auto nonce = [&](unsigned) { return nonce_word; };
    const auto s2 = [&](unsigned) { return coefficient; };
    const auto h = [&](unsigned) { return Residue::wrap(coefficient); };
    return is_signature ? signature_field(key.logn(), instruction.format, field, nonce, s2)
                        : public_key_field(key.logn(), key.built_scheme(), field, h);
  };
  write_fields<kMaxSignaturePadding>(drafts, 8 * Drafts::kWords, prefix + key.degree(), field_at);
}

inline void answer(const Drafts& drafts, unsigned draft, Instruction instruction,
                   WordStream& result) {
  write_result_header(result, instruction.status, instruction.bytes);
  const unsigned count = instruction.status == FALCON_STATUS_OK ? words_for(instruction.bytes) : 0;
write_result:
  for (Below<Drafts::kWords + 1> index = 0; index != count; ++index) {
#pragma HLS PIPELINE II = 1
    result.write(drafts.words[draft * Drafts::kWords + index_below<Drafts::kWords>(index)]);
  }
}

inline void writer_unit(hls::stream<Instruction>& instructions, WordStream& words,
                        CoefficientStream& coefficients, WordStream& result) {
#pragma HLS INLINE recursive
  static Drafts drafts;
#pragma HLS RESET variable = drafts off
  FALCON_EXPOSE(drafts);
  static DraftRing ring;
#pragma HLS RESET variable = ring
  const Instruction instruction = instructions.read();
  if (instruction.kind == Instruction::kAnswer) {
    answer(drafts, ring.oldest(), instruction, result);
    return ring.drop_oldest();
  }

  const bool forgets = instruction.kind == Instruction::kForget;
  const bool overtakes = kDrafts != 1 && instruction.kind == Instruction::kDraftAhead;
  if (kDrafts != 1 && forgets) ring = {};
  if (overtakes) ring.add_overtaker();
  // GUARD: no_read_back
  drafts.end = (overtakes ? ring.newest() : ring.oldest()) * Drafts::kWords;
  if (forgets || instruction.kind == Instruction::kDraftHashState) {
  fill_draft:
    for (decltype(drafts.end) left = forgets ? kDrafts * Drafts::kWords : kContextWords; left != 0;
         --left) {
#pragma HLS PIPELINE II = 1
      drafts.write(forgets ? 0 : words.read());
    }
    if (forgets) scrub_registers();
  } else {
    encode(drafts, instruction, words, coefficients);
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WRITER_WRITER_H_
