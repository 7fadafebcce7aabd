#include "pragmas.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <regex>

#include "design.h"
#include "markers.h"

namespace open_hls {
namespace {

using marker::Directive;

// An array parameter is a pointer of unknown extent; zero bytes stand for its whole object.
constexpr char kPrelude[] = R"(
extern "C" void open_hls_pipeline(int, bool, bool);
extern "C" void open_hls_unroll();
extern "C" void open_hls_no_inline();
extern "C" void open_hls_inline_recursive();
extern "C" void open_hls_allocation(int, int);
extern "C" void open_hls_variable(const volatile void*, unsigned long, int, int);
template <class T> const volatile void* open_hls_address(T& x) { return &x; }
template <class T> const volatile void* open_hls_address(T*& x) { return x; }
template <class T> unsigned long open_hls_bytes(T&) { return sizeof(T); }
template <class T> unsigned long open_hls_bytes(T*&) { return 0; }
)";

// The options of one pragma. Each is taken once; whatever is left over is unsupported.
class Options {
 public:
  Options(llvm::ArrayRef<llvm::StringRef> words, Location where) : where_(std::move(where)) {
    for (const llvm::StringRef word : words) {
      const auto [key, value] = word.split('=');
      left_[key.lower()] = value.str();
    }
  }

  bool flag(const std::string& key) { return left_.erase(key); }

  std::string optional(const std::string& key, const std::string& fallback) {
    const auto entry = left_.extract(key);
    return entry ? entry.mapped() : fallback;
  }

  std::string required(const std::string& key) {
    std::string value = optional(key, "");
    if (value.empty()) refuse("needs " + key + "=");
    return value;
  }

  // A word that Vitis takes bare or after `key=`.
  bool keyword(const std::string& key, const std::string& word) {
    const auto entry = left_.find(key);
    if (entry == left_.end() || !llvm::StringRef(entry->second).equals_insensitive(word)) {
      return flag(word);
    }
    left_.erase(entry);
    return true;
  }

  void finish() const {
    if (!left_.empty()) refuse("has the unsupported option '" + left_.begin()->first + "'");
  }

  [[noreturn]] void refuse(const std::string& why) const { fail(where_, "this pragma " + why); }

