// The verifier's first unit. It decodes a job as it arrives, hands the parts to the other units,
// and goes on to the next job without waiting for them.
#ifndef FALCON_VERIFY_READER_H_
#define FALCON_VERIFY_READER_H_

#include "common/encoding.h"
#include "common/hash_to_point.h"
#include "common/job.h"
#include "common/message_hash.h"
#include "common/ntt.h"
#include "common/signature_reader.h"
#include "solmae/parameters.h"
#include "verify/links.h"

namespace falcon {
namespace verifier {

// What the sections before the message have shown.
struct Findings {
  KeyInfo key;  // its status is the job's: the first fault of any section
  Signed<34> room;

  bool ok() const { return key.status == FALCON_STATUS_OK; }
};

// Puts coefficients that come kCount at a time into their group. Returns whether that completes it.
template <unsigned kCount>
bool gather(Group<kPolynomialGroup>& group, unsigned index, Group<kCount> part) {
  const unsigned place = index % kPolynomialGroup / kCount;
  for (unsigned i = 0; i < kPolynomialGroup; ++i) {
#pragma HLS UNROLL
    if (i / kCount == place) group.at[i] = part.at[i % kCount];
  }
  return place == kPolynomialGroup / kCount - 1;
}

inline void send_zeros(PolynomialStream& polynomials, Unsigned<11> groups) {
send_zeros:
  for (; groups != 0; --groups) {
#pragma HLS PIPELINE II = 1 style = flp
    polynomials.write({});
  }
}

// The checker reads an order and then its polynomial, so they must leave in that order.
inline void announce(hls::stream<CheckOrder>& orders, PolynomialStream& polynomials,
                     CheckOrder order) {
  hls::fence({polynomials}, {orders});
  orders.write(order);
  hls::fence({orders}, {polynomials});
}

inline KeyInfo send_key(WordStream& job, uint16_t bytes, hls::stream<CheckOrder>& orders,
                        PolynomialStream& polynomials) {
  constexpr unsigned kCount = kPolynomialGroup < 4 ? kPolynomialGroup : 4;  // 4 fit a word
  PublicKeyReader reader(bytes);
  KeyInfo key = reader.read_header(job);
  if (key.status != FALCON_STATUS_OK) return key;
  announce(orders, polynomials, {Action::kTransformKey, key.logn, 0, 0});
  Group<kPolynomialGroup> group = {};
  key.status = reader.read_h<kCount>(job, key.logn, [&](unsigned index, Group<kCount> part) {
    if (gather(group, index, part)) polynomials.write(group);
  });
  return key;
}

// Sends n coefficients even if the signature turns out to have fewer.
inline Findings send_s2(WordStream& job, SignatureReader& signature, KeyInfo key, unsigned format,
                        hls::stream<CheckOrder>& orders, PolynomialStream& polynomials) {
  announce(orders, polynomials, {Action::kMultiply, key.logn, 0, 0});
  // The checker subtracts the product from the point, where SOLMAE adds it.
  const bool solmae = is_solmae(key.scheme);
  const Residue scale = solmae ? kQ - ntt_product_scale(key.logn) : ntt_product_scale(key.logn);
  // The squares add up to at most 1024 * 2048^2 = 2^32.
  Signed<34> room = solmae ? solmae::squared_norm_bound(key.logn) : squared_norm_bound(key.logn);
  Unsigned<11> groups_left = degree_of(key.logn) / kPolynomialGroup;
  Group<kPolynomialGroup> group = {};
  key.status = signature.read_s2(job, key, format, [&](unsigned index, int16_t even, int16_t odd) {
    room -= even * even + odd * odd;
    const Group<2> pair = {{modq::multiply(modq::from_signed(even), scale),
                            modq::multiply(modq::from_signed(odd), scale)}};
    if (gather(group, index, pair)) {
      polynomials.write(group);
      --groups_left;
    }
  });
  send_zeros(polynomials, groups_left);
  return {key, room};
}

class Reader {
 public:
  void serve(WordStream& job, CheckedStream& to_shake, hls::stream<PointRequest>& point_requests,
             hls::stream<CheckOrder>& orders, PolynomialStream& polynomials, WordStream& nonces) {
    const JobHeader header = read_job_header(job);
    Findings found = {{check_job_header<CoreKind::kVerify>(header), kMinLogn, Scheme::kFalcon}, 0};
    if (found.ok() && header.opcode == FALCON_OP_ZEROIZE_VERIFIER) {
      zeroize(to_shake, point_requests, orders, polynomials);
      return;
    }

    Section unread = Section::kKey;
    if (found.ok()) {
      if (header.last_piece()) found.key = send_key(job, header.key_bytes, orders, polynomials);
      if (header.first_piece() || header.last_piece()) {
        found = read_signature(job, header, found.key, orders, polynomials);
      }
      unread = Section::kContext;
    }
    hls::fence({orders, polynomials}, {to_shake, point_requests, orders, nonces});
    if (found.ok() && !header.first_piece()) {
      found.key.status = read_context(job, to_shake, header.last_piece());
      unread = Section::kNonce;
    }
    hls::fence({to_shake}, {orders});
    if (!found.ok()) {
      // GUARD: drain_refused_jobs
      skip_sections(job, header, unread);
      orders.write({Action::kRefuse, 0, found.key.status, 0});
      return;
    }

    if (header.first_piece()) start_message(to_shake, [this](unsigned i) { return nonce_[i]; });
    shake::absorb_section(to_shake, job, header.message_bytes, header.last_piece());
    // Streams that shared a cycle would wait for each other, on a path too long for the clock.
    if (header.last_piece()) {
      shake::squeeze(to_shake, point_words(found.key.logn));
      hls::fence({to_shake}, {point_requests});
      point_requests.write({found.key.logn, false});
      hls::fence({point_requests}, {orders});
      orders.write({Action::kJudge, found.key.logn, 0, found.room});
    } else {
      shake::save(to_shake);
      hls::fence({to_shake}, {orders});
      orders.write({Action::kSendContext, 0, 0, 0});
      hls::fence({to_shake, orders}, {nonces});
      send_nonce(nonces);
    }
  }

