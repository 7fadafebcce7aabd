// Flips a bit in every word of an expanded key, one at a time, and expects the signer to notice.
// The bit moves on with each word, so every one of a word's 129 is tried in every page.
#include <cstdio>
#include <memory>

#include "inside.h"

namespace {

void sweep(const kat::Vector& vector) {
  load(vector);
  ExpandedKeys& keys = inside<GroupMemories>()->keys;
  // Putting the key back is much faster than loading it again.
  const auto intact_keys = std::make_unique<ExpandedKeys>(keys);
  const auto intact_ledger = std::make_unique<Ledger>(*inside<Ledger>());
  const auto intact_ring = std::make_unique<Ring>(*inside<Ring>());
  unsigned flips = 0;
  const auto expect_caught = [&] {
    CHECK(sign(vector).status == FALCON_STATUS_KEY_INTEGRITY);
    keys = *intact_keys;
    *inside<Ledger>() = *intact_ledger;
    *inside<Ring>() = *intact_ring;
  };
  for (unsigned page = 0; page <= tree_page(vector.logn()); ++page) {
    for (unsigned word = 0; word < vector.degree / 2; ++word) {
      flip(keys, page, word, flips++ % 129);
      expect_caught();
    }
  }
  for (unsigned leaf = 0; leaf < vector.degree; ++leaf) {
    flip(leaf_of(keys, 0, leaf), flips++ % 65);
    expect_caught();
  }
  CHECK(sign(vector).first == vector.signature);
  std::printf("Falcon-%u: a flip was caught in each of %u words\n", vector.degree, flips);
}

}  // namespace

int main() {
  sweep(nist_vector(512));
  sweep(nist_vector(1024));
}
