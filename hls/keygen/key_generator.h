// Keygen (specification 1.2, algorithms 4 and 5): draws f and g until they make a short basis that
// NTRUSolve can complete. docs/key-generator.md has the design.
#ifndef FALCON_KEYGEN_KEY_GENERATOR_H_
#define FALCON_KEYGEN_KEY_GENERATOR_H_

#include "common/encoding.h"
#include "common/job.h"
#include "common/public_key.h"
#include "common/shake256.h"
#include "common/units.h"
#include "keygen/gaussian.h"
#include "keygen/gram_schmidt.h"
#include "keygen/ntru_solve.h"
#include "keygen/solver_space.h"

// One candidate in about 20 succeeds, so this many all fail with a probability below 2^-128.
// Tests lower it.
#ifndef FALCON_KEYGEN_MAX_CANDIDATES
#define FALCON_KEYGEN_MAX_CANDIDATES 2048
#endif

namespace falcon {
namespace keygen {

// The sponge is kept this many words ahead, in a FIFO as deep. That is one Falcon candidate, which
// it squeezes while the one before is checked.
constexpr unsigned kWordsAhead = 4096;

class KeyGenerator {
 public:
  // Serves one job. Whatever the job, its result ends only once the core is wiped.
  void serve(WordStream& job, WordStream& result, CheckedStream& to_shake,
             CheckedStream& from_shake) {
    const JobHeader header = read_job_header(job);
    const Logn logn = header.logn == kMaxLogn ? kMaxLogn : kMinLogn;
    Status status = check_job_header<CoreKind::kKeygen>(header);
    const bool generates = status == FALCON_STATUS_OK && header.opcode != FALCON_OP_ZEROIZE_KEYGEN;
    if (generates) {
      shake::start(to_shake);
      shake::absorb_section(to_shake, job, header.seed_bytes, true);
      shake::squeeze(to_shake, kWordsAhead);
      status = find_key(to_shake, from_shake, header.scheme(), logn);
    } else {
      skip_sections(job, header, Section::kKey);
    }

    uint8_t last_word = status;
    if (generates && status == FALCON_STATUS_OK)
      last_word = send_keys(result, header.scheme(), logn);
    // GUARD: wipe_generated_key
    wipe(to_shake, from_shake, generates ? kWordsAhead : 0);
    hls::fence({from_shake, space_.integers.work.words}, {result});
    result.write(last_word);
    // GUARD: scrub_key_generator
    scrub_registers();
  }

 private:
  // Of the polynomials modulo q. h replaces g.
  static constexpr unsigned kResidueF = 0;
  static constexpr unsigned kResidueG = 1;

  // NTRUGen. Every candidate takes its words from the sponge before any check, so the order of the
  // checks does not change which key comes out.
  Status find_key(CheckedStream& to_shake, CheckedStream& from_shake, Scheme scheme, Logn logn) {
    bool found = false;
  // GUARD: candidate_bound
  candidates:
    for (Unsigned<12> count = 0; count != FALCON_KEYGEN_MAX_CANDIDATES; ++count) {
#pragma HLS PIPELINE off
      found = draw_short_pair(to_shake, from_shake, scheme, logn) && derive_public_key(logn) &&
              ntru_solve(space_, logn);
      if (found || damaged()) break;
    }
    // GUARD: keygen_parity
    if (damaged()) return FALCON_STATUS_KEY_INTEGRITY;
    return found ? FALCON_STATUS_OK : FALCON_STATUS_RETRY_LIMIT;
  }

  // Leaves f and g at the start of the tower and of the work memory.
  bool draw_short_pair(CheckedStream& to_shake, CheckedStream& from_shake, Scheme scheme,
                       Logn logn) {
    if (is_solmae(scheme)) {
      solmae::fetch_words(to_shake, from_shake, random_damage_, space_.integers.work, logn);
      // GUARD: solmae_pair_fits
      if (!space_.draw_solmae_pair(logn)) return false;
    } else if (!draw_candidate(to_shake, from_shake, random_damage_, space_.integers.work, logn)) {
      return false;
    }
    space_.integers.keep_in_tower({}, {}, degree_of(logn));
    load_basis(space_, Depth::top(logn));
    // GUARD: annulus_on_generating
    if (is_solmae(scheme)) return solmae::has_quality(space_.fourier, logn);
    return is_orthogonal_vector_short(space_, logn);
  }

  // h = g / f. Returns whether f is invertible modulo q.
  bool derive_public_key(Logn logn) {
  load_residues:
    for (Unsigned<12> i = 0; i != 2 * degree_of(logn); ++i) {
#pragma HLS PIPELINE II = 1
      const bool is_g = i % 2 != 0;
      const Limb f = space_.integers.tower.read(kSideOfF, {i / 2});
      const Limb g = space_.integers.tower.read(kSideOfG, {i / 2});
      ring_.store(is_g ? +kResidueG : +kResidueF, i / 2, modq::from_signed(int8_t(is_g ? +g : +f)));
    }
    return compute_public_key(ring_, logn, kResidueF, kResidueG);
  }

  // Writes the result but for its last word, which it returns. That holds the public key's last
  // byte. Damage that shows only now is too late for the status, so the keys get coefficients that
  // no decoder accepts.
  uint8_t send_keys(WordStream& result, Scheme scheme, Logn logn) {
    write_result_header(result, FALCON_STATUS_OK, private_key_bytes(logn), public_key_bytes(logn));
    write_private_key(result, logn, scheme, [this](KeyPart part, unsigned index) {
      const Limb f = space_.integers.tower.read(kSideOfF, {index});
      const Limb g = space_.integers.tower.read(kSideOfG, {index});
      const uint32_t big_f = space_.integers.work.read(kSideOfF, {index});
      if (damaged()) return int8_t(-128);
      return int8_t(part == KeyPart::kSmallF ? +f : part == KeyPart::kSmallG ? +g : big_f);
    });
    return write_public_key_but_last_byte(result, logn, scheme, [this](unsigned index) {
      const Residue h = ring_.load(kResidueG, index);
      // GUARD: spoil_damaged_keys
      return damaged() ? Residue::wrap(-1) : h;
    });
  }

  bool damaged() const { return space_.damaged() || ring_.damaged() || random_damage_.is_set(); }

  // The sponge follows the words that it was ahead by with zeros, which wipe their FIFO.
  void wipe(CheckedStream& to_shake, CheckedStream& from_shake, unsigned words_ahead) {
    static_assert(kWordsAhead >= SolverSpace::kWipeSteps, "the loop covers every memory");
    shake::wipe(to_shake, kWordsAhead);
    hls::fence({to_shake}, {from_shake});
  wipe_key_generator:
    for (Unsigned<14> step = words_ahead + kWordsAhead; step != 0; --step) {
#pragma HLS PIPELINE II = 1 style = flp
      from_shake.read();
      space_.wipe_step(step);
      ring_.wipe_step(step);
    }
    random_damage_.clear();
  }

  SolverSpace space_;
  Ntt<2, 2, true> ring_;
  DamageFlag random_damage_;  // of the words from the sponge
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_KEY_GENERATOR_H_
