// The verifier's last unit: s1 = c - s2 h, the norm of (s1, s2), and every job's result.
#ifndef FALCON_VERIFY_CHECKER_H_
#define FALCON_VERIFY_CHECKER_H_

#include "common/job.h"
#include "common/message_hash.h"
#include "common/ntt.h"
#include "common/units.h"
#include "verify/links.h"

namespace falcon {
namespace verifier {

class Checker {
 public:
  Ntt<kVerifyLanes> ring;

  // Carries out one order.
  void serve(hls::stream<CheckOrder>& orders, PolynomialStream& polynomials, PointStream& point,
             WordStream& nonces, CheckedStream& saved_hash, WordStream& result) {
    const CheckOrder order = orders.read();
    if (order.action == Action::kTransformKey || order.action == Action::kMultiply) {
      const unsigned polynomial = order.action == Action::kMultiply ? kS2 : kH;
      load(polynomials, order.logn, polynomial);
      ring.forward(order.logn, polynomial);
      if (order.action == Action::kMultiply) {
        ring.multiply(order.logn, kS2, kH, kS2);
        ring.inverse(order.logn, kS2);
      }
      return;
    }

    Status status = order.status;
    if (order.action == Action::kJudge) {
      const Signed<37> room = order.room - squared_norm_of_s1(point, order.logn);
      // GUARD: norm_bound
      status = room >= 0 ? FALCON_STATUS_OK : FALCON_STATUS_SIGNATURE_MISMATCH;
    }
    if (order.action == Action::kZeroize) zeroize(polynomials, point);
    hls::fence({ring.banks, point}, {result});
    const bool sends_context = order.action == Action::kSendContext;
    write_result_header(result, status, sends_context ? FALCON_JOB_CONTEXT_BYTES : 0);
    if (sends_context) {
      write_context(
          saved_hash, [&](unsigned) { return nonces.read(); },
          [&](uint64_t word) { result.write(word); });
    }
  }

 private:
  static constexpr unsigned kH = 0;
  static constexpr unsigned kS2 = 1;  // and s2 h, which replaces it

  void load(PolynomialStream& polynomials, unsigned logn, unsigned polynomial) {
  load_polynomial:
    for (Unsigned<11> index = 0; index != degree_of(logn); index += kPolynomialGroup) {
#pragma HLS PIPELINE II = 1 style = flp
      ring.store_group(polynomial, index, polynomials.read());
    }
  }

  // At most 1024 * 6144^2, which is 9 * 2^32.
  Signed<37> squared_norm_of_s1(PointStream& point, unsigned logn) const {
    Unsigned<36> sum = 0;
  squared_norm_of_s1:
    for (Unsigned<11> index = 0; index != degree_of(logn); index += kPointGroup) {
#pragma HLS PIPELINE II = 1 style = flp
      const Group<kPointGroup> c = point.read();
      const Group<kPointGroup> product = ring.load_group<kPointGroup>(kS2, index);
      Unsigned<28> squares = 0;
      for (unsigned i = 0; i < kPointGroup; ++i) {
#pragma HLS UNROLL
        const int s1 = modq::centered(modq::subtract(c.at[i], product.at[i]));
        squares += Unsigned<26>(s1 * s1);
      }
      sum += squares;
    }
    return sum;
  }

  // The zeros have passed through the other units, so once they are read the whole core is wiped.
  void zeroize(PolynomialStream& polynomials, PointStream& point) {
    static_assert(kDeepFifo >= Ntt<kVerifyLanes>::kWipeSteps, "the loop covers the polynomials");
  wipe_checker:
    for (Unsigned<11> step = 0; step != kDeepFifo; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
      polynomials.read();
      point.read();
      // GUARD: wipe_verifier_polynomials
      ring.wipe_step(step);
    }
    // GUARD: scrub_verifier
    scrub_registers();
  }
};

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_CHECKER_H_
