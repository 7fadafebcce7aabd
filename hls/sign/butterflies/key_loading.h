// A butterfly unit's part in loading and erasing keys. Every group stores the words that come from
// the divider, and the first lane of the first group makes them.
#ifndef FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_
#define FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_

#include "sign/butterflies/lane.h"

namespace falcon {
namespace signer {

class Receiver {
 public:
  static constexpr bool kExpands = false;

  explicit Receiver(KeyWordStream& words) : words_(words) {}

  KeyWordStream& words() const { return words_; }
  bool has_ended() const { return has_ended_; }
  Report report() const { return report_; }

  bool holds(Demands) const { return false; }
  void send(const Place&, WithParity<Complex>) {}

  KeyWord take_word(bool /*sends*/) {
    took_word_ = !words_.empty();
    KeyWord word = unspecified<KeyWord>();
    if (took_word_) word = words_.read();
    word.is_for_page &= took_word_;
    word.is_for_leaf &= took_word_;
    has_ended_ |= took_word_ && word.is_end;
    if (took_word_) report_ = word.report;
    return word;
  }

 protected:
  bool took_word_ = false;

 private:
  KeyWordStream& words_;
  Report report_ = {};
  bool has_ended_ = false;
};

class Expander : public Receiver {
 public:
  static constexpr bool kExpands = true;

  Expander(KeyResultStream& results, KeyWordStream& words) : Receiver(words), results_(results) {}

  // A pass reads the key only when all that those before it made is stored.
  bool holds(Demands demands) const {
    // GUARD: store_before_reading_key
    const bool waits =
        !under_way_.has_room() || (demands.stored_key && !under_way_.are_all_stored());
    if (waits && !under_way_.is_empty()) rest_while_empty(words());
    return waits;
  }

  void send(const Place& at, WithParity<Complex> result) {
    const Pass& pass = at.pass;
    write_at_once(results_, {pass.destination, pass.next.key, pass.factor.page, at.index, result});
  }

  KeyWord take_word(bool sends) {
    const KeyWord word = Receiver::take_word(sends);
    under_way_.step(sends, took_word_);
    return word;
  }

 private:
  KeyResultStream& results_;
  WordsUnderWay under_way_;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_KEY_LOADING_H_
