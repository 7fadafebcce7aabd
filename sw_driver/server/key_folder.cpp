#include "key_folder.h"

#include <err.h>
#include <fcntl.h>
#include <openssl/sha.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

namespace falcon_server {
namespace {

constexpr std::string_view kKeyEndings[] = {".pem", ".der", ".key"};
constexpr std::string_view kOtherEndings[] = {".access", ".pub", ".crt"};

template <size_t N>
bool is_among(const std::string_view (&list)[N], std::string_view text) {
  return std::find(list, list + N, text) != list + N;
}

Refusal system_failure(const std::string& what) {
  return {FALCON_FPGA_ERROR_SYSTEM, what + ": " + std::generic_category().message(errno)};
}

Refusal name_is_taken(const std::string& name) {
  return {FALCON_FPGA_ERROR_KEY, "the server has a key or a file named '" + name + "' already"};
}

struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
  const int number;
};

struct KeyFile : falcon_fpga_key_file {
  KeyFile() : falcon_fpga_key_file{} {}
  KeyFile(const KeyFile&) = delete;
  ~KeyFile() { falcon_fpga_key_file_clear(this); }
};

std::string sha256_in_hex(const std::string& data) {
  uint8_t digest[SHA256_DIGEST_LENGTH];
  if (!SHA256(reinterpret_cast<const uint8_t*>(data.data()), data.size(), digest)) {
    throw Refusal(FALCON_FPGA_ERROR_SYSTEM, "OpenSSL has no SHA-256");
  }
  char hex[2 * sizeof digest + 1];
  for (size_t i = 0; i < sizeof digest; i++) std::snprintf(hex + 2 * i, 3, "%02x", digest[i]);
  return hex;
}

bool is_in(const falcon_fpga_key_file& file, const StoredKey& key) {
  const std::string_view half(reinterpret_cast<const char*>(file.public_key),
                              file.public_key_bytes);
  return (half.empty() || half == key.public_key) &&
         falcon_fpga_signer_holds(key.signer.get(), file.private_key, file.private_key_bytes);
}

std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return std::iscntrl(c); }, '?');
  return text;
}

}  // namespace

void check_key_name(std::string_view name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  // GUARD: plain_names
  if (name.empty() || name.size() > FALCON_FPGA_MAX_NAME_BYTES ||
      !std::isalnum(static_cast<unsigned char>(name[0])) ||
      !std::all_of(name.begin(), name.end(), is_plain)) {
    throw Refusal(FALCON_FPGA_ERROR_ARGUMENT,
                  "a key's name has 1 to 64 of the characters A-Z a-z 0-9 . _ - and starts with a "
                  "letter or a digit");
  }
}

KeyFolder::KeyFolder(const Options& options, falcon_fpga_device* device)
    : path_(options.keys + std::string("/")), device_(device) {
  list();
  if (options.passphrase_file.empty()) return;
  char* passphrase = nullptr;
  check(falcon_fpga_read_passphrase(options.passphrase_file.c_str(), &passphrase));
  passphrase_.reset(passphrase);
}

std::vector<std::string> KeyFolder::list() const {
  struct stat folder;
  if (stat(path_.c_str(), &folder) || access(path_.c_str(), R_OK | X_OK)) {
    throw system_failure("cannot read the folder " + path_);
  }
  // GUARD: guarded_key_folder
  if (folder.st_mode & S_IWOTH)
    throw std::runtime_error("any user may write to " + path_ + "; run chmod o-w");
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) {
    if (std::string file = entry.path().filename(); file[0] != '.')
      files.push_back(std::move(file));
  }
  std::sort(files.begin(), files.end());
  return files;
}

