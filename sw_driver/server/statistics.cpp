#include "statistics.h"

#include <algorithm>
#include <numeric>

namespace falcon_server {
namespace {

constexpr unsigned kStepsPerOctave = 8;

size_t step_of(uint64_t value) {
  size_t octave = 0;
  for (; value >= 2 * kStepsPerOctave; value /= 2) octave++;
  return octave * kStepsPerOctave + value;
}

uint64_t highest_in(size_t step) {
  if (step < 2 * kStepsPerOctave) return step;
  const size_t octave = step / kStepsPerOctave - 1;
  return (uint64_t{kStepsPerOctave + step % kStepsPerOctave + 1} << octave) - 1;
}

}  // namespace

std::string json_object(std::initializer_list<JsonMember> members) {
  std::string text;
  for (const JsonMember& member : members) text += (text.empty() ? "" : ", ") + member.text;
  return "{" + text + "}";
}

void Latencies::add(uint64_t microseconds) {
  steps_[step_of(microseconds)]++;
  count_++;
  sum_ += microseconds;
  longest_ = std::max(longest_, microseconds);
}

uint64_t Latencies::percentile(unsigned percent) const {
  size_t step = 0;
  for (uint64_t seen = steps_[0]; 100 * seen < percent * count_; seen += steps_[step]) step++;
  return std::min(highest_in(step), longest_);
}

std::string Latencies::json() const {
  return json_object({{"count", count_},
                      {"sum", sum_},
                      {"mean", count_ ? sum_ / count_ : 0},
                      {"p50", percentile(50)},
                      {"p99", percentile(99)},
                      {"max", longest_}});
}

void Statistics::count_outcome(falcon_fpga_status status, bool signs) {
  if (status > FALCON_FPGA_INVALID_SIGNATURE) return count_failure(status);
  (signs ? signatures : verifications)++;
  if (status) invalid_signatures++;
}

void Statistics::count_failure(falcon_fpga_status status, uint64_t times) {
  if (status > FALCON_FPGA_INVALID_SIGNATURE) errors[status % errors.size()] += times;
}

std::string Statistics::errors_json() const {
  return json_object({{"total", std::accumulate(errors.begin(), errors.end(), uint64_t{0})},
                      {"argument", errors[FALCON_FPGA_ERROR_ARGUMENT]},
                      {"key", errors[FALCON_FPGA_ERROR_KEY]},
                      {"short_buffer", errors[FALCON_FPGA_ERROR_SHORT_BUFFER]},
                      {"no_core", errors[FALCON_FPGA_ERROR_NO_CORE]},
                      {"backend", errors[FALCON_FPGA_ERROR_BACKEND]},
                      {"busy", errors[FALCON_FPGA_ERROR_BUSY]},
                      {"bitstream", errors[FALCON_FPGA_ERROR_BITSTREAM]},
                      {"timeout", errors[FALCON_FPGA_ERROR_TIMEOUT]},
                      {"bus", errors[FALCON_FPGA_ERROR_BUS]},
                      {"reset", errors[FALCON_FPGA_ERROR_RESET]},
                      {"job", errors[FALCON_FPGA_ERROR_JOB]},
                      {"integrity", errors[FALCON_FPGA_ERROR_INTEGRITY]},
                      {"system", errors[FALCON_FPGA_ERROR_SYSTEM]},
                      {"cancelled", errors[FALCON_FPGA_ERROR_CANCELLED]},
                      {"closed", errors[FALCON_FPGA_ERROR_CLOSED]}});
}

}  // namespace falcon_server
