// The writer: encodes keys and signatures, and writes results.
//
// It encodes into a draft while the finisher is still measuring, so that an accepted signature is
// ready to leave at once. A rejected one is simply overwritten.
#ifndef FALCON_SIGN_WRITER_WRITER_H_
#define FALCON_SIGN_WRITER_WRITER_H_

#include "common/encoding.h"
#include "common/message_hash.h"
#include "common/units.h"
#include "sign/contexts.h"
#include "sign/groups.h"

namespace falcon {
namespace signer {

struct Instruction {
  enum Kind : uint8_t {
    kDraftSignature,  // from the nonce's words and the coefficients of s2
    kDraftPublicKey,  // from the coefficients of h
    kDraftHashState,  // from kContextWords words
    kAnswer,          // with the first `bytes` of the draft, if the status is OK
    kForget,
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
struct Draft {
  static constexpr unsigned kWords = 256;

  void write(uint64_t word) {
    words[length % kWords] = word;
    ++length;
  }

  uint64_t words[kWords];
  Below<kWords + 1> length;
};

// A signature or a public key, and zeros behind it. The two share one loop, and so its shifter.
inline void encode(Draft& draft, Instruction instruction, WordStream& words,
                   CoefficientStream& coefficients) {
  const Key key = instruction.key;
  const bool is_signature = instruction.kind == Instruction::kDraftSignature;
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
  write_fields<kMaxSignaturePadding>(draft, 8 * Draft::kWords, prefix + key.degree(), field_at);
}

inline void answer(const Draft& draft, Instruction instruction, WordStream& result) {
  write_result_header(result, instruction.status, instruction.bytes);
  const unsigned count = instruction.status == FALCON_STATUS_OK ? words_for(instruction.bytes) : 0;
write_result:
  for (Below<Draft::kWords + 1> index = 0; index != count; ++index) {
#pragma HLS PIPELINE II = 1
    result.write(draft.words[index_below<Draft::kWords>(index)]);
  }
}

inline void writer_unit(hls::stream<Instruction>& instructions, WordStream& words,
                        CoefficientStream& coefficients, WordStream& result) {
#pragma HLS INLINE recursive
  static Draft draft;
#pragma HLS RESET variable = draft off
  FALCON_EXPOSE(draft);
  const Instruction instruction = instructions.read();
  if (instruction.kind == Instruction::kAnswer) return answer(draft, instruction, result);

  // GUARD: no_read_back
  draft.length = 0;
  if (instruction.kind == Instruction::kDraftSignature ||
      instruction.kind == Instruction::kDraftPublicKey) {
    encode(draft, instruction, words, coefficients);
  } else {
    const bool forgets = instruction.kind == Instruction::kForget;
  fill_draft:
    for (Below<Draft::kWords + 1> left = forgets ? Draft::kWords : kContextWords; left != 0;
         --left) {
#pragma HLS PIPELINE II = 1
      draft.write(forgets ? 0 : words.read());
    }
    if (forgets) scrub_registers();
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WRITER_WRITER_H_
