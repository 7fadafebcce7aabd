// A core for tests alone, which exposes the parts of hls/common/ that the verifier does not. It
// takes jobs in the usual format, with opcodes of its own; test_common_parts.py drives it.
#include "common/encoding.h"
#include "common/hash_to_point.h"
#include "common/job.h"
#include "common/message_hash.h"
#include "common/public_key.h"

namespace falcon {
namespace {

enum ProbeOpcode : uint8_t {
  kShake = 0x80,             // message -> key_handle words of SHAKE256
  kHashToPoint = 0x81,       // sections and flags as for signing -> the point as a public key
  kRecodePrivateKey = 0x82,  // key -> key
  kEncodeSignature = 0x83,   // nonce, message (a coefficient in each word) -> signature
  kPublicKey = 0x90,         // plus the number of lanes: key (private) -> public key
};

int16_t coefficients[4 * kMaxDegree];
Group<2> pairs[kMaxDegree / 2];
uint64_t nonce[8];

int16_t& key_coefficient(KeyPart part, unsigned index) {
  return coefficients[unsigned(part) * kMaxDegree + index];
}

void send_as_public_key(WordStream& result, unsigned logn) {
#pragma HLS INLINE off
  write_result_header(result, FALCON_STATUS_OK, public_key_bytes(logn));
  result.write(write_public_key_but_last_byte(result, logn, Scheme::kFalcon,
                                              [](unsigned index) { return coefficients[index]; }));
}

void hash(WordStream& job, WordStream& result, CheckedStream& to_shake, CheckedStream& from_shake,
          const JobHeader& header) {
  shake::start(to_shake);
  shake::absorb_section(to_shake, job, header.message_bytes, true);
  write_result_header(result, FALCON_STATUS_OK, 8 * header.key_handle);
  for (uint32_t word = 0; word < header.key_handle; ++word) {
    shake::squeeze(to_shake, 1);
    hls::fence({to_shake}, {from_shake});
    result.write(from_shake.read().value);
  }
}

void send_point(WordStream& job, WordStream& result, CheckedStream& to_shake,
                CheckedStream& from_shake, const JobHeader& header) {
  const auto store_nonce = [](unsigned index, uint64_t word) { nonce[index] = word; };
  const auto load_nonce = [](unsigned index) { return nonce[index]; };
  if (header.first_piece()) {
    read_nonce(job, header, to_shake, from_shake, store_nonce);
    start_message(to_shake, load_nonce);
  } else if (resume_message(job, to_shake, store_nonce) != FALCON_STATUS_OK) {
    skip_sections(job, header, Section::kNonce);
    write_result_header(result, FALCON_STATUS_BAD_CONTEXT);
    return;
  }
  shake::absorb_section(to_shake, job, header.message_bytes, header.last_piece());
  if (header.last_piece()) {
    shake::squeeze(to_shake, point_words(header.logn));
    hls::fence({to_shake}, {from_shake});
    hash_to_point<2>(from_shake, header.logn,
                     [](unsigned index, Group<2> pair) { pairs[index / 2] = pair; });
  unpack_pairs:
    for (Unsigned<11> index = 0; index != degree_of(header.logn); ++index) {
#pragma HLS PIPELINE II = 1
      const Group<2> pair = pairs[index / 2];
      coefficients[index] = index % 2 == 0 ? pair.at[0] : pair.at[1];
    }
    send_as_public_key(result, header.logn);
  } else {
    shake::save(to_shake);
    hls::fence({to_shake}, {from_shake});
    write_result_header(result, FALCON_STATUS_OK, FALCON_JOB_CONTEXT_BYTES);
    write_context(from_shake, load_nonce, [&](uint64_t word) { result.write(word); });
  }
}

void encode_signature(WordStream& job, WordStream& result, const JobHeader& header) {
  for (unsigned index = 0; index < kNonceWords; ++index) nonce[index] = job.read();
  uint16_t bits = 0;
  for (unsigned index = 0; index < degree_of(header.logn); ++index) {
    const int16_t coefficient = int16_t(job.read());
    coefficients[index] = coefficient;
    bits += compressed_bits(coefficient);
  }
  const uint16_t bytes = signature_bytes(header.logn, header.format, bits);
  write_result_header(result, FALCON_STATUS_OK, bytes);
  if (bytes == 0) return;
  const unsigned fields = kSignaturePrefixFields + degree_of(header.logn);
  write_fields<kMaxSignaturePadding>(result, bytes, fields, [&](unsigned field) {
    return signature_field(
        header.logn, header.format, field, [](unsigned word) { return nonce[word]; },
        [](unsigned index) { return coefficients[index]; });
  });
}

// Replaces f by h.
template <unsigned kLanes>
bool divide(unsigned logn) {
  static Ntt<kLanes> ring;
  for (unsigned index = 0; index < degree_of(logn); ++index) {
    ring.store(0, index, modq::from_signed(key_coefficient(KeyPart::kSmallF, index)));
    ring.store(1, index, modq::from_signed(key_coefficient(KeyPart::kSmallG, index)));
  }
  const bool invertible = compute_public_key(ring, logn);
  for (unsigned index = 0; index < degree_of(logn); ++index) {
    coefficients[index] = ring.load(1, index);
  }
  return invertible;
}

void use_private_key(WordStream& job, WordStream& result, const JobHeader& header) {
  const KeyInfo key = read_private_key(
      job, header.key_bytes, [](KeyInfo) {},
      [](KeyPart part, unsigned index, int8_t value) {
        key_coefficient(part, index) = int16_t{value};
      });
  if (key.status != FALCON_STATUS_OK) {
    write_result_header(result, key.status);
  } else if (header.opcode == kRecodePrivateKey) {
    write_result_header(result, FALCON_STATUS_OK, private_key_bytes(key.logn));
    write_private_key(result, key.logn, key.scheme,
                      [](KeyPart part, unsigned index) { return key_coefficient(part, index); });
  } else if (header.opcode == kPublicKey + 1   ? divide<1>(key.logn)
             : header.opcode == kPublicKey + 2 ? divide<2>(key.logn)
                                               : divide<4>(key.logn)) {
    send_as_public_key(result, key.logn);
  } else {
    write_result_header(result, FALCON_STATUS_KEY_NOT_INVERTIBLE);
  }
}

void probe_unit(WordStream& job, WordStream& result, CheckedStream& to_shake,
                CheckedStream& from_shake) {
#pragma HLS INLINE recursive
  const JobHeader header = read_job_header(job);
  if (header.opcode == kShake) {
    hash(job, result, to_shake, from_shake, header);
  } else if (header.opcode == kHashToPoint) {
    send_point(job, result, to_shake, from_shake, header);
  } else if (header.opcode == kEncodeSignature) {
    encode_signature(job, result, header);
  } else if (header.opcode > kShake) {
    use_private_key(job, result, header);
  } else {  // a real opcode: what its core says to the header
    skip_sections(job, header, Section::kKey);
    write_result_header(result, header.opcode >> 4 == unsigned(CoreKind::kKeygen)
                                    ? check_job_header<CoreKind::kKeygen>(header)
                                    : check_job_header<CoreKind::kSign>(header));
  }
}

}  // namespace
}  // namespace falcon

void common_probe(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) {
#pragma HLS INTERFACE mode = axis port = job
#pragma HLS INTERFACE mode = axis port = result
#pragma HLS INTERFACE mode = ap_ctrl_none port = return
  hls_thread_local hls::stream<falcon::CheckedWord> to_shake;
  hls_thread_local hls::stream<falcon::CheckedWord, 16> from_shake;
  hls_thread_local hls::task probe(falcon::probe_unit, job, result, to_shake, from_shake);
  hls_thread_local hls::task sponge(falcon::shake256_unit, to_shake, from_shake);
}
