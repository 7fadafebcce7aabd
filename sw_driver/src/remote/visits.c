/* Waiting for a server that restarts. Every request can be sent twice without harm: a signature
 * that was lost on its way is made anew, under another nonce. */
#include <errno.h>

#include "remote/line.h"

enum { PAUSE_MS = 20, DENIED_PAUSE_MS = 100 };

static bool waits_on(const line* line, visit* visit, uint64_t missed_at_ms, unsigned pause_ms) {
  const uint64_t now = milliseconds_now();
  /* GUARD: waiting_ends */
  if (visit->missed_since_ms && now >= visit->missed_since_ms + line->absence_ms) return false;
  if (!visit->missed_since_ms) visit->missed_since_ms = missed_at_ms;
  visit->next_try_ms = now + pause_ms;
  visit->session = 0;
  return true;
}

falcon_fpga_status try_to_join(line* line, visit* visit) {
  if (visit->next_try_ms && milliseconds_now() < visit->next_try_ms) return FALCON_FPGA_OK;
  int refusal = 0;
  const falcon_fpga_status status = current_session(line, &visit->session, &refusal);
  /* A new socket gets its group a moment after its name, so one denial proves nothing. */
  const bool is_early = refusal == EACCES && !visit->was_denied;
  visit->was_denied = refusal == EACCES;
  if (refusal != ENOENT && refusal != ECONNREFUSED && !is_early) return status;
  const unsigned pause_ms = is_early ? DENIED_PAUSE_MS : PAUSE_MS;
  /* GUARD: wait_for_restart */
  return waits_on(line, visit, milliseconds_now(), pause_ms) ? FALCON_FPGA_OK : status;
}

bool begins_again(line* line, visit* visit, falcon_fpga_status status) {
  /* GUARD: begin_again */
  if (status != FALCON_FPGA_ERROR_BACKEND || visit->session > line->left_in) return false;
  return waits_on(line, visit, line->left_at_ms, PAUSE_MS);
}
