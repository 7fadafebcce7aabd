#include "design.h"

#include <cctype>

namespace open_hls {

const char* operation_name(Op op) {
  static const char* const names[] = {
      "constant", "add",    "sub",    "mul",   "and",   "or",     "xor",   "shl",
      "shr",      "sar",    "equal",  "less",  "less",  "select", "cast",  "cast",
      "read",     "load",   "loaded", "unit",  "unit",  "field",  "empty", "full",
      "stream",   "stream", "scrub",  "store", "write", "repeat", "exit"};
  static_assert(std::size(names) == static_cast<size_t>(Op::kExit) + 1);
  return names[static_cast<size_t>(op)];
}

unsigned Channel::bits_below(const Storage* field) const {
  unsigned bits = 0;
  for (size_t i = 0; i < fields.size() && fields[i] != field; ++i) bits += fields[i]->width;
  return bits;
}

std::string Design::unique_name(const std::string& hint) {
  constexpr size_t kLongestStem = 48;
  std::string stem;
  for (const unsigned char c : hint.substr(0, kLongestStem)) {
    if (std::isalpha(c) || (std::isdigit(c) && !stem.empty())) {
      stem += static_cast<char>(c);
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.empty()) stem = "value";
  if (stem.back() != '_') stem += '_';
  // Ending in _<number> keeps it apart from keywords, ports and the names derived from it.
  return stem + std::to_string(name_counts_[stem]++);
}

Storage& Design::add_storage(const std::string& hint, unsigned bits) {
  Storage& storage = storages.emplace_back(bits);
  storage.name = unique_name(hint);
  tasks.back().storages.push_back(&storage);
  return storage;
}

}  // namespace open_hls
