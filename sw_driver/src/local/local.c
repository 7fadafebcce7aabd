/* Opening an accelerator, and the table of the local service. */
#include <stdio.h>
#include <stdlib.h>

#include "local/health.h"
#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"

enum {
  DEFAULT_TIMEOUT_MS = 2000,
  /* Jobs that a core is given at once: enough to bridge the host's absence between two rounds, and
   * few enough that a newcomer waits under a millisecond behind them. */
  FEWEST_SPARE_JOBS = 4, /* beyond the two of degree 512 that each context holds */
  VERIFIER_JOBS = 64,
};

static unsigned clamp(unsigned value, unsigned least, unsigned most) {
  return value < least ? least : value > most ? most : value;
}

static unsigned depth_of(const accelerator* self, core_kind kind, unsigned contexts) {
  const unsigned capacity = self->channel.capacity, cores = self->counts[kind];
  const unsigned share = (capacity - capacity / 14) / cores; /* the rest is for the other kinds */
  const unsigned spare = clamp(contexts / 6, FEWEST_SPARE_JOBS, capacity);
  if (kind == KIND_SIGNER) return clamp(share, 1, 2 * contexts + spare);
  return kind == KIND_VERIFIER ? clamp(capacity * 4 / 7 / cores, 1, VERIFIER_JOBS) : 1;
}

static falcon_fpga_status lay_out(accelerator* self) {
  const uint32_t capabilities = self->design.capabilities, features = self->design.features;
  self->counts[KIND_LOOPBACK] = 1;
  self->counts[KIND_SIGNER] = GET_FIELD(CAPABILITIES__SIGNERS, capabilities);
  self->counts[KIND_KEYGEN] = GET_FIELD(CAPABILITIES__KEYGENS, capabilities);
  self->counts[KIND_VERIFIER] = GET_FIELD(CAPABILITIES__VERIFIERS, capabilities);
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    self->counts[kind] = clamp(self->counts[kind], 0, MAX_CORES_OF_A_KIND);
    self->first_core[kind] = self->cores + self->core_count;
    self->core_count += self->counts[kind];
  }
  self->schemes = GET_FIELD(FEATURES__SCHEMES, features);
  self->degrees = 512 * GET_FIELD(FEATURES__DEGREES, features);
  const unsigned contexts = clamp(GET_FIELD(FEATURES__SIGN_CONTEXTS, features), 1, UINT8_MAX);
  const unsigned slots = clamp(GET_FIELD(FEATURES__KEY_SLOTS, features), 1, MAX_KEY_SLOTS);
  const unsigned lanes = clamp(GET_FIELD(FEATURES__SIGN_LANES, features), 1, contexts);
  self->placement = (placement){self->first_core[KIND_SIGNER],
                                self->counts[KIND_SIGNER],
                                slots,
                                contexts,
                                .light = TAILQ_HEAD_INITIALIZER(self->placement.light),
                                .heavy = TAILQ_HEAD_INITIALIZER(self->placement.heavy)};
  init_health(self);
  if (!self->sets) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM, "wrong bitstream: it has neither Falcon nor SOLMAE");
  }
  /* Any other access would renew the lease of a dead process, whose buffer has been freed. */
  /* GUARD: abort_comes_first */
  TRY(in_words(&self->port, falcon_bus_abort(&self->port.bus)));
  TRY(lay_out_channel(&self->channel, &self->port, self->core_count));
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    for (unsigned i = 0; i < self->counts[kind]; i++) {
      core* const each = &self->first_core[kind][i];
      each->kind = kind;
      each->index = i;
      each->lanes = kind == KIND_SIGNER ? lanes : 1;
      each->depth = depth_of(self, kind, contexts);
    }
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status set_up(accelerator* self, const falcon_fpga_transport* transport,
                                 const falcon_fpga_options* options) {
  TRY(open_port(&self->port, transport));
  self->random = falcon_fpga_secret_alloc(sizeof *self->random);
  if (!self->random) return FALCON_FPGA_ERROR_SYSTEM;
  TRY(fill_random(self->random->secret_requests, sizeof self->random->secret_requests));
  snprintf(self->name, sizeof self->name, "%s", transport->name);
  self->port.transport.name = self->name;
  make_spare_jobs(self);
  TRY(identify(&self->port, &self->design));
  TRY(lay_out(self));
  self->timeout_microseconds =
      UINT64_C(1000) * (options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS);
  self->skips_check = options->flags & FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN;
  /* Any job makes the pump restart the device first, if it needs that. */
  self->needs_restart = true;
  TRY(local_clock_cycles(self, &(uint64_t){0}));
  /* GUARD: known_verdicts_at_start */
  return test_before_first_use(self, KIND_VERIFIER, ALL_SETS);
}

