// A signature is the reference's, whatever shares the core with it.
//
//   company_bench FOLDER_OF_VECTORS VECTORS_PER_DEGREE RARE_PATHS [SET_OF_512 SET_OF_1024]
//
// Each vector signs at a random place among enough others to fill the core. Its company has the
// same key, or one of the other degree where there is a second slot; and one job of it is
// malformed. The first rare path that needs a second attempt then takes every place in turn,
// and at last every seat at once.
#include <algorithm>
#include <random>

#include "bench/sign_jobs.h"
#include "common/profile.h"
#include "sign/falcon_sign.h"

namespace {

using namespace bench;
using falcon::kKeySlots;
using falcon::kSignContexts;

constexpr unsigned kGroup = kSignContexts + 1;
constexpr unsigned kRetryingKey = 12;  // at degree 512, in kat/rare-paths.json

class Company {
 public:
  Company(Checks& checks, const kat::Vector& small, const kat::Vector& large)
      : checks_(checks), small_(small), large_(large) {}

  void load(const kat::Vector& vector) {
    const kat::Vector& other = vector.degree == 512 ? large_ : small_;
    if (kKeySlots > 1 && other_ != &other) load(other, kKeySlots - 1);
    other_ = &other;
    load(vector, 0);
  }

  void sign(const kat::Vector& vector, unsigned place) {
    const unsigned malformed = (place + 1 + random_() % (kGroup - 1)) % kGroup;
    std::vector<Job> jobs;
    std::vector<Bytes> expected;
    for (unsigned i = 0; i < kGroup; ++i) {
      const bool is_other = kKeySlots > 1 && i != place && random_() % 2 != 0;
      const kat::Vector& each = is_other ? *other_ : vector;
      if (i == malformed) {
        jobs.push_back(sign_job(each));
        jobs.back().seed.clear();
        expected.emplace_back();
      }
      jobs.push_back(sign_job(each, is_other ? kKeySlots - 1 : 0));
      expected.push_back(each.signature);
    }
    const std::vector<Result> results = run_all(falcon_sign, jobs);
    checks_.expect(std::equal(results.begin(), results.end(), expected.begin(),
                              [](const Result& a, const Bytes& b) { return a.first == b; }),
                   "key " + std::to_string(vector.count) + " of degree " +
                       std::to_string(vector.degree) + " at place " + std::to_string(place));
  }

  void sign_in_every_seat(const kat::Vector& vector) {
    const std::vector<Result> results =
        run_all(falcon_sign, std::vector<Job>(2 * kSignContexts + 1, sign_job(vector)));
    checks_.expect(std::all_of(results.begin(), results.end(),
                               [&](const Result& each) { return each.first == vector.signature; }),
                   "a retry in every seat");
  }

  void sign_anywhere(const kat::Vector& vector) {
    load(vector);
    sign(vector, random_() % kGroup);
  }

 private:
  void load(const kat::Vector& vector, unsigned slot) {
    require(run(falcon_sign, load_key_job(vector.private_key, slot)).first == vector.public_key,
            "gave a wrong public key");
  }

  Checks& checks_;
  const kat::Vector& small_;
  const kat::Vector& large_;
  const kat::Vector* other_ = nullptr;
  std::mt19937 random_{1};
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4 && argc != 6) return 2;
  Checks checks("company_bench");
  const auto small = read_vectors(argc, argv, argc == 6 ? argv[4] : "falcon512");
  const auto large = read_vectors(argc, argv, argc == 6 ? argv[5] : "falcon1024");
  const auto rare = read_vectors(argc, argv, "rare-paths");
  Company company(checks, small.front(), large.front());
  for (const auto* set : {&small, &large}) {
    for (size_t i = 0; i < std::stoul(argv[2]); ++i) company.sign_anywhere(set->at(i));
  }
  const size_t rare_count = std::min<size_t>(rare.size(), std::stoul(argv[3]));
  for (size_t i = 0; i < rare_count; ++i) company.sign_anywhere(rare[i]);

  if (rare_count != 0) {
    const auto retrying = std::find_if(rare.begin(), rare.end(), [](const kat::Vector& vector) {
      return vector.degree == 512 && vector.count == kRetryingKey;
    });
    require(retrying != rare.end(), "has no rare path to retry");
    company.load(*retrying);
    for (unsigned place = 0; place < kGroup; ++place) company.sign(*retrying, place);
    company.sign_in_every_seat(*retrying);
  }
  return checks.finish();
}