 private:
  // Consumes the whole section, even after a refused key.
  Findings read_signature(WordStream& job, const JobHeader& header, KeyInfo key,
                          hls::stream<CheckOrder>& orders, PolynomialStream& polynomials) {
    SignatureReader signature(header.signature_bytes);
    const Status nonce_status =
        signature.read_nonce(job, [this](unsigned i, uint64_t word) { nonce_[i] = word; });
    if (key.status == FALCON_STATUS_OK) key.status = nonce_status;
    if (key.status == FALCON_STATUS_OK && header.last_piece()) {
      key.status = signature.check_header(key, header.format);
    }
    if (key.status == FALCON_STATUS_OK && header.last_piece()) {
      return send_s2(job, signature, key, header.format, orders, polynomials);
    }
    signature.skip_s2(job);
    return {key, 0};
  }

  // If the job had a signature, the context must be of the same nonce.
  Status read_context(WordStream& job, CheckedStream& to_shake, bool had_signature) {
    bool same_nonce = true;
    const Status status = resume_message(job, to_shake, [&](unsigned i, uint64_t word) {
      same_nonce &= word == nonce_[i];
      nonce_[i] = word;
    });
    return had_signature && !same_nonce ? +FALCON_STATUS_BAD_CONTEXT : status;
  }

  void send_nonce(WordStream& nonces) const {
  send_nonce:
    for (Unsigned<3> i = 0; i != kNonceWords; ++i) {
#pragma HLS PIPELINE II = 1 style = flp
      nonces.write(nonce_[i]);
    }
  }

  void zeroize(CheckedStream& to_shake, hls::stream<PointRequest>& point_requests,
               hls::stream<CheckOrder>& orders, PolynomialStream& polynomials) {
  wipe_nonce:
    for (Unsigned<3> i = 0; i != kNonceWords; ++i) {
#pragma HLS PIPELINE II = 1
      nonce_[i] = 0;
    }
    hls::fence({nonce_}, {to_shake});
    shake::wipe(to_shake, kHashFifo);
    hls::fence({to_shake}, {point_requests});
    point_requests.write({0, true});
    hls::fence({point_requests}, {orders});
    announce(orders, polynomials, {Action::kZeroize, 0, 0, 0});
    send_zeros(polynomials, kDeepFifo);
    scrub_registers();
  }

  uint64_t nonce_[kNonceWords];
};

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_READER_H_
