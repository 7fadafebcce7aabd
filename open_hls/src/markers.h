// The calls that stand for pragmas and hardware operations while LLVM optimizes the program.
#pragma once

namespace open_hls::marker {

// Written by rewrite_pragmas.
inline constexpr char kPipeline[] = "open_hls_pipeline";      // (II, has repeated, flushes)
inline constexpr char kUnroll[] = "open_hls_unroll";          // ()
inline constexpr char kNoInline[] = "open_hls_no_inline";     // ()
inline constexpr char kAllocation[] = "open_hls_allocation";  // (operator index, limit)
inline constexpr char kVariable[] = "open_hls_variable";      // (address, bytes, Directive, value)
inline constexpr char kInlineRecursive[] = "open_hls_inline_recursive";  // ()

enum class Directive {
  kFenceEarlier,  // hls_fence.h gives these two by number
  kFenceLater,
  kPartition,
  kBindStorage,
  kBindUltraRam,
  kReadLatency,
  kAggregate,
  kReset,
  kNoReset,
  kIndependentWithin,
  kDistance,
  kReadDistance
};

// Written by the headers in open_hls/include.
inline constexpr char kStream[] = "open_hls_stream_";  // how all that take a stream first begin
inline constexpr char kStreamDeclare[] = "open_hls_stream_declare";  // (stream, depth)
inline constexpr char kStreamRead[] = "open_hls_stream_read";        // (stream, address of a word)
inline constexpr char kStreamWrite[] = "open_hls_stream_write";      // the same
inline constexpr char kStreamEmpty[] = "open_hls_stream_empty";      // (stream)
inline constexpr char kStreamFull[] = "open_hls_stream_full";        // (stream)
inline constexpr char kStreamFence[] = "open_hls_stream_fence";      // (stream, side)
inline constexpr char kFence[] = "open_hls_fence";                   // (), after its members
inline constexpr char kTask[] = "open_hls_task";                     // (task, function, streams...)
inline constexpr char kScrub[] = "open_hls_scrub";                   // ()
inline constexpr char kUnspecify[] = "open_hls_unspecify";           // (address of a local)

// What reads and writes become, once words are cut into fields.
inline constexpr char kStreamPop[] = "open_hls_stream_pop";      // (stream)
inline constexpr char kStreamPush[] = "open_hls_stream_push";    // (stream, fields...)
inline constexpr char kField[] = "open_hls_field.";              // (index), of the pop before it
inline constexpr char kUnspecified[] = "open_hls_unspecified.";  // ()

// Written by the lowering passes; a suffix names the operator or the word size.
inline constexpr char kUnit[] = "open_hls_unit.";
inline constexpr char kLoad[] = "open_hls_load.";                // (storage index, guard, address)
inline constexpr char kStore[] = "open_hls_store.";              // the same, and the word
inline constexpr char kMemoryFence[] = "open_hls_memory_fence";  // (storage index, side, 0)
inline constexpr char kDependence[] = "open_hls_dependence";  // (storage index, Directive, value)

}  // namespace open_hls::marker
