// The file of --audit: a line of JSON for each use of a named key.
#ifndef FALCON_SERVER_AUDIT_H_
#define FALCON_SERVER_AUDIT_H_

#include <cstdint>
#include <ctime>
#include <string>

#include "access.h"
#include "refusal.h"

namespace falcon_server {

class Audit {
 public:
  // Throws if the file cannot be opened. Without a path, all lines count as written.
  explicit Audit(const char* path);
  Audit(const Audit&) = delete;
  ~Audit();

  bool is_on() const { return path_; }
  // The line is written whole or not at all. This needs no memory.
  bool write(const std::string& key, const Peer& peer, uint64_t count, const char* outcome);
  // Anyone can earn these, and a full disk stops all signing, so they are rationed.
  void write_refusal(const std::string& key, const Peer& peer, uint64_t count);
  Refusal failure() const;

  // Goes on in a new file if the old one has been moved or deleted.
  void follow_path();

 private:
  const char* const path_;
  int descriptor_, error_ = 0;
  time_t second_ = 0, refusals_paid_until_ = 0;
  char second_in_words_[24] = "";
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_AUDIT_H_
