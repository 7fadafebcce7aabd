/* A write-back cache that the design's DMA does not see. It deals in whole lines, holds every line
 * at all times, and with a seed writes any back or fetches any again at any moment.
 *
 * The program reads and writes `cached`. A line is dirty if it differs from what was fetched, or if
 * it has been wiped, since zeros that are stored over zeros make no difference to be seen. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "board.h"
#include "falcon_job.h"
#include "transports/transports.h"

enum {
  LINES = MEMORY_BYTES / LINE_BYTES,
  RECENT_LINES = 256,
  /* The host's own time, as scripts/reports/host_cost.py reckons it: a third of a request's
   * instructions for each call, and 0.1 µs for each line that is fetched. */
  CYCLES_OF_A_CALL = 140,
  CYCLES_OF_A_FETCH = 20,
};

static int file; /* the memory, then the cache's view of it */
static uint8_t *memory, *cached, fetched[MEMORY_BYTES];
static bool was_wiped[LINES];
static size_t recent[RECENT_LINES], recent_count, unfinished[LINES], unfinished_count;
static const void* sites[MAX_SITES];
static struct {
  const char* start;
  size_t offset, bytes;
} latest[2]; /* cached mappings */

static void* map(size_t offset, size_t bytes) {
  void* const start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
  assert(start != MAP_FAILED);
  return start;
}

void reset_cache(void) {
  if (!memory) {
    file = memfd_create("board", MFD_CLOEXEC);
    if (ftruncate(file, (off_t)2 * MEMORY_BYTES)) abort();
    memory = map(0, MEMORY_BYTES), cached = map(MEMORY_BYTES, MEMORY_BYTES);
  }
  board.memory = memset(memory, 0, MEMORY_BYTES);
  memset(cached, 0, MEMORY_BYTES), memset(fetched, 0, MEMORY_BYTES), memset(was_wiped, 0, LINES);
  memset(latest, 0, sizeof latest);
  unfinished_count = 0;
}

void* board_map_memory(size_t offset, size_t bytes, bool is_cached) {
  if (!board.sim) board_power_on(getenv("BOARD_DESIGN"));
  char* const start = map(is_cached ? MEMORY_BYTES + offset : offset, bytes);
  latest[1] = latest[0];
  latest[0].start = start, latest[0].offset = offset, latest[0].bytes = is_cached ? bytes : 0;
  return start;
}

/* LINES for an address that is not cached memory of the board's. */
static size_t line_at(const volatile void* address) {
  for (size_t i = 0; i < 2; i++) {
    const size_t into = (uintptr_t)address - (uintptr_t)latest[i].start;
    if (into < latest[i].bytes) return (latest[i].offset + into) / LINE_BYTES;
  }
  return LINES;
}

static void write_back(size_t line) {
  const size_t at = line * LINE_BYTES;
  if (!was_wiped[line] && !memcmp(cached + at, fetched + at, LINE_BYTES)) return;
  memcpy(memory + at, memcpy(fetched + at, cached + at, LINE_BYTES), LINE_BYTES);
  was_wiped[line] = false;
}

/* The worst time to fetch a line again is at once. */
static void evict(size_t line) {
  const size_t at = line * LINE_BYTES;
  write_back(line);
  memcpy(cached + at, memcpy(fetched + at, memory + at, LINE_BYTES), LINE_BYTES);
}

/* Lines that were in use lately, and those that a prefetcher would take next. */
void stir_cache(void) {
  for (int count = 0; board.seed && count < 8; count++) {
    board.seed = board.seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const size_t line =
        (recent[(board.seed >> 56) % RECENT_LINES] + (board.seed >> 48 & 15)) % LINES;
    board.seed >> 47 & 1 ? evict(line) : write_back(line);
  }
}

void finish_cleans(void) {
  while (unfinished_count) write_back(unfinished[--unfinished_count]);
}

static bool is_ignored(const void* site) {
  size_t index = 0;
  while (index < board.sites && sites[index] != site) index++;
  assert(index < MAX_SITES);
  if (index == board.sites) sites[board.sites++] = site;
  return index + 1 == board.ignored_site;
}

__attribute__((noinline)) static int board_maintain(const char* start, size_t bytes,
                                                    bool invalidates, const void* site) {
  const size_t first = line_at(start), count = bytes / LINE_BYTES;
  assert(!board.is_32_bit && (uintptr_t)start % LINE_BYTES == 0 && bytes % LINE_BYTES == 0);
  pass_time(CYCLES_OF_A_CALL, false);
  if (first == LINES || is_ignored(site)) return 0;
  *(invalidates ? &board.lines_invalidated : &board.lines_cleaned) += count;
  if (invalidates || unfinished_count + count > LINES) finish_cleans();
  for (size_t line = first; line < first + count; line++) {
    recent[recent_count++ % RECENT_LINES] = line;
    invalidates ? evict(line) : (void)(unfinished[unfinished_count++] = line);
  }
  pass_time(invalidates ? count * CYCLES_OF_A_FETCH : 0, false);
  return 0;
}

__attribute__((noinline)) static void board_barrier(void) { finish_cleans(); }

__attribute__((noinline)) static void board_note_wipe(const volatile void* start, size_t bytes) {
  const size_t first = line_at(start);
  if (first < LINES) memset(was_wiped + first, true, (bytes + LINE_BYTES - 1) / LINE_BYTES);
}

bool can_maintain_cache(void) { return !board.is_32_bit; }
void memory_barrier(void) { board_barrier(); }

int clean_cache(const char* start, size_t bytes) {
  return board_maintain(start, bytes, false, __builtin_return_address(0));
}

int invalidate_cache(const char* start, size_t bytes) {
  return board_maintain(start, bytes, true, __builtin_return_address(0));
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(explicit_bzero) __real_explicit_bzero;
void __wrap_explicit_bzero(void* start, size_t bytes) {
  board_note_wipe(start, bytes);
  __real_explicit_bzero(start, bytes);
}

__typeof__(falcon_wipe_words) __real_falcon_wipe_words;
void __wrap_falcon_wipe_words(falcon_dma_word* start, size_t bytes) {
  board_note_wipe(start, bytes);
  __real_falcon_wipe_words(start, bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */
