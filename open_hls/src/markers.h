// The calls that stand for pragmas and hardware operations while LLVM optimizes the program.
#pragma once

namespace open_hls::marker {

// Written by rewrite_pragmas.
inline constexpr char kPipeline[] = "open_hls_pipeline";      // (II, has repeated)
inline constexpr char kUnroll[] = "open_hls_unroll";          // ()
inline constexpr char kNoInline[] = "open_hls_no_inline";     // ()
inline constexpr char kAllocation[] = "open_hls_allocation";  // (operator index, limit)
inline constexpr char kVariable[] = "open_hls_variable";      // (address, bytes, Directive, value)

enum class Directive { kPartition, kBindStorage, kReset, kIndependentWithin, kDistance };

// Written by hls_stream.h.
inline constexpr char kStreamRead[] = "open_hls_stream_read";
inline constexpr char kStreamWrite[] = "open_hls_stream_write";

// Written by the lowering passes; a suffix names the operator or the word size.
inline constexpr char kUnit[] = "open_hls_unit.";
inline constexpr char kLoad[] = "open_hls_load.";             // (storage index, guard, address)
inline constexpr char kStore[] = "open_hls_store.";           // the same, and the word
inline constexpr char kDependence[] = "open_hls_dependence";  // (storage index, Directive, value)

}  // namespace open_hls::marker
