/* Bring-up: the clock, loopback, raw jobs and the self-test. */
#include <string.h>

#include "local/health.h"
#include "local/operations.h"
#include "local/pump.h"

static falcon_fpga_status tell_time(accelerator* self, job* job) {
  return read_clock(&self->port, job->wire.outputs->data);
}

falcon_fpga_status local_clock_cycles(void* backend, uint64_t* cycles) {
  static const job_steps steps = {.direct = tell_time, .ended = end_job};
  return run_job(backend,
                 &(job){.wire.outputs = {{.data = cycles}}, .steps = &steps, .is_uncounted = true});
}

static falcon_job loopback_job(span in, void* out) {
  return (falcon_job){.opcode = FALCON_OP_LOOPBACK,
                      .message = in,
                      .outputs = {{.data = out, .capacity = in.bytes}}};
}

falcon_fpga_status local_loopback(void* backend, span in, void* out) {
  _Static_assert(8 + MOST_LOOPBACK_BYTES <= MAX_RESULT_BYTES, "the echo fits one result");
  return run_job(backend, &(job){.wire = loopback_job(in, out)});
}

falcon_fpga_status local_run_job(void* backend, span raw, void* result, size_t* result_bytes) {
  accelerator* const self = backend;
  const size_t room = JOB_OVERHEAD_BYTES + self->channel.piece_bytes;
  if (raw.bytes > room) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a job has at most %zu bytes, not %zu", room,
                raw.bytes);
  }
  job job = {.wire = {.raw = raw, .outputs = {{result, *result_bytes, result_bytes}}},
             .is_pinned = true};
  uint64_t first_word = 0;
  if (raw.bytes >= sizeof first_word) memcpy(&first_word, raw.data, sizeof first_word);
  const falcon_job named = {.opcode = FALCON_GET(&first_word, FALCON_HEADER_OPCODE),
                            .core = FALCON_GET(&first_word, FALCON_HEADER_CORE)};
  /* A job that names no core of this design counts as the loopback's, for the wrapper to refuse. */
  if (kind_of(&named) < KIND_COUNT && named.core < self->counts[kind_of(&named)]) {
    job.wire.opcode = named.opcode;
    job.wire.core = named.core;
  }
  return run_job(self, &job);
}

static falcon_fpga_status test_loopback(accelerator* self) {
  const span sent = known_sets->public_key;
  uint8_t echo[FALCON_FPGA_PUBLIC_KEY_BYTES(512)];
  self->interrupt_probes++;
  const falcon_fpga_status status =
      run_job(self, &(job){.wire = loopback_job(sent, echo), .is_uncounted = true});
  self->interrupt_probes--;
  if (status || memcmp(echo, sent.data, sent.bytes) == 0) return status;
  return fail(FALCON_FPGA_ERROR_INTEGRITY, "self-test: loopback 0 gave a wrong answer");
}

falcon_fpga_status local_self_test(void* backend, bool reinstates) {
  TRY(test_loopback(backend));
  return test_all_cores(backend, reinstates);
}