static falcon_fpga_status describe(void* backend, falcon_fpga_info* info) {
  const accelerator* const self = backend;
  *info = (falcon_fpga_info){
      .size = sizeof *info,
      .backend = self->name,
      .version_major = GET_FIELD(VERSION__MAJOR, self->design.version),
      .version_minor = GET_FIELD(VERSION__MINOR, self->design.version),
      .signers = self->counts[KIND_SIGNER],
      .keygens = self->counts[KIND_KEYGEN],
      .verifiers = self->counts[KIND_VERIFIER],
      .counts_cycles = !(self->port.transport.flags & FALCON_FPGA_TRANSPORT_NO_CLOCK),
      .verifies_after_sign = !self->skips_check && self->counts[KIND_VERIFIER],
      .piece_bytes = (uint32_t)self->channel.piece_bytes,
      .schemes = self->schemes,
      .degrees = self->degrees,
      .sign_contexts = self->placement.contexts,
      .key_slots = self->placement.slot_count,
      .uses_rings = true,
      .retired_signers = self->retired[KIND_SIGNER],
      .retired_keygens = self->retired[KIND_KEYGEN],
      .retired_verifiers = self->retired[KIND_VERIFIER],
  };
  return FALCON_FPGA_OK;
}

static void destroy(void* backend) {
  accelerator* const self = backend;
  for (job* spare; (spare = take_first_job(&self->spare_jobs));) free(spare);
  falcon_fpga_secret_free(self->random);
  pthread_mutex_destroy(&self->lock);
  pthread_mutex_destroy(&self->closing);
  free(self);
}

/* The hardware and its DMA buffer stay the parent's. */
static bool after_fork(void* backend) {
  accelerator* const self = backend;
  /* GUARD: child_drops_lock */
  drop_locks(&self->port, false);
  wipe_random_pool(self, true);
  return false;
}

static const service local_service = {
    .describe = describe,
    .shut_down = local_shut_down,
    .destroy = destroy,
    .after_fork = after_fork,
    .at_exit = local_at_exit,
    .clock_cycles = local_clock_cycles,
    .loopback = local_loopback,
    .self_test = local_self_test,
    .zeroize = local_zeroize,
    .run_job = local_run_job,
    .generate_keypair = local_generate_keypair,
    .key_state_bytes = sizeof(key),
    .load_key = local_load_key,
    .wipe_key = local_wipe_key,
    .run = local_run,
    .post = local_post,
    .drive = drive,
    .stream_open = local_stream_open,
    .stream_piece = local_stream_piece,
    .stream_free = local_stream_free,
};

falcon_fpga_status open_local(const falcon_fpga_transport* transport,
                              const falcon_fpga_options* options, connection* connected) {
  accelerator* const self = calloc(1, sizeof *self);
  if (!self) {
    if (transport->close) transport->close(transport->context, 0);
    return fail_for_lack_of_memory();
  }
  init_pump(self);
  self->closing = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  const falcon_fpga_status status = set_up(self, transport, options);
  if (status) {
    close_port(&self->port, self->needs_restart);
    destroy(self);
  } else {
    *connected = (connection){&local_service, self};
  }
  return status;
}
