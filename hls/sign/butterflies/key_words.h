// The way of an expanded key's words: from the first lane, through the divider, to every group.
#ifndef FALCON_SIGN_BUTTERFLIES_KEY_WORDS_H_
#define FALCON_SIGN_BUTTERFLIES_KEY_WORDS_H_

#include "sign/butterflies/pass.h"

namespace falcon {
namespace signer {

// What a chore has found.
struct Report {
  bool is_no_solution;   // fG - gF is not q
  bool is_out_of_range;  // a leaf that the sampler cannot take, or what the scheme refuses
  bool is_damaged;
};

// To the divider.
struct KeyResult {
  Destination destination;
  Key key;
  Page page;
  Below<kMaxDegree> index;
  WithParity<Complex> value;
};

// From the divider, one for each result.
struct KeyWord {
  bool is_for_page, is_for_leaf, is_end;
  Below<ExpandedKeys::kPageRows> row;
  WithParity<Complex> word;
  Report report;  // of the chore so far
};

// Either stream holds all that can be under way, since the first lane waits for neither.
constexpr int kKeyWordDepth = 128;
using KeyResultStream = hls::stream<KeyResult, kKeyWordDepth>;
using KeyWordStream = hls::stream<KeyWord, kKeyWordDepth>;

// A word is read no sooner than this many cycles after it came back.
constexpr unsigned kKeyLatency = 3;

// The first lane's results that have not come back.
class WordsUnderWay {
 public:
  bool has_room() const { return has_room_; }
  bool are_all_stored() const { return are_all_stored_; }
  bool is_empty() const { return count_ + was_sent_ == came_back_; }

  void step(bool sends, bool comes_back) {
    has_room_ = count_ < kKeyWordDepth / 2;
    are_all_stored_ = count_ == 0 && !was_sent_ && !sends;
    count_ = count_ + was_sent_ - came_back_;
    was_sent_ = sends;
    came_back_ = comes_back;
  }

 private:
  Below<kKeyWordDepth> count_ = 0;
  bool was_sent_ = false, came_back_ = false;  // and not counted yet
  bool has_room_ = true, are_all_stored_ = true;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_KEY_WORDS_H_