 private:
  std::map<std::string, std::string> left_;
  Location where_;
};

std::string call(const char* function, const std::string& arguments) {
  return "if (!__builtin_is_constant_evaluated()) { " + std::string(function) + "(" + arguments +
         "); }";
}

std::string mark_variable(const std::string& name, Directive directive, const std::string& value) {
  const std::string number = directive == Directive::kAggregate
                                 ? "sizeof(__remove_all_extents(__typeof__(" + name + ")))"
                                 : value;
  return call(marker::kVariable, "open_hls_address(" + name + "), open_hls_bytes(" + name + "), " +
                                     std::to_string(static_cast<int>(directive)) + ", " + number);
}

std::string mark_variable(Options& options, Directive directive, const std::string& value) {
  return mark_variable(options.required("variable"), directive, value);
}

std::string bind_storage(Options& options) {
  static const std::map<std::string, StorageKind> kinds = {
      {"ram_s2p bram", StorageKind::kSimpleDualPort},
      {"ram_t2p bram", StorageKind::kTrueDualPort},
      {"ram_s2p lutram", StorageKind::kLutRam},
      {"rom_1p bram", StorageKind::kBlockRom},
      {"rom_2p bram", StorageKind::kBlockRom},
      {"rom_1p lutram", StorageKind::kTable},
      {"rom_2p lutram", StorageKind::kTable},
      {"ram_s2p uram", StorageKind::kSimpleDualPort},
      {"ram_t2p uram", StorageKind::kTrueDualPort}};
  const std::string type = options.required("type");
  const std::string wanted = llvm::StringRef(type + " " + options.optional("impl", "bram")).lower();
  const auto kind = kinds.find(wanted);
  if (kind == kinds.end()) options.refuse("asks for the unsupported storage '" + wanted + "'");
  const bool is_ultra = llvm::StringRef(wanted).ends_with(" uram");
  const std::string name = options.required("variable");
  const std::string latency = options.optional("latency", "");
  if (!latency.empty() && kind->second < StorageKind::kSimpleDualPort) {
    options.refuse("supports a latency only for block RAM and UltraRAM");
  }
  return mark_variable(name, is_ultra ? Directive::kBindUltraRam : Directive::kBindStorage,
                       std::to_string(static_cast<int>(kind->second))) +
         (latency.empty() ? "" : mark_variable(name, Directive::kReadLatency, latency));
}

std::string dependence(Options& options) {
  const bool within = options.keyword("type", "intra");
  if (!within) options.keyword("type", "inter");
  if (options.keyword("dependent", "false")) {
    return mark_variable(options, within ? Directive::kIndependentWithin : Directive::kDistance,
                         "0");
  }
  options.keyword("dependent", "true");
  if (within) options.refuse("supports 'intra' only with 'false'");
  const bool only_reads = options.keyword("direction", "raw");
  return mark_variable(options, only_reads ? Directive::kReadDistance : Directive::kDistance,
                       options.required("distance"));
}

std::string allocation(Options& options) {
  if (!options.keyword("type", "operation")) options.refuse("supports only 'operation'");
  const std::string name = options.required("instances");
  const Operator* unit = find_operator(name);
  if (!unit) options.refuse("names the unknown operation '" + name + "'");
  return call(marker::kAllocation,
              std::to_string(unit - kOperators) + ", " + options.required("limit"));
}

std::string translate(const std::string& name, Options& options) {
  if (name == "pipeline") {
    const std::string flushes = options.keyword("style", "flp") ? "true" : "false";
    if (options.flag("off")) return "";
    return call(marker::kPipeline, options.optional("ii", "1") + ", false, " + flushes);
  }
  if (name == "unroll") return call(marker::kUnroll, "");
  if (name == "inline" && options.flag("recursive")) return call(marker::kInlineRecursive, "");
  if (name == "aggregate") {
    options.keyword("compact", "bit");
    return mark_variable(options, Directive::kAggregate, "");
  }
  if (name == "inline") return options.flag("off") ? call(marker::kNoInline, "") : "";
  if (name == "array_partition") {
    if (!options.keyword("type", "complete")) options.refuse("supports only 'complete'");
    return mark_variable(options, Directive::kPartition, options.optional("dim", "1"));
  }
  if (name == "bind_storage") return bind_storage(options);
  if (name == "dependence") return dependence(options);
  if (name == "allocation") return allocation(options);
  if (name == "reset") {
    const Directive directive = options.flag("off") ? Directive::kNoReset : Directive::kReset;
    return mark_variable(options, directive, "0");
  }
  if (name == "interface") {
    const bool is_control = options.required("port") == "return";
    if (is_control && options.keyword("mode", "ap_ctrl_hs")) return "";
    const char* mode = is_control ? "ap_ctrl_none" : "axis";
    if (!options.keyword("mode", mode)) options.refuse("supports only mode=" + std::string(mode));
    return "";
  }
  if (name == "loop_tripcount") {
    for (const char* key : {"min", "max", "avg"}) options.flag(key);
    return "";
  }
  options.refuse("(" + llvm::StringRef(name).upper() + ") is unsupported");
}

// Formatters write `II = N + 1`; without the spaces around operators, each option is one word.
std::string without_loose_spaces(llvm::StringRef line) {
  if (!line.ltrim().starts_with("#pragma")) return line.str();
  static const std::regex around_operator(R"(\s*([-=+*/<>])\s*)");
  return std::regex_replace(line.str(), around_operator, "$1");
}

}  // namespace

std::string rewrite_pragmas(const std::string& source) {
  std::string rewritten = kPrelude;
  Location where;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    llvm::SmallVector<llvm::StringRef> words;
    const std::string directive = line.ltrim().starts_with("#") ? without_loose_spaces(line) : "";
    llvm::SplitString(directive, words);
    if (words.size() >= 2 && words[0] == "#pragma" && words[1].equals_insensitive("hls")) {
      if (words.size() == 2) fail(where, "this pragma is empty");
      Options options(llvm::ArrayRef(words).drop_front(3), where);
      rewritten += translate(words[2].lower(), options);
      options.finish();
    } else {
      rewritten += line;
    }
    rewritten += '\n';
    const bool is_line_marker =
        words.size() >= 3 && words[0] == "#" && llvm::to_integer(words[1], where.line);
    if (is_line_marker) {
      where.file = line.split('"').second.rsplit('"').first.str();
    } else {
      ++where.line;
    }
  }
  return rewritten;
}

}  // namespace open_hls
