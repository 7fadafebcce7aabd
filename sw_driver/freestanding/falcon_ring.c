#include "falcon_ring.h"

#include "falcon_mmio.h"
#include "falcon_private.h"
#include "falcon_registers.h"

enum { DESCRIPTOR_BYTES = 8 * FALCON_JOB_DESCRIPTOR_WORDS };

falcon_outcome falcon_ring_enable(const falcon_bus* bus, falcon_rings* rings) {
  rings->submitted = rings->collected = rings->rung_submitted = rings->rung_collected = 0;
  TRY(falcon_bus_write_address(bus, REGISTER(submission_address_low), rings->submissions));
  TRY(falcon_bus_write_address(bus, REGISTER(completion_address_low), rings->completions));
  return falcon_bus_write(bus, REGISTER(ring_control), MASK(RING_CONTROL__ENABLE));
}

/* The cache lines of a ring's entries from `first` up to `end`: all of them if those wrap around.
 */
static falcon_outcome for_entries(const falcon_bus* bus, const falcon_rings* rings, size_t ring,
                                  size_t entry_bytes, uint16_t first, uint16_t end,
                                  falcon_outcome (*act)(const falcon_bus*, size_t, size_t)) {
  if (first == end) return 0;
  size_t from = first & (rings->depth - 1), to = from + (uint16_t)(end - first);
  if (to > rings->depth) from = 0, to = rings->depth;
  const size_t start = from * entry_bytes / FALCON_CACHE_LINE_BYTES * FALCON_CACHE_LINE_BYTES;
  return act(bus, ring + start, falcon_in_whole_lines(to * entry_bytes - start));
}

falcon_outcome falcon_ring_doorbell(const falcon_bus* bus, falcon_rings* rings) {
  if (rings->submitted == rings->rung_submitted && rings->collected == rings->rung_collected) {
    return 0;
  }
  TRY(for_entries(bus, rings, rings->submissions, DESCRIPTOR_BYTES, rings->rung_submitted,
                  rings->submitted, falcon_bus_flush));
  rings->rung_submitted = rings->submitted;
  rings->rung_collected = rings->collected;
  return falcon_bus_write(bus, REGISTER(ring_doorbell),
                          PUT_FIELD(RING_DOORBELL__SUBMITTED, rings->submitted) |
                              PUT_FIELD(RING_DOORBELL__COLLECTED, rings->collected));
}

falcon_outcome falcon_ring_poll(const falcon_bus* bus, const falcon_rings* rings, unsigned* count) {
  uint16_t number = (uint16_t)(rings->collected + *count);
  if (bus->sync_for_cpu) {
    TRY(for_entries(bus, rings, rings->completions, 8, number, rings->rung_submitted,
                    falcon_bus_invalidate));
  }
  for (; number != rings->rung_submitted; number++) {
    const uint64_t word = falcon_words_at(bus, rings->completions)[number & (rings->depth - 1)];
    const bool on_even_lap = !(number & rings->depth);
    if (FALCON_GET(&word, FALCON_COMPLETION_PHASE) != on_even_lap) break;
  }
  *count = (uint16_t)(number - rings->collected);
  /* No result may be read ahead of its completion. */
  falcon_order_memory_and_registers();
  return 0;
}
