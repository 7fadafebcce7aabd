// Compares the operator library with the host's FPU.
//
//   operators_bench OPERATOR RANDOM_CASES     also a 50th as many of each directed kind
//   operators_bench estimates                 the error bounds that ddiv and dsqrt rely on
#include <cfloat>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "Voperators_top.h"
#include "operand_cases.h"

namespace {

using Top = Voperators_top;
using Kind = Operands (OperandCases::*)();
enum class Verdict { kRight, kWrong, kOutsideContract };

const std::map<std::string, size_t> kLatency = {
#define OPEN_HLS_OPERATOR(name, inputs, latency, input_ns, output_ns) {#name, latency},
#include "../operators/operators.def"
#undef OPEN_HLS_OPERATOR
};

double operand(uint64_t bits) { return as_double(bits << 1 >> 53 ? bits : bits & kSign); }

Verdict verdict(bool right) { return right ? Verdict::kRight : Verdict::kWrong; }

// `doubled` is the same operation with twice the result. Where IEEE 754 rounds up to the least
// normal number, it tells whether the result is below that at full precision.
Verdict judge(uint64_t got, double result, double doubled) {
  if (!std::isfinite(result)) return Verdict::kOutsideContract;
  const uint64_t zero = as_bits(result) & kSign;
  if (std::fabs(doubled) < 2 * DBL_MIN) return verdict(got == zero);
  return verdict(got == as_bits(result));
}

Verdict check_dadd(const Top& top, Operands in) {
  const double sum = operand(in.a) + operand(in.b);
  const double difference = operand(in.a) - operand(in.b);
  if (judge(top.paired_sum, sum, 2 * sum) == Verdict::kWrong ||
      judge(top.paired_difference, difference, 2 * difference) == Verdict::kWrong) {
    return Verdict::kWrong;
  }
  return judge(top.sum, sum, 2 * sum);
}

Verdict check_dmul(const Top& top, Operands in) {
  const double a = operand(in.a), b = operand(in.b);
  // The multiplier flushes before it rounds, so only the exact product decides.
  if (std::fabs(a * b) == DBL_MIN &&
      std::fma(std::fabs(a) * 0x1p200, std::fabs(b), -0x1p-822) < 0) {
    return verdict(top.product == (as_bits(a * b) & kSign));
  }
  return judge(top.product, a * b, 2 * (a * b));
}

Verdict check_ddiv(const Top& top, Operands in) {
  const double a = operand(in.a), b = operand(in.b);
  return judge(top.quotient, a / b, 2 * a / b);
}

Verdict check_dsqrt(const Top& top, Operands in) {
  const double a = operand(in.a);
  return verdict(top.root == as_bits(std::copysign(std::sqrt(std::fabs(a)), a)));
}

Verdict check_sitodp(const Top& top, Operands in) {
  const auto from = [&](int width) {
    return as_bits(double(int64_t(in.a << (64 - width)) >> (64 - width)));
  };
  return verdict(top.from_64 == from(64) && top.from_55 == from(55) && top.from_54 == from(54) &&
                 top.from_33 == from(33) && top.from_17 == from(17) && top.from_16 == from(16) &&
                 top.from_1 == from(1));
}

Verdict check_dptosi(const Top& top, Operands in) {
  const double a = as_double(in.a);
  if (a < -0x1p63 || a >= 0x1p63) return Verdict::kOutsideContract;
  const uint64_t whole = uint64_t(int64_t(a));
  return verdict(top.to_64 == whole && top.to_13 == (whole & 0x1FFF) && top.to_1 == (whole & 1));
}

struct Operator {
  int enable_bit;
  Verdict (*check)(const Top&, Operands);
  Kind random;
  std::vector<Kind> directed;
};

const std::map<std::string, Operator>& operators() {
  using C = OperandCases;
  static const std::map<std::string, Operator> table = {
      {"dadd",
       {0, check_dadd, &C::random, {&C::runs, &C::extremes, &C::any_exponents, &C::cancellation}}},
      {"dmul",
       {1, check_dmul, &C::random, {&C::runs, &C::extremes, &C::any_exponents, &C::hard_product}}},
      {"ddiv",
       {2,
        check_ddiv,
        &C::random,
        {&C::runs, &C::extremes, &C::any_exponents, &C::hard_quotient, &C::near_exact_quotient}}},
      {"dsqrt",
       {3,
        check_dsqrt,
        &C::random,
        {&C::extremes, &C::any_exponents, &C::hard_root, &C::near_exact_root}}},
      {"sitodp", {4, check_sitodp, &C::random_integer, {&C::integer_runs}}},
      {"dptosi",
       {5, check_dptosi, &C::random_convertible, {&C::runs, &C::extremes, &C::any_exponents}}},
  };
  return table;
}

void tick(Top& top, int enables, Operands in) {
  top.clk = 0;
  top.ce = enables;
  top.a = in.a;
  top.b = in.b;
  top.eval();
  top.clk = 1;
  top.eval();
}

bool compare_with_host(Top& top, const std::string& name, long random_cases) {
  const Operator& unit = operators().at(name);
  const size_t latency = kLatency.at(name);
  OperandCases cases;
  std::deque<Operands> in_flight;
  const auto run = [&](Kind kind, long count) {
    for (long right = 0; right < count;) {
      in_flight.push_back((cases.*kind)());
      tick(top, 1 << unit.enable_bit, in_flight.back());
      // The result must outlast a stall, whatever is on the inputs.
      while (cases.word() % 16 == 0) tick(top, 0, {cases.word(), cases.word()});
      if (in_flight.size() < latency) continue;
      const Operands in = in_flight.front();
      in_flight.pop_front();
      const Verdict outcome = unit.check(top, in);
      if (outcome == Verdict::kWrong) {
        std::printf("%s is wrong for %016" PRIx64 ", %016" PRIx64 "\n", name.c_str(), in.a, in.b);
        return false;
      }
      right += outcome == Verdict::kRight;
    }
    return true;
  };
  for (const Kind kind : unit.directed) {
    if (!run(kind, random_cases / 50)) return false;
  }
  if (!run(unit.random, random_cases)) return false;
  std::printf("%s: %ld random and %ld directed cases match\n", name.c_str(), random_cases,
              random_cases / 50 * long(unit.directed.size()));
  return true;
}

// Each estimate depends on 19 operand bits. For all their values, and the whole interval that each
// stands for, it must be at most the true value and within a factor of 1 - 2^-16 of it.
bool check_estimates(Top& top) {
  for (uint64_t prefix = 0; prefix < 1 << 19; ++prefix) {
    for (int edge = 0; edge < 4; ++edge) tick(top, 0xC, {prefix << 34, prefix << 33});
    const double divisor = 1 + double(prefix) * 0x1p-19;
    const double reciprocal = top.divide_estimate * 0x1p-20;
    const double scale = prefix >> 18 ? 1 : 2;
    const double square = scale * (1 + double(prefix & 0x3FFFF) * 0x1p-18);
    const double inverse_square = double(top.root_estimate) * top.root_estimate * 0x1p-40;
    const double least = 1 - 0x1p-16;
    if (reciprocal * (divisor + 0x1p-19) > 1 || reciprocal * divisor < least ||
        std::fma(inverse_square, square + scale * 0x1p-18, -1) > 0 ||
        std::fma(inverse_square, square, -least * least) < 0) {
      std::printf("an estimate is out of bounds at %05" PRIx64 "\n", prefix);
      return false;
    }
  }
  std::puts("estimates: all within bounds");
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  Verilated::randReset(2);  // The operators have no reset.
  Top top;
  if (argc == 2 && std::string(argv[1]) == "estimates") return check_estimates(top) ? 0 : 1;
  if (argc == 3 && operators().count(argv[1])) {
    return compare_with_host(top, argv[1], std::strtol(argv[2], nullptr, 10)) ? 0 : 1;
  }
  std::fputs("usage: operators_bench OPERATOR RANDOM_CASES | operators_bench estimates\n", stderr);
  return 2;
}
