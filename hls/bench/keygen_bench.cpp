// C bench of falcon_keygen: NIST's seeds give NIST's keys, also right after a refused job.
#include <string>

#include "bench/jobs.h"
#include "keygen/falcon_keygen.h"

// Vitis co-simulates only the calls that name the top function.
static void core(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result) {
  falcon_keygen(job, result);
}

int main(int argc, char** argv) {
  bench::Checks checks("keygen_bench");
  for (const char* file : {"falcon512", "falcon1024"}) {
    const kat::Vector vector = bench::read_vectors(argc, argv, file).front();
    const std::string name = "Falcon-" + std::to_string(vector.degree);
    if (!checks.begins(name)) continue;
    bench::Job job;
    job.opcode = FALCON_OP_GENERATE_KEYPAIR;
    job.seed = vector.key_seed;

    job.logn = 8;
    checks.expect(bench::run(core, job).status == FALCON_STATUS_BAD_DEGREE,
                  "degree 256 is refused");

    job.logn = uint8_t(vector.logn());
    const bench::Result result = bench::run(core, job);
    checks.expect(result.status == FALCON_STATUS_OK, name + " status");
    checks.expect(result.first == vector.private_key, name + " private key");
    checks.expect(result.second == vector.public_key, name + " public key");
  }
  return checks.finish();
}
