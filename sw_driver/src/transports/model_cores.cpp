#include "transports/model_cores.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <new>

#include "keygen/falcon_keygen.h"
#include "sign/falcon_sign.h"
#include "verify/falcon_verify.h"

namespace model {
namespace {

// More than any core's result, and than any job that is run again or run to wipe.
constexpr size_t kPortWords = 1024;

// A core's units take their stacks and FIFOs when it starts, and then need no memory. So only a
// job that is longer than any before it can fail for lack of memory, and wiping never does.
struct NativeCore {
  static NativeCore& of(core_kind kind) {
    // Never destroyed: the units stay bound to these ports, and may run during exit().
    static auto* const cores =
        new NativeCore[KIND_COUNT]{{nullptr}, {falcon_sign}, {falcon_keygen}, {falcon_verify}};
    return cores[kind];
  }

  void start() {
    if (has_started) return;
    drain();  // of what an earlier try left
    for (size_t i = 0; i < kPortWords; i++) {
      in.write(0);
      out.write(0);
    }
    drain();
    top(in, out);
    has_started = true;
  }

  void (*top)(hls::stream<uint64_t>&, hls::stream<uint64_t>&);
  hls::stream<uint64_t> in{}, out{};
  bool has_started = false;

  void drain() {
    while (!in.empty()) in.read();
    while (!out.empty()) out.read();
  }
};

const Signer* signer_owner = nullptr;  // null while the signer is blank

// The units keep their state in statics, which lie among all the others of this library.
int hide_from_dumps(dl_phdr_info* object, size_t, void* own_static) {
  const auto inside = reinterpret_cast<uintptr_t>(own_static);
  for (const ElfW(Phdr)* segment = object->dlpi_phdr;
       segment != object->dlpi_phdr + object->dlpi_phnum; segment++) {
    const uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (segment->p_type != PT_LOAD || inside < start || inside >= end) continue;
    const uintptr_t page = start - start % sysconf(_SC_PAGESIZE);
    // GUARD: model_is_not_dumped
    return !madvise(static_cast<char*>(own_static) - (inside - page), end - page, MADV_DONTDUMP);
  }
  return 0;
}

std::array<uint64_t, FALCON_JOB_HEADER_WORDS> whole_zeroize(unsigned core) {
  std::array<uint64_t, FALCON_JOB_HEADER_WORDS> job = {};
  FALCON_PUT(job.data(), FALCON_HEADER_VERSION, FALCON_JOB_VERSION);
  FALCON_PUT(job.data(), FALCON_HEADER_OPCODE, FALCON_OP_ZEROIZE);
  FALCON_PUT(job.data(), FALCON_HEADER_CORE, core);
  return job;
}

}  // namespace

void start_native(core_kind kind) {
  if (!dl_iterate_phdr(hide_from_dumps, static_cast<void*>(&signer_owner))) throw std::bad_alloc();
  NativeCore::of(kind).start();
}

uint8_t run_native(core_kind kind, std::initializer_list<Words> job, Room result) {
  NativeCore& core = NativeCore::of(kind);
  try {
    for (const Words& part : job) {
      for (size_t i = 0; i < part.count; i++) core.in.write(part.first[i]);
    }
  } catch (const std::bad_alloc&) {
    core.drain();
    throw;
  }
  core.top(core.in, core.out);
  // Straight from the port to its place, so that no further copy needs wiping.
  const bool fits = core.out.size() <= result.count;
  const uint64_t header = core.out.read();
  if (fits) *result.first = header;
  while (fits && !core.out.empty()) *++result.first = core.out.read();
  core.drain();
  if (result.first && !fits) return FALCON_STATUS_RESULT_TOO_LARGE;
  return FALCON_GET(&header, FALCON_RESULT_STATUS);
}

uint8_t Signer::run(Words job, Room result) {
  const auto wipe = whole_zeroize(FALCON_GET(job.first, FALCON_HEADER_CORE));
  if (std::equal(wipe.begin(), wipe.end(), job.first)) {
    reset();  // which spares a blank signer the work of dozens of verifications
    return *result.first = FALCON_STATUS_OK;
  }
  if (signer_owner != this) {
    if (signer_owner) run_native(KIND_SIGNER, {{wipe.data(), wipe.size()}});
    signer_owner = this;
    for (const LoadJob& load : load_jobs_) {
      if (load.count) run_native(KIND_SIGNER, {{load.words, load.count}});
    }
  }
  const uint8_t status = run_native(KIND_SIGNER, {job}, result);
  note_keys(job, status);
  return status;
}

void Signer::note_keys(Words job, uint8_t status) {
  const uint8_t opcode = FALCON_GET(job.first, FALCON_HEADER_OPCODE);
  const bool zeroized = opcode == FALCON_OP_ZEROIZE && status == FALCON_STATUS_OK;
  const bool loaded = opcode == FALCON_OP_LOAD_KEY && status == FALCON_STATUS_OK;
  const bool key_refused = status == FALCON_STATUS_BAD_DEGREE ||
                           status == FALCON_STATUS_NO_SUCH_SCHEME ||
                           status >= FALCON_STATUS_KEY_HEADER;
  LoadJob& load = load_jobs_[(FALCON_GET(job.first, FALCON_HEADER_FLAGS) & FALCON_FLAG_KEY_SLOT) >>
                             FALCON_JOB_KEY_SLOT_SHIFT];
  if (status == FALCON_STATUS_KEY_INTEGRITY ||
      (zeroized && FALCON_GET(job.first, FALCON_HEADER_KEY_HANDLE) == 0)) {
    explicit_bzero(load_jobs_, sizeof load_jobs_);
  } else if (zeroized || loaded || (opcode == FALCON_OP_LOAD_KEY && key_refused)) {
    explicit_bzero(&load, sizeof load);
  }
  if (!loaded) return;
  load.count = std::min(job.count, sizeof load.words / sizeof *load.words);
  // Word by word, since memcpy leaves part of the key in vector registers, which dumps save.
  std::copy_n(job.first, load.count, static_cast<volatile uint64_t*>(load.words));
}

void Signer::reset() noexcept {
  explicit_bzero(load_jobs_, sizeof load_jobs_);
  if (signer_owner != this) return;
  run_native(KIND_SIGNER, {{whole_zeroize(0).data(), FALCON_JOB_HEADER_WORDS}});
  signer_owner = nullptr;
}

}  // namespace model