Buffer KeyFolder::content_of(const std::string& file, bool is_secret) const {
  const Descriptor opened(open((path_ + file).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat found, folder;
  if (opened.number < 0 || fstat(opened.number, &found) || stat(path_.c_str(), &folder)) {
    throw system_failure("cannot read " + file);
  }
  if (!S_ISREG(found.st_mode) || found.st_size > FALCON_FPGA_MAX_KEY_FILE_BYTES) {
    throw std::runtime_error(file + " is not an ordinary file of at most 64 KiB");
  }
  // GUARD: guarded_key_files
  if (folder.st_mode & S_IXOTH && found.st_mode & (is_secret ? S_IROTH | S_IWOTH : S_IWOTH)) {
    throw std::runtime_error(file + " is open to all users; run chmod o= on it");
  }
  Buffer content = is_secret ? Buffer::secret(found.st_size) : Buffer(found.st_size);
  const ssize_t got = ::read(opened.number, content.data(), content.size());
  if (got < 0) throw system_failure("cannot read " + file);
  content.shorten(got);
  return content;
}

StoredKey KeyFolder::load(const std::string& name, const falcon_fpga_key_file& file) {
  StoredKey key;
  key.name = name;
  key.is_padded = file.padded;
  const auto before = loaded_.find(name);
  if (before != loaded_.end() && is_in(file, before->second)) {
    key.signer = before->second.signer;
    key.public_key = before->second.public_key;
    key.fingerprint = before->second.fingerprint;
    return key;
  }
  falcon_fpga_signer* signer = nullptr;
  check(falcon_fpga_load_key_file(device_, &file, &signer));
  key.signer = {signer, falcon_fpga_signer_close};
  size_t size = FALCON_FPGA_PUBLIC_KEY_BYTES(1024);
  key.public_key.resize(size);
  check(falcon_fpga_signer_public_key(signer, key.public_key.data(), &size));
  key.public_key.resize(size);
  key.fingerprint = sha256_in_hex(key.public_key);
  return key;
}

StoredKey KeyFolder::read_key(const std::string& name, const std::string& file) {
  const Buffer content = content_of(file, true);
  KeyFile decoded;
  const auto decode = [&](const char* passphrase) {
    return falcon_fpga_decode_key_file(content.data(), content.size(), file.c_str(),
                                       FALCON_FPGA_READ_PRIVATE_KEY, passphrase, &decoded);
  };
  falcon_fpga_status status = decode(nullptr);
  const bool is_encrypted = decoded.remedy == FALCON_FPGA_GIVE_PASSPHRASE;
  if (is_encrypted) {
    if (!passphrase_) throw std::runtime_error(file + " is encrypted; see --passphrase-file");
    const auto before = loaded_.find(name);
    if (before != loaded_.end() && before->second.encrypted_file == content.text())
      return before->second;
    status = decode(passphrase_.get());
  }
  check(status);
  try {
    StoredKey key = load(name, decoded);
    if (is_encrypted) key.encrypted_file = content.text();
    return key;
  } catch (const Refusal& why) {
    throw Refusal(why.status, file + ": " + why.what());
  }
}

Access KeyFolder::read_access(const std::string& name) const {
  const std::string file = name + ".access";
  struct stat found;
  if (lstat((path_ + file).c_str(), &found) && errno == ENOENT) return {};
  try {
    return {content_of(file, false).text(), file};
  } catch (const std::runtime_error& why) {
    warnx("only the server's own user may use '%s': %s", name.c_str(), why.what());
    return {};
  }
}

std::map<std::string, StoredKey> KeyFolder::read() {
  std::vector<std::string> files;
  try {
    files = list();
  } catch (const std::runtime_error& why) {
    warnx("no named key is served: %s", why.what());
  }
  std::map<std::string, StoredKey> found;
  std::set<std::string> ambiguous;
  for (const std::string& file : files) {
    const std::string name = file.substr(0, file.rfind('.')), ending = file.substr(name.size());
    if (is_stopping || is_among(kOtherEndings, ending)) continue;
    try {
      if (!is_among(kKeyEndings, ending))
        throw std::runtime_error("a key's file ends in .pem, .der or .key");
      check_key_name(name);
      if (found.size() == kMostNamedKeys) throw std::runtime_error("there are 1,000 keys already");
      StoredKey key = read_key(name, file);
      key.access = read_access(name);
      const auto [other, is_new] = found.emplace(name, key);
      // GUARD: one_key_for_a_name
      if (!is_new && other->second.public_key != key.public_key) ambiguous.insert(name);
    } catch (const std::runtime_error& why) {
      warnx("skipped %s: %s", printable(file).c_str(), why.what());
    }
  }
  for (const std::string& name : ambiguous) {
    warnx("skipped '%s': files of that name hold different keys", name.c_str());
    found.erase(name);
  }
  for (const auto& [name, key] : std::exchange(loaded_, found)) {
    const auto now = found.find(name);
    if (now != found.end() && now->second.signer == key.signer) continue;
    if (falcon_fpga_signer_shut_down(key.signer.get())) {
      warnx("a core may still hold the key '%s': %s", name.c_str(), falcon_fpga_last_error());
    }
  }
  return found;
}

// The file has no name until it is whole, so no crash leaves a part or a stray copy of a key. And
// linkat() takes no name that is in use.
void KeyFolder::store(const std::string& file, const Buffer& content, timespec asked) const {
  const Descriptor folder(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor draft(open(path_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if (draft.number < 0) throw system_failure("the server cannot write to its key folder");
  size_t done = 0;
  for (ssize_t part = 1; part > 0 && done < content.size(); done += std::max<ssize_t>(part, 0)) {
    part = write(draft.number, content.data() + done, content.size() - done);
  }
  const timespec times[] = {asked, asked};
  futimens(draft.number, times);
  // GUARD: whole_keys_only
  const bool is_whole = done == content.size() && !fsync(draft.number);
  const std::string nameless = "/proc/self/fd/" + std::to_string(draft.number);
  if (!is_whole ||
      linkat(AT_FDCWD, nameless.c_str(), folder.number, file.c_str(), AT_SYMLINK_FOLLOW)) {
    throw system_failure("the server cannot store " + file);
  }
  fsync(folder.number);
}

StoredKey KeyFolder::create(const std::string& name, falcon_fpga_scheme scheme, unsigned degree,
                            timespec asked) {
  bool is_taken = loaded_.count(name);
  for (const std::string_view ending : kKeyEndings) {
    struct stat found;
    if (lstat((path_ + name).append(ending).c_str(), &found)) continue;
    // GUARD: only_the_same_request_gets_the_key
    const bool is_repeated =
        found.st_mtim.tv_sec == asked.tv_sec && found.st_mtim.tv_nsec == asked.tv_nsec;
    if (is_repeated && loaded_.count(name)) return loaded_[name];
    is_taken = true;
  }
  // GUARD: never_over_another_key
  if (is_taken) throw name_is_taken(name);
  if (loaded_.size() >= kMostNamedKeys)
    throw Refusal(FALCON_FPGA_ERROR_BUSY, "the server has 1,000 named keys already");
  const bool has_pem = scheme == FALCON_FPGA_SCHEME_FALCON;
  if (passphrase_ && !has_pem) {
    throw Refusal(
        FALCON_FPGA_ERROR_ARGUMENT,
        "the server encrypts the keys that it makes, and SOLMAE has no PKCS#8 form for that");
  }
  const Buffer private_key = Buffer::secret(FALCON_FPGA_PRIVATE_KEY_BYTES(degree));
  falcon_fpga_key_file file{};
  file.private_key = private_key.data();
  file.private_key_bytes = private_key.size();
  file.public_key_bytes = sizeof file.public_key;
  check(falcon_fpga_generate_scheme_keypair(device_, scheme, degree, nullptr, 0, file.private_key,
                                            &file.private_key_bytes, file.public_key,
                                            &file.public_key_bytes));
  StoredKey key = load(name, file);
  size_t size = FALCON_FPGA_MAX_ENCODED_KEY_BYTES;
  Buffer content = Buffer::secret(size);
  check(falcon_fpga_encode_key_file(&file,
                                    has_pem ? FALCON_FPGA_ENCODING_PEM : FALCON_FPGA_ENCODING_RAW,
                                    passphrase_.get(), content.data(), &size));
  content.shorten(size);
  if (passphrase_) key.encrypted_file = content.text();
  key.access = read_access(name);
  store(name + (has_pem ? ".pem" : ".key"), content, asked);
  return loaded_[name] = key;
}

}  // namespace falcon_server
