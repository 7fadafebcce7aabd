/* When completions will next be due, for a port that polls. Times are in microseconds. */
#ifndef FALCON_DRIVER_LOCAL_FORECAST_H_
#define FALCON_DRIVER_LOCAL_FORECAST_H_

#include "local/channel.h"

enum { SHORTEST_SLEEP = 5, LONGEST_SLEEP_IN_A_RUN = 120, FORECAST_OPCODES = 64 };

typedef struct {
  uint64_t since;  /* when completions were last due, or the hardware stopped being idle */
  float interval;  /* between two completions, lately */
  uint32_t* first; /* among `latencies`, until the first completions after idleness are due */
  unsigned sleeps; /* since then */
  uint32_t latencies[FORECAST_OPCODES];
} forecast;

/* Once jobs have been sent to idle hardware. */
static inline void begin_forecast(forecast* self, const channel* channel, uint64_t now) {
  const job* const oldest = channel->flights[channel->free_flights[channel->capacity - 1]].job;
  self->first = &self->latencies[oldest->wire.opcode % FORECAST_OPCODES];
  self->since = now;
  self->sleeps = 0;
}

/* Once a forecast has failed, each further sleep makes the answer at most an eighth late. */
static inline uint32_t time_to_sleep(forecast* self, const channel* channel, uint64_t now,
                                     uint32_t limit) {
  const float waited = (float)(now - self->since);
  const unsigned wanted =
      channel->coalescing < channel->in_flight ? channel->coalescing : channel->in_flight;
  float time = self->interval * ((float)wanted - (float)channel->ready);
  if (time > LONGEST_SLEEP_IN_A_RUN) time = LONGEST_SLEEP_IN_A_RUN;
  if (self->first && !channel->ready) time = (float)*self->first - waited;
  if (time < waited / 8 && self->sleeps) time = waited / 8;
  self->sleeps++;
  return time < SHORTEST_SLEEP ? SHORTEST_SLEEP : time < (float)limit ? (uint32_t)time : limit;
}

/* Estimates fall faster than they rise. A sleep that is too long starves the cores, which would
 * then seem slower still. */
static inline void learn_from_completions(forecast* self, const channel* channel, uint64_t now) {
  if (!self->first) {
    const float seen = (float)(now - self->since) / (float)channel->ready;
    const float most = self->interval * (1 + (float)self->sleeps * (float)self->sleeps / 32);
    self->interval = most > 0 && most < seen ? most : seen;
  } else if (self->sleeps > 1 && *self->first < now - self->since) {
    *self->first += *self->first / 8 + SHORTEST_SLEEP;
  } else {
    *self->first -= *self->first / 4;
  }
  self->first = NULL;
  self->since = now;
  self->sleeps = 0;
}

#endif /* FALCON_DRIVER_LOCAL_FORECAST_H_ */
