// What only a look inside the signer shows: its expanded key, its wiping, and its answers to
// faults.
#include <cmath>
#include <memory>
#include <numeric>

#include "inside.h"

namespace {

using namespace bench;

ExpandedKeys& keys() { return inside<GroupMemories>()->keys; }

// Compares part of a page with the reference's polynomial, whose parts are these signs times it.
void check_polynomial(unsigned page, unsigned first, const double* expected, unsigned logn,
                      Complex signs) {
  const unsigned words = 1u << logn >> 1;
  for (unsigned j = 0; j < words; ++j) {
    const Complex word = word_of(keys(), 1, page, first + j).value;
    CHECK(word.re == signs.re * expected[j] && word.im == signs.im * expected[j + words]);
  }
}

void check_tree(const double* tree, unsigned logn, unsigned node) {
  if (logn == 0) {
    CHECK(leaf_of(keys(), 1, node).value == *tree);
    return;
  }
  check_polynomial(tree_page(logn), node << logn >> 1, tree, logn, {1, -1});
  const double* left = tree + (1u << logn);
  check_tree(left, logn - 1, 2 * node);
  check_tree(left + (logn << (logn - 1)), logn - 1, 2 * node + 1);
}

// A wrong last bit here would change only one signature in thousands.
void expanded_key() {
  for (const char* file : {"build/kat/falcon512.vectors", "build/kat/falcon1024.vectors"}) {
    for (const kat::Vector& vector : kat::read_vectors(file)) {
      const unsigned logn = vector.logn(), n = vector.degree;
      std::vector<double> expanded(FALCON_EXPANDEDKEY_SIZE(logn) / 8);
      Bytes scratch(FALCON_TMPSIZE_EXPANDPRIV(logn));
      CHECK(falcon_expand_privkey(expanded.data(), 8 * expanded.size(), vector.private_key.data(),
                                  vector.private_key.size(), scratch.data(), scratch.size()) == 0);
      load(vector, 1);
      const double* basis = &expanded[1];
      check_polynomial(kPageOfSmallF, 0, basis + n, logn, {-1, -1});
      check_polynomial(kPageOfBigF, 0, basis + 3 * n, logn, {-1, -1});
      check_tree(basis + 4 * n, logn, 0);
    }
  }
}

// A real key has a leaf too low only if it has one too high, so each limit is tried here alone.
void leaf_limits() {
  for (const unsigned logn : {9, 10}) {
    const auto accepts = [&](double leaf, double sign = 1) {
      KeyResult result = {};
      result.destination = Destination::kLeaves;
      result.key.is_large = logn == kMaxLogn;
      result.value = with_parity(Complex{sign * std::pow(leaf / inverse_sigma(logn), 2), 0});
      const Report report = finish_word<FalconAlone>(result).report;
      CHECK(!report.is_damaged);
      result.value.parity = !result.value.parity;
      CHECK(finish_word<FalconAlone>(result).report.is_damaged);
      return !report.is_out_of_range;
    };
    CHECK(accepts(kLowestLeaf * 1.000001) && !accepts(kLowestLeaf * 0.999999));
    CHECK(accepts(0.999999 / sigma_min(logn)) && !accepts(1.000001 / sigma_min(logn)));
    CHECK(!accepts(0.6, -1));
  }
}

// No signature shows this: a pass is longer than the way through the divider, and reads in order.
void key_is_read_only_when_stored() {
  KeyResultStream results;
  KeyWordStream words;
  Expander expander(results, words);
  const Demands reads_key = {0, true, {}};
  CHECK(!expander.holds(reads_key));
  expander.take_word(true);
  words.write({});
  CHECK(expander.holds(reads_key) && !expander.holds({}));
  for (unsigned cycle = 0; cycle < kKeyLatency; ++cycle) {
    CHECK(expander.holds(reads_key));
    expander.take_word(false);
  }
  CHECK(!expander.holds(reads_key));
}

// ---- Wiping

using Snapshot = std::vector<uint64_t>;

void append(Snapshot& to, uint64_t word) { to.push_back(word); }
void append(Snapshot& to, uint32_t word) { to.push_back(word); }
void append(Snapshot& to, CheckedResidues x) { to.insert(to.end(), {x.value(), x.is_damaged()}); }
void append(Snapshot& to, Real x) { to.push_back(bits_of(x)); }
void append(Snapshot& to, Complex x) { append(to, x.re), append(to, x.im); }
void append(Snapshot& to, SampleRequest each) { append(to, each.centres), append(to, each.leaf); }
void append(Snapshot& to, PendingPair pair) { to.push_back(pair.first); }
void append(Snapshot& to, AttemptVerdict each) { to.insert(to.end(), {each.bytes, each.gave_up}); }

template <typename Value>
void append(Snapshot& to, const WithParity<Value>& word) {
  append(to, word.value);
  to.push_back(word.parity);
}

template <typename Element, size_t kCount>
void append(Snapshot& to, const Element (&array)[kCount]) {
  for (const Element& element : array) append(to, element);
}

Snapshot memories() {
  Snapshot all;
  append(all, keys().pages), append(all, keys().leaves);
  append(all, inside<GroupMemories>()->workspace.banks);
  append(all, inside<Seeds>()->words), append(all, inside<RandomRing>()->banks);
  append(all, inside<ContextRecords>()->requests), append(all, inside<ContextRecords>()->pairs);
  append(all, inside<CollectedSamples>()->pairs);
  append(all, inside<Ledger>()->points);
  append(all, inside<Ledger>()->words), append(all, inside<Drafts>()->words);
  append(all, inside<solmae::WaitingVerdicts>()->of_draft);
  for (unsigned index = 0; index < kPolynomials * kMaxDegree; ++index) {
    all.push_back(inside<Ring>()->load(index / kMaxDegree, index % kMaxDegree));
  }
  return all;
}

// As many signatures as the core holds.
std::vector<Result> fill_core(const kat::Vector& vector, unsigned slot = 0) {
  const unsigned jobs = vector.degree == 512 ? kContexts : kSignContexts;
  return run_all(falcon_sign, std::vector<Job>(jobs, sign_job(vector, slot)));
}

// After `action`, the memories do not depend on which key was in the slot before it.
void check_forgets(unsigned slot, const std::function<void()>& action,
                   const std::string& scheme = tested_scheme()) {
  Snapshot after[2];
  for (unsigned key = 0; key < 2; ++key) {
    const kat::Vector vector = nist_vector(1024, key, scheme);
    load(vector, slot);
    for (const Result& result : fill_core(vector, slot)) CHECK(result.first == vector.signature);
    action();
    after[key] = memories();
  }
  CHECK(after[0] == after[1]);
}

void check_memories_are_zero() {
  for (const uint64_t word : memories()) CHECK(word == 0);
}

void zeroize_forgets() {
  for (unsigned slot = 0; slot < kKeySlots; ++slot) {
    check_forgets(slot, [] { CHECK(run(falcon_sign, zeroize_job()).status == FALCON_STATUS_OK); });
    check_memories_are_zero();
  }
}

void closing_a_key_forgets_it_alone() {
  const kat::Vector kept = nist_vector(512, 5);
  for (const unsigned slot : {0, 1}) {
    load(kept, 1 - slot);
    check_forgets(slot, [&] { CHECK(run(falcon_sign, close_key_job(slot)).status == 0); });
    CHECK(sign(kept, slot).status == FALCON_STATUS_KEY_NOT_LOADED);
    CHECK(sign(kept, 1 - slot).first == kept.signature);
  }
}

void refused_key_forgets() {
  // This one is refused only after it has been expanded.
  auto nearly_a_key = nist_vector(512).private_key;
  nearly_a_key.back() ^= 1;
  CHECK(run(falcon_sign, load_key_job(nearly_a_key)).status == FALCON_STATUS_KEY_NOT_NTRU);
  check_memories_are_zero();

  const kat::Vector kept = nist_vector(512, 5);
  load(kept, 1);
  check_forgets(0, [] { CHECK(run(falcon_sign, load_key_job({0x59})).status != 0); });
  CHECK(sign(kept, 1).first == kept.signature);
}

void next_key_forgets() {
  for (const char* before : {"falcon", "solmae"}) {
    for (const unsigned degree : {512, 1024}) {
      check_forgets(0, [&] { load(nist_vector(degree)); }, before);
    }
  }
}

// ---- Faults

void damaged_key_is_caught() {
  const kat::Vector vector = nist_vector(1024);
  std::vector<unsigned> pages = {kPageOfSmallF, solmae::kPageOfB, solmae::kPageOfW1,
                                 solmae::kPageOfW2, tree_page(kMaxLogn)};
  if (tested_scheme() == "falcon") {
    pages.resize(kKeyPages + 1);  // the last stands for the leaves
    std::iota(pages.begin(), pages.end(), 0);
  }
  for (const unsigned page : pages) {
    for (const unsigned word : {0u, 1u, kMaxWords - 1}) {
      load(vector);
      const unsigned field = (page + word) % 3;
      if (page == kKeyPages) {
        flip(leaf_of(keys(), 0, word), 32 * field);
      } else {
        flip(keys(), page, word, 64 * field);
      }
      CHECK(sign(vector).status == FALCON_STATUS_KEY_INTEGRITY);
      CHECK(sign(vector).status == FALCON_STATUS_KEY_NOT_LOADED);
    }
  }
  load(nist_vector(512, 5), 1);  // which must go too
  load(vector);
  flip(keys(), kPageOfSmallF, 0, 0);
  CHECK(sign(vector).status == FALCON_STATUS_KEY_INTEGRITY);
  check_memories_are_zero();
}

// Runs `fault` once, when the first context of a full core has accepted that many samples.
std::vector<Result> fill_core_with(const kat::Vector& vector, unsigned samples,
                                   const std::function<void()>& fault) {
  load(vector);
  unsigned accepted = 0;
  on_candidate() = [&](unsigned context, bool accepts) {
    if (context == 0 && accepts && ++accepted == samples) fault();
  };
  std::vector<Result> results = fill_core(vector);
  on_candidate() = nullptr;
  return results;
}

using RingMemory = NttMemory<kRingLanes, kPolynomials, true>;

struct RingWords : RingMemory {
  static void flip_parity(RingMemory& ring, unsigned polynomial) {
    const Row row = Row::of(polynomial, 0);
    ring.banks[row.bank() * kRingLanes][row.address()] ^= 1 << 14;
  }
};

// Each other memory that holds a secret. Every job under way fails, and the core then works again.
void damaged_signature_is_caught() {
  const kat::Vector vector = nist_vector(512);
  const std::function<void()> faults[] = {
      [] {
        const Address t0 = node_of(first_ticket(0, {}), kMinLogn);
        flip(inside<GroupMemories>()->workspace.banks[t0.bank()][t0.row()], 0);
      },
      [] {
        for (unsigned row = 0; row < RandomRing::kContextRows; ++row) {
          inside<RandomRing>()->banks[2][row].value ^= 1;
        }
      },
      [] { inside<Seeds>()->words[3].value ^= 1; },
      [] {  // the first pair of Falcon, and of SOLMAE
        for (const unsigned pair : {511, 256})
          inside<CollectedSamples>()->pairs[0][pair].value ^= 1;
      },
      [] { inside<Ledger>()->word({}, 0).value ^= 1; },
      [] { RingWords::flip_parity(*inside<Ring>(), place_of(0, KeyPart::kSmallF)); },
      [] { *reinterpret_cast<uint8_t*>(&inside<Ledger>()->points[1][0]) ^= 1; },
  };
  for (const auto& fault : faults) {
    for (const Result& result : fill_core_with(vector, 100, fault)) {
      CHECK(result.status == FALCON_STATUS_KEY_INTEGRITY ||
            result.status == FALCON_STATUS_KEY_NOT_LOADED);
    }
    CHECK(sign(vector).status == FALCON_STATUS_KEY_NOT_LOADED);
  }
  load(vector);
  CHECK(sign(vector).first == vector.signature);
}

// A pair that needs another turn keeps its first sample in a memory meanwhile.
void damaged_first_sample_is_caught() {
  const kat::Vector vector = nist_vector(512);
  load(vector);
  on_candidate() = [](unsigned, bool) { inside<CurrentPair>()->pair.parity ^= 1; };
  CHECK(sign(vector).status == FALCON_STATUS_KEY_INTEGRITY);
  on_candidate() = nullptr;
}

// Under `fault`, the first job of a full core gives up. The others sign, and so does the next.
void check_gives_up(const std::function<void(bool)>& fault) {
  const kat::Vector vector = nist_vector(512);
  load(vector);
  on_candidate() = [&](unsigned context, bool accepts) {
    if (context == 0) fault(accepts);
  };
  const std::vector<Result> results = fill_core(vector);
  on_candidate() = nullptr;
  CHECK(results[0].status == FALCON_STATUS_RETRY_LIMIT);
  for (unsigned i = 1; i < kContexts; ++i) CHECK(results[i].first == vector.signature);
  CHECK(sign(vector).first == vector.signature);
}

// A sampler that keeps losing its first sample never completes a pair.
void sampler_is_bounded() {
  unsigned candidates = 0;
  check_gives_up([&](bool) {
    PendingPair& pair = inside<CurrentPair>()->pair;
    if (pair.gave_up) return;
    CHECK(++candidates <= kMaxCandidates);
    pair.has_first = false;
  });
  CHECK(candidates == kMaxCandidates);  // and the next one gave up
}

// A hashed point that changes after the target was computed makes every s1 long.
void attempts_are_bounded() {
  unsigned samples = 0;
  check_gives_up([&](bool accepts) {
    if (!accepts || samples++ % 1024 != 0) return;
    CHECK(samples <= 1024 * kMaxAttempts);
    CheckedResidues& group = inside<Ledger>()->points[0][0];
    const Residue first = residue_at(group, 0);
    group = CheckedResidues(group.value() - first + modq::add(first, kQ / 2));
  });
  CHECK(samples == 1024 * kMaxAttempts);
}

// Only SOLMAE's jobs overtake a retry, and leave their drafts and verdicts behind.
void retries_leave_no_trace() {
  attempts_are_bounded();
  unsigned waited = 0;
  for (const AttemptVerdict each : inside<solmae::WaitingVerdicts>()->of_draft) {
    waited += each.bytes != 0;
  }
  CHECK(tested_scheme() == "solmae" ? waited >= kDrafts - 1 : waited == 0);
  CHECK(run(falcon_sign, zeroize_job()).status == FALCON_STATUS_OK);
  check_memories_are_zero();
}

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(argc, argv,
                        {{"expanded_key", expanded_key},
                         {"leaf_limits", leaf_limits},
                         {"key_is_read_only_when_stored", key_is_read_only_when_stored},
                         {"zeroize_forgets", zeroize_forgets},
                         {"closing_a_key_forgets_it_alone", closing_a_key_forgets_it_alone},
                         {"refused_key_forgets", refused_key_forgets},
                         {"next_key_forgets", next_key_forgets},
                         {"damaged_key_is_caught", damaged_key_is_caught},
                         {"damaged_signature_is_caught", damaged_signature_is_caught},
                         {"damaged_first_sample_is_caught", damaged_first_sample_is_caught},
                         {"sampler_is_bounded", sampler_is_bounded},
                         {"attempts_are_bounded", attempts_are_bounded},
                         {"retries_leave_no_trace", retries_leave_no_trace}});
}
