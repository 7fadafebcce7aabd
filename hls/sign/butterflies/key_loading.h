// A butterfly unit's part in loading a key. It has one of two roles.
#ifndef FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_
#define FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_

#include "sign/butterflies/lane.h"

namespace falcon {
namespace signer {

// The first lane of the first group expands each key, for all groups.
struct Expander {
  KeyResultStream& results;
  KeyWordStream& words;
  WordsUnderWay under_way;

  // A pass reads the key only when all that those before it made is stored.
  bool holds(Demands demands) const {
    // GUARD: store_before_reading_key
    const bool waits = !under_way.has_room() || (demands.stored_key && !under_way.are_all_stored());
    if (waits && !under_way.is_empty()) rest_while_empty(words);
    return waits;
  }

  KeyWord take_word(bool sends) {
    const bool has_word = !words.empty();
    KeyWord word = unspecified<KeyWord>();
    if (has_word) word = words.read();
    if (!has_word) word.home = KeyWord::kNowhere;
    under_way.step(sends, has_word);
    return word;
  }

  void send(const Place& at, WithParity<Complex> result) {
    const Pass& pass = at.pass;
    write_at_once(results, {pass.destination, pass.next.key, pass.factor.page, at.index, result});
  }

  void end_chore() {
    results.write({});
    hls::fence({results}, {words});
  }
};

// The other groups only take the words, once their lanes have paused.
struct Receiver {
  KeyWordStream& words;

  bool holds(Demands) const { return false; }
  KeyWord take_word(bool) { return {}; }
  void send(const Place&, WithParity<Complex>) {}
  void end_chore() {}
};

// Stores the key's words that are still to come, and returns what the divider found.
inline Report store_key(ExpandedKeys& keys, KeyWordStream& words) {
  KeyWord word = {};
store_key:
  do {
#pragma HLS PIPELINE II = 1
    word = words.read();
    if (word.home == KeyWord::kPage) keys.pages[word.row] = word.word;
    if (word.home == KeyWord::kLeaf) keys.leaves[word.leaf_row()] = word.leaf();
  } while (word.home != KeyWord::kEnd);
  return word.report;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_
