// For C benches: builds jobs, runs them on a core, and counts checks.
#ifndef FALCON_BENCH_JOBS_H_
#define FALCON_BENCH_JOBS_H_

#include <hls_stream.h>
#include <stdint.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "bench/ports.h"
#include "common/job_format.h"
#include "kat/vectors.h"

namespace bench {

using kat::Bytes;

constexpr uint8_t kWholeMessage = FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE;

struct Job {
  uint8_t version = FALCON_JOB_VERSION;
  uint8_t opcode = 0;
  uint8_t flags = 0;
  uint8_t format = 0;
  uint8_t logn = 0;
  uint32_t key_handle = 0;
  Bytes key, signature, context, nonce, message, seed;
};

struct Result {
  unsigned status;
  Bytes first, second;
};

inline void require(bool condition, const char* fault) {
  if (!condition) {
    std::fprintf(stderr, "FAILED: the core %s\n", fault);
    std::abort();
  }
}

inline void write_section(const Bytes& section, hls::stream<uint64_t>& words) {
  for (size_t start = 0; start < section.size(); start += 8) {
    uint64_t word = 0;
    for (size_t i = start; i < start + 8; ++i) {
      // A core must ignore the padding, so it is not zero.
      word |= uint64_t(i < section.size() ? section[i] : 0xA5) << 8 * (i - start);
    }
    words.write(word);
  }
}

inline void write_job(const Job& job, hls::stream<uint64_t>& words) {
  uint64_t header[FALCON_JOB_HEADER_WORDS] = {};
  FALCON_PUT(header, FALCON_HEADER_VERSION, job.version);
  FALCON_PUT(header, FALCON_HEADER_OPCODE, job.opcode);
  FALCON_PUT(header, FALCON_HEADER_FLAGS, job.flags);
  FALCON_PUT(header, FALCON_HEADER_KEY_HANDLE, job.key_handle);
  FALCON_PUT(header, FALCON_HEADER_FORMAT, job.format);
  FALCON_PUT(header, FALCON_HEADER_LOGN, job.logn);
  FALCON_PUT(header, FALCON_HEADER_KEY_BYTES, job.key.size());
  FALCON_PUT(header, FALCON_HEADER_MESSAGE_BYTES, job.message.size());
  FALCON_PUT(header, FALCON_HEADER_SIGNATURE_BYTES, job.signature.size());
  FALCON_PUT(header, FALCON_HEADER_CONTEXT_BYTES, job.context.size());
  FALCON_PUT(header, FALCON_HEADER_NONCE_BYTES, job.nonce.size());
  FALCON_PUT(header, FALCON_HEADER_SEED_BYTES, job.seed.size());
  for (const uint64_t word : header) words.write(word);
  for (const Bytes* section :
       {&job.key, &job.signature, &job.context, &job.nonce, &job.message, &job.seed}) {
    write_section(*section, words);
  }
}

inline Bytes read_section(hls::stream<uint64_t>& words, size_t length) {
  Bytes bytes;
  while (bytes.size() < length) {
    uint64_t word = words.read();
    for (unsigned i = 0; i < 8 && bytes.size() < length; ++i, word >>= 8)
      bytes.push_back(uint8_t(word));
    require(word == 0, "padded a section with more than zeros");
  }
  return bytes;
}

inline Result read_result(hls::stream<uint64_t>& words) {
  const uint64_t header = words.read();
  Result result;
  result.status = uint32_t(header);
  require(result.status == FALCON_STATUS_OK || header >> 8 == 0,
          "sent more than a status with an error");
  result.first = read_section(words, FALCON_GET(&header, FALCON_RESULT_FIRST_BYTES));
  result.second = read_section(words, FALCON_GET(&header, FALCON_RESULT_SECOND_BYTES));
  return result;
}

// Queues all the jobs before the core starts. Also holds the core to the format: it reads each job
// whole, and writes exactly one result for it.
inline std::vector<Result> run_all(Core core, const std::vector<Job>& jobs) {
  Ports& ports = ports_of(core);
  for (const Job& job : jobs) write_job(job, ports.in);
  ports.run(core);
  std::vector<Result> results;
  while (results.size() < jobs.size()) results.push_back(read_result(ports.out));
#ifdef OPEN_HLS_HLS_STREAM_H_  // Vitis's threads may still be draining a job that they refused
  require(ports.in.empty(), "left part of the job unread");
#endif
  require(ports.out.empty(), "wrote more than it announced");
  return results;
}

inline Result run(Core core, const Job& job) { return run_all(core, {job}).front(); }

// `name` is falcon512, falcon1024 or rare-paths; the folder is the bench's first argument.
inline std::vector<kat::Vector> read_vectors(int argc, char** argv, const std::string& name) {
  return kat::read_vectors(std::string(argc > 1 ? argv[1] : "build/kat") + "/" + name + ".vectors");
}

class Checks {
 public:
  explicit Checks(const char* bench) : bench_(bench) {}

  // Whether to run the next case: $FALCON_BENCH_CASE chooses one, counting from 1. So a case must
  // not need an earlier one. scripts/reports/run_bench.py reads what this class prints.
  bool begins(const std::string& name) {
    ++cases_;
    const char* only = std::getenv("FALCON_BENCH_CASE");
    if (only && std::to_string(cases_) != only) return false;
    std::printf("%s: case %u: %s\n", bench_, cases_, name.c_str());
    std::fflush(stdout);
    return true;
  }

  void expect(bool passed, const std::string& what) {
    ++count_;
    if (!passed) {
      ++failures_;
      std::printf("%s: FAILED: %s\n", bench_, what.c_str());
      std::fflush(stdout);
    }
  }

  // Prints the verdict, and returns the bench's exit code.
  int finish() const {
    if (cases_ != 0) std::printf("%s: has %u cases\n", bench_, cases_);
    std::printf("%s: %u of %u checks passed\n", bench_, count_ - failures_, count_);
    return failures_ == 0 && count_ != 0 ? 0 : 1;
  }

 private:
  const char* bench_;
  unsigned cases_ = 0;
  unsigned count_ = 0;
  unsigned failures_ = 0;
};

}  // namespace bench

#endif  // FALCON_BENCH_JOBS_H_
