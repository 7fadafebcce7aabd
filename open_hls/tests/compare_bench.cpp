// Compares `top`, on Verilator, with the same source run natively.
//
//   compare_bench KERNELS ROUNDS
//
// A job is a kernel's number, then as many arbitrary words as the native run turns out to read.
#include <hls_stream.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

using Stream = hls::stream<uint64_t>;
void top(Stream& in, Stream& out);
void native_top(Stream& in, Stream& out);

namespace {

constexpr size_t kLongestJob = 2000;

// Often a field of all ones or all zeros, where widths and carries go wrong.
uint64_t arbitrary_word(std::mt19937_64& random) {
  const uint64_t word = random(), choice = random();
  const uint64_t low_bits = ~uint64_t{0} >> (choice >> 8 & 63);
  switch (choice & 15) {
    case 0:
      return low_bits;
    case 1:
      return ~low_bits;
    case 2:
      return word & low_bits;
    case 3:
      return word | ~low_bits;
    case 4:
      return (word & 1) - 1;
    default:
      return word;
  }
}

bool agree(const std::vector<uint64_t>& words) {
  Stream supply, job, expected, got;
  for (const uint64_t word : words) supply.write(word);
  native_top(supply, expected);
  for (size_t i = 0; i < words.size() - supply.size(); ++i) job.write(words[i]);
  top(job, got);
  if (expected.empty() || got.size() != expected.size() || !job.empty()) {
    std::printf("%zu words written for %zu, and %zu unread\n", got.size(), expected.size(),
                job.size());
    return false;
  }
  for (size_t i = 0; !got.empty(); ++i) {
    const uint64_t rtl = got.read(), native = expected.read();
    if (rtl != native) {
      std::printf("word %zu is %016" PRIx64 " for %016" PRIx64 "\n", i, rtl, native);
      return false;
    }
  }
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: compare_bench KERNELS ROUNDS\n", stderr);
    return 2;
  }
  const long kernels = std::strtol(argv[1], nullptr, 10);
  const long rounds = std::strtol(argv[2], nullptr, 10);
  std::mt19937_64 random(1);
  std::vector<uint64_t> words(kLongestJob);
  for (uint64_t& word : words) word = arbitrary_word(random);
  for (long job = 0; job < rounds * kernels; ++job) {
    words[0] = job % kernels;
    for (size_t i = 1; i < 200; ++i) words[i] = arbitrary_word(random);
    if (!agree(words)) {
      std::printf("kernel %ld differs in round %ld; its job starts %016" PRIx64 " %016" PRIx64 "\n",
                  job % kernels, job / kernels, words[1], words[2]);
      return 1;
    }
  }
  std::printf("%ld jobs agree\n", rounds * kernels);
  return 0;
}
