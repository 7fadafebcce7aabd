/* The submission and completion rings: many jobs for one write to a register. */
#ifndef FALCON_RING_H_
#define FALCON_RING_H_

#include "falcon_bus.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { FALCON_RING_ALIGNMENT = 4096 };

typedef struct {
  size_t submissions, completions;         /* offsets in the DMA buffer, at aligned bus addresses */
  uint16_t depth;                          /* a power of two */
  uint16_t submitted, collected;           /* running counts */
  uint16_t rung_submitted, rung_collected; /* what the hardware has been told of them */
} falcon_rings;

/* Both rings must hold zeros, and the hardware must have been reset or aborted. */
falcon_outcome falcon_ring_enable(const falcon_bus* bus, falcon_rings* rings);

/* Adds a descriptor. At most `depth` jobs may be uncollected. */
static inline void falcon_ring_submit(const falcon_bus* bus, falcon_rings* rings,
                                      const uint64_t descriptor[FALCON_JOB_DESCRIPTOR_WORDS]) {
  const size_t index = rings->submitted++ & (rings->depth - 1);
  falcon_dma_word* const entry =
      falcon_words_at(bus, rings->submissions) + index * FALCON_JOB_DESCRIPTOR_WORDS;
  for (size_t i = 0; i < FALCON_JOB_DESCRIPTOR_WORDS; i++) entry[i] = descriptor[i];
}

/* Tells the hardware what has been submitted and collected, unless it knows. */
falcon_outcome falcon_ring_doorbell(const falcon_bus* bus, falcon_rings* rings);

/* Adds new completions to the count of those that wait. That many may then be taken, and their
 * results read. */
falcon_outcome falcon_ring_poll(const falcon_bus* bus, const falcon_rings* rings, unsigned* count);

static inline uint64_t falcon_ring_take(const falcon_bus* bus, falcon_rings* rings) {
  return falcon_words_at(bus, rings->completions)[rings->collected++ & (rings->depth - 1)];
}

#ifdef __cplusplus
}
#endif

#endif /* FALCON_RING_H_ */
