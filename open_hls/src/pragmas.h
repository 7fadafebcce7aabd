#pragma once

#include <string>

namespace open_hls {

// Replaces each `#pragma HLS` line of preprocessed C++ by a marker call, keeping line numbers.
std::string rewrite_pragmas(const std::string& source);

}  // namespace open_hls
