// C bench of falcon_verify: NIST's signatures pass, whole and in pieces, and damaged ones do not.
#include <string>

#include "bench/jobs.h"
#include "verify/falcon_verify.h"

namespace {

constexpr unsigned kVectorsPerDegree = 3;

// Vitis's co-simulation redirects only the calls that it finds by name in this file.
void core(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) { falcon_verify(job, result); }

bench::Job job_for(const kat::Vector& vector) {
  bench::Job job;
  job.opcode = FALCON_OP_VERIFY;
  job.flags = bench::kWholeMessage;
  job.key = vector.public_key;
  job.signature = vector.signature;
  job.message = vector.message;
  return job;
}

unsigned status_in_two_pieces(const kat::Vector& vector) {
  constexpr int kFirstBytes = 24;
  bench::Job first = job_for(vector);
  first.flags = FALCON_FLAG_FIRST_PIECE;
  first.key.clear();
  first.message.resize(kFirstBytes);
  bench::Job last = job_for(vector);
  last.flags = FALCON_FLAG_LAST_PIECE;
  last.message.erase(last.message.begin(), last.message.begin() + kFirstBytes);
  last.context = bench::run(core, first).first;
  return bench::run(core, last).status;
}

void check_vector(const kat::Vector& vector, bench::Checks& checks) {
  const std::string name =
      "Falcon-" + std::to_string(vector.degree) + " vector " + std::to_string(vector.count);
  if (!checks.begins(name)) return;
  const auto expect = [&](const bench::Job& job, unsigned status, const char* what) {
    checks.expect(bench::run(core, job).status == status, name + what);
  };
  expect(job_for(vector), FALCON_STATUS_OK, "");
  checks.expect(status_in_two_pieces(vector) == FALCON_STATUS_OK, name + " in two pieces");

  bench::Job job = job_for(vector);
  job.message[0] ^= 1;
  expect(job, FALCON_STATUS_SIGNATURE_MISMATCH, " with another message");
  job = job_for(vector);
  job.signature.pop_back();
  expect(job, FALCON_STATUS_SIGNATURE_ENCODING, " cut short");
  job = job_for(vector);
  job.format = FALCON_FORMAT_CT;
  expect(job, FALCON_STATUS_SIGNATURE_HEADER, " where the CT format is required");
  job = job_for(vector);
  job.key[1] = 0xFF;
  expect(job, FALCON_STATUS_KEY_COEFFICIENT, " with a coefficient over q");
  job = job_for(vector);
  job.version = 0;
  expect(job, FALCON_STATUS_BAD_VERSION, " in a job of another version");
}

void check_rare_paths(const std::vector<kat::Vector>& vectors, bench::Checks& checks) {
  if (!checks.begins("the rare paths' signatures")) return;
  for (const kat::Vector& vector : vectors) {
    bench::Job job = job_for(vector);
    job.format = uint8_t(vector.format);
    checks.expect(bench::run(core, job).status == FALCON_STATUS_OK,
                  "a rare path of key " + std::to_string(vector.count));
  }
}

}  // namespace

int main(int argc, char** argv) {
  bench::Checks checks("verify_bench");
  for (const char* file : {"falcon512", "falcon1024"}) {
    const std::vector<kat::Vector> vectors = bench::read_vectors(argc, argv, file);
    for (unsigned i = 0; i < kVectorsPerDegree; ++i) check_vector(vectors.at(i), checks);
  }
  check_rare_paths(bench::read_vectors(argc, argv, "rare-paths"), checks);
  return checks.finish();
}
