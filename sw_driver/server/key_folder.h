// The folder of --keys, whose format docs/named-keys.md defines. All of this may wait, for the disk
// or the hardware, and so belongs to one worker.
#ifndef FALCON_SERVER_KEY_FOLDER_H_
#define FALCON_SERVER_KEY_FOLDER_H_

#include <atomic>
#include <map>

#include "access.h"
#include "falcon_fpga_keys.h"
#include "keys.h"
#include "options.h"

namespace falcon_server {

// So many keep the server's report within one reply.
constexpr size_t kMostNamedKeys = 1000;

// Throws unless it is plain text, which is safe in a path, a log and JSON.
void check_key_name(std::string_view name);

struct StoredKey {
  std::string name;
  Signer signer;
  std::string public_key, fingerprint;
  bool is_padded = false;
  Access access;
  std::string encrypted_file;  // if it is one, so that it is not decrypted at each reading
};

class KeyFolder {
 public:
  // Throws if the folder or the passphrase cannot be read.
  KeyFolder(const Options& options, falcon_fpga_device* device);

  // All good keys, as a new server would find them. It logs the bad ones, and wipes those that it
  // gave earlier and does not find now.
  std::map<std::string, StoredKey> read();
  // The file gets the time when it was `asked` for. The same request again gives the same key.
  StoredKey create(const std::string& name, falcon_fpga_scheme scheme, unsigned degree,
                   timespec asked);

  std::atomic<bool> is_stopping{false};  // then `read` ends early

 private:
  std::vector<std::string> list() const;
  Buffer content_of(const std::string& file, bool is_secret) const;
  StoredKey read_key(const std::string& name, const std::string& file);
  StoredKey load(const std::string& name, const falcon_fpga_key_file& file);
  Access read_access(const std::string& name) const;
  void store(const std::string& file, const Buffer& content, timespec asked) const;

  const std::string path_;  // ends with a slash
  falcon_fpga_device* const device_;
  std::unique_ptr<char, void (*)(void*)> passphrase_{nullptr, falcon_fpga_secret_free};
  std::map<std::string, StoredKey> loaded_;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_KEY_FOLDER_H_
