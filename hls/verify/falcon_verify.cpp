// Verify (specification 1.2, algorithm 16): s1 = HashToPoint(nonce, message) - s2 h, and (s1, s2)
// must be short. Four units each work on their own job; docs/verifier.md has the schedule.
//
//   job -> reader ---------------------> checker -> result
//             `--> sponge --> point --'
#include "verify/falcon_verify.h"

#include "common/shake256.h"
#include "common/units.h"
#include "verify/checker.h"
#include "verify/point.h"
#include "verify/reader.h"

namespace falcon {
namespace verifier {
namespace {

void reader_unit(WordStream& job, CheckedStream& to_shake,
                 hls::stream<PointRequest>& point_requests, hls::stream<CheckOrder>& orders,
                 PolynomialStream& polynomials, WordStream& nonces) {
#pragma HLS INLINE recursive
  static Reader reader;
#pragma HLS RESET variable = reader off
  reader.serve(job, to_shake, point_requests, orders, polynomials, nonces);
}

void sponge_unit(CheckedStream& to_shake, CheckedStream& from_shake, CheckedStream& saved_hash) {
#pragma HLS INLINE recursive
  static Shake256<true, /*kSavesApart=*/true> sponge;
  sponge.serve(to_shake, from_shake, saved_hash);
}

void point_unit(hls::stream<PointRequest>& requests, CheckedStream& from_shake,
                PointStream& point) {
#pragma HLS INLINE recursive
  const PointRequest request = requests.read();
  if (request.zeroize) {
    wipe_point(from_shake, point);
  } else {
    send_point(from_shake, request.logn, point);
  }
}

void checker_unit(hls::stream<CheckOrder>& orders, PolynomialStream& polynomials,
                  PointStream& point, WordStream& nonces, CheckedStream& saved_hash,
                  WordStream& result) {
#pragma HLS INLINE recursive
  static Checker checker;
#pragma HLS RESET variable = checker off
// With fewer lanes the banks are deep enough to be worth a block RAM each.
#if FALCON_VERIFY_LANES == 16
#pragma HLS BIND_STORAGE variable = checker.ring.banks type = ram_s2p impl = lutram
#endif
  checker.serve(orders, polynomials, point, nonces, saved_hash, result);
}

}  // namespace
}  // namespace verifier
}  // namespace falcon

void falcon_verify(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) {
#pragma HLS INTERFACE mode = axis port = job
#pragma HLS INTERFACE mode = axis port = result
#pragma HLS INTERFACE mode = ap_ctrl_none port = return
  using namespace falcon;
  using namespace falcon::verifier;
  hls_thread_local hls::stream<CheckOrder, 8> orders;
  hls_thread_local hls::stream<Group<kPolynomialGroup>, kDeepFifo> polynomials;
  hls_thread_local hls::stream<uint64_t, 4> nonces;
  hls_thread_local hls::stream<CheckedWord, 4> to_shake;
  hls_thread_local hls::stream<CheckedWord, kHashFifo> from_shake;
  hls_thread_local hls::stream<CheckedWord, 4> saved_hash;
  hls_thread_local hls::stream<PointRequest, 2> point_requests;
  hls_thread_local hls::stream<Group<kPointGroup>, kDeepFifo> point;

  hls_thread_local hls::task reader(reader_unit, job, to_shake, point_requests, orders, polynomials,
                                    nonces);
  hls_thread_local hls::task sponge(sponge_unit, to_shake, from_shake, saved_hash);
  hls_thread_local hls::task hasher(point_unit, point_requests, from_shake, point);
  hls_thread_local hls::task checker(checker_unit, orders, polynomials, point, nonces, saved_hash,
                                     result);
}
