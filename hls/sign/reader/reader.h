// The reader: takes jobs apart, decodes keys and hashes messages. It works ahead of the clerk and
// never hears from it about a job, so it leaves the key handles for the clerk to check.
#ifndef FALCON_SIGN_READER_READER_H_
#define FALCON_SIGN_READER_READER_H_

#include "common/encoding.h"
#include "common/hash_to_point.h"
#include "common/message_hash.h"
#include "sign/generator/chacha20.h"
#include "sign/groups.h"

namespace falcon {
namespace signer {

// An attempt fails at worst once in 1,000 for Falcon, and once in 67 for the other scheme.
constexpr unsigned kMaxAttempts = 16;

// A signing job brings the seeds of all its attempts, so that a retry needs no sponge.
constexpr unsigned kSigningWords = kNonceWords + kMaxAttempts * kSeedWords;

// Of the hash. Two keep pace with the sponge.
constexpr unsigned kSamplesAtOnce = kHasManyLanes ? 2 : 1;

// What a job asks of the clerk, and what comes with it in the streams of residues and of words.
struct Order {
  enum Kind : uint8_t {
    kRefuse,     // nothing follows
    kSign,       // the hashed point; kSigningWords words
    kHashPiece,  // the kContextWords words of the result
    kLoadKey,    // the decoder's status as one word; the finisher gets f, g and F
    kZeroize,    // nothing follows
  } kind;
  Status status;
  bool needs_key;
  Key key;
  uint32_t handle;
  Unsigned<2> format;
};

struct ReaderState {
  uint64_t nonce[8];
  bool is_large[kKeySlots];  // the degree of each slot's latest key, loaded or refused
  Scheme scheme[kKeySlots];
};

struct HeaderVerdict {
  Status status;
  bool loads_key;
  bool signs;
};

// A call ends the cycle, so what the reader then does follows from registers.
inline HeaderVerdict judge_header(JobHeader header) {
#pragma HLS INLINE off
  const Status status = check_job_header<CoreKind::kSign>(header);
  const bool is_sound = status == FALCON_STATUS_OK;
  return {status, is_sound && header.opcode == FALCON_OP_LOAD_KEY,
          is_sound && header.opcode == FALCON_OP_SIGN};
}

inline void read_key(ReaderState& state, WordStream& job, const JobHeader& header, Order order,
                     hls::stream<Order>& orders, hls::stream<Residue>& decoded,
                     CheckedStream& words) {
  const auto announce = [&](KeyInfo key) {
    order.kind = Order::kLoadKey;
    order.key.is_large = state.is_large[order.key.slot] = key.logn == kMaxLogn;
    order.key.scheme = state.scheme[order.key.slot] = key.scheme;
    orders.write(order);
    hls::fence({orders}, {decoded});
  };
  const auto store = [&](KeyPart, unsigned, int8_t coefficient) {
    decoded.write(modq::from_signed(coefficient));
  };
  const KeyInfo key = read_private_key(job, header.key_bytes, announce, store);
  hls::fence({decoded}, {words});
  words.write(with_parity(uint64_t{key.status}));
}

// Hashes the job's part of the message, or drains the job and says why not.
inline Status hash_message(ReaderState& state, WordStream& job, const JobHeader& header,
                           CheckedStream& to_shake, CheckedStream& from_shake) {
  const auto keep_nonce = [&](unsigned index, uint64_t word) {
    state.nonce[index_below<8>(index)] = word;
  };
  if (header.first_piece()) {
    read_nonce(job, header, to_shake, from_shake, keep_nonce);
    start_message(to_shake, [&](unsigned index) { return state.nonce[index]; });
  } else if (resume_message(job, to_shake, keep_nonce) != FALCON_STATUS_OK) {
    return FALCON_STATUS_BAD_CONTEXT;
  }
  shake::absorb_section(to_shake, job, header.message_bytes, header.last_piece());
  return FALCON_STATUS_OK;
}

// After the last piece: the point c.
inline void pass_on_point(Key key, CheckedStream& to_shake, CheckedStream& from_shake,
                          ResidueStream& residues) {
  shake::squeeze(to_shake, point_words(key.logn()));
  hls::fence({to_shake}, {from_shake});
  Residues group = unspecified<Residues>();
  hash_to_point<kSamplesAtOnce>(
      from_shake, key.logn(), [&](unsigned index, Group<kSamplesAtOnce> part) {
        for (unsigned i = 0; i < kSamplesAtOnce; ++i) {
#pragma HLS UNROLL
          group = uint64_t{part.at[i]} << 14 * (kResidueGroup - 1) | group >> 14;
        }
        if (index % kResidueGroup == kResidueGroup - kSamplesAtOnce)
          residues.write(CheckedResidues(group));
      });
}

// And then the nonce and the seeds.
inline void pass_on_seeds(ReaderState& state, WordStream& job, const JobHeader& header,
                          CheckedStream& to_shake, CheckedStream& from_shake,
                          CheckedStream& words) {
  shake::start(to_shake);
  shake::absorb_section(to_shake, job, header.seed_bytes, true);
  // With NONCE_FROM_SEED the seed's stream begins with the nonce, which is known already.
  const bool repeats_nonce = header.nonce_from_seed();
  shake::squeeze(to_shake, repeats_nonce ? kSigningWords : kSigningWords - kNonceWords);
  hls::fence({to_shake}, {from_shake});
pass_on_seeds:
  for (Unsigned<7> index = 0; index != kSigningWords; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const bool is_nonce = index < kNonceWords;
    CheckedWord word = unspecified<CheckedWord>();
    if (!is_nonce || repeats_nonce) word = from_shake.read();
    if (is_nonce) word = with_parity(state.nonce[index_below<8>(index)]);
    words.write(word);
  }
  hls::fence({from_shake}, {to_shake});
  shake::start(to_shake);
}

inline void forget(ReaderState& state, CheckedStream& to_shake) {
  shake::wipe(to_shake);
wipe_nonce:
  for (Unsigned<4> index = 0; index != 8; ++index) {
#pragma HLS PIPELINE II = 1
    state.nonce[index] = 0;
  }
  // GUARD: scrub_reader
  scrub_registers();
}

// The clerk raises an alarm when it has found damage, and wiped the rest of the signer.
inline void reader_unit(WordStream& job, hls::stream<bool>& alarms, CheckedStream& from_shake,
                        CheckedStream& to_shake, hls::stream<Order>& orders,
                        ResidueStream& residues, hls::stream<Residue>& decoded,
                        CheckedStream& words) {
#pragma HLS INLINE recursive
  static ReaderState state;
#pragma HLS RESET variable = state.nonce off
#pragma HLS ARRAY_PARTITION variable = state.is_large complete
#pragma HLS ARRAY_PARTITION variable = state.scheme complete
  rest_while_empty(alarms, job);
  const bool is_alarmed = !alarms.empty();
  if (is_alarmed) alarms.read();
  if (!is_alarmed && job.empty()) return;

  bool forgets = is_alarmed;
  if (!is_alarmed) {
    const JobHeader header = read_job_header(job);
    const HeaderVerdict verdict = judge_header(header);
    const Below<kKeySlots> slot = header.slot() % kKeySlots;
    Order order = {Order::kRefuse,
                   verdict.status,
                   false,
                   {slot, state.is_large[slot], state.scheme[slot]},
                   header.key_handle,
                   header.format % 4};
    const bool signs = verdict.signs;
    forgets = verdict.status == FALCON_STATUS_OK && !signs;

    if (verdict.loads_key) {
      read_key(state, job, header, order, orders, decoded, words);
    } else {
      order.needs_key = signs && header.last_piece();
      if (signs) order.status = hash_message(state, job, header, to_shake, from_shake);
      const bool is_hashed = signs && order.status == FALCON_STATUS_OK;
      const bool lacks_format = is_hashed && order.needs_key && !has_ct_format(order.key.scheme) &&
                                header.format == FALCON_FORMAT_CT;
      // GUARD: format_of_scheme
      if (lacks_format) order.status = FALCON_STATUS_BAD_FORMAT;
      if (order.status != FALCON_STATUS_OK) {
        skip_sections(job, header,
                      lacks_format ? Section::kSeed
                      : signs      ? Section::kNonce
                                   : Section::kKey);
      } else {
        order.kind = !signs ? Order::kZeroize : order.needs_key ? Order::kSign : Order::kHashPiece;
      }
      // The point goes ahead of its order, so that the clerk need not wait for it.
      if (order.kind == Order::kSign) pass_on_point(order.key, to_shake, from_shake, residues);
      hls::fence({to_shake, from_shake, residues}, {orders});
      orders.write(order);
      hls::fence({orders}, {to_shake, from_shake});
      if (order.kind == Order::kSign) {
        pass_on_seeds(state, job, header, to_shake, from_shake, words);
      } else if (order.kind == Order::kHashPiece) {
        shake::save(to_shake);
        hls::fence({to_shake}, {from_shake});
        write_context(
            from_shake, [&](unsigned index) { return state.nonce[index_below<8>(index)]; },
            [&](uint64_t word) { words.write(with_parity(word)); });
      }
    }
  }
  hls::fence({from_shake, residues, decoded, words}, {to_shake});
  if (forgets) forget(state, to_shake);
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_READER_READER_H_
