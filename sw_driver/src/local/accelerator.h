/* This process's own accelerator. docs/scheduler.md gives the layers of this folder.
 *
 * Of the threads that wait for calls, one at a time is the pump. It alone uses the transport and
 * the scheduler, and it works on everyone's calls until its own is done. So the library needs no
 * thread of its own, a lone caller pays for no hand-over, and many callers fill the cores together.
 */
#ifndef FALCON_DRIVER_LOCAL_ACCELERATOR_H_
#define FALCON_DRIVER_LOCAL_ACCELERATOR_H_

#include "local/channel.h"
#include "local/forecast.h"
#include "local/placement.h"

enum {
  MAX_CORES = 1 + (KIND_COUNT - 1) * MAX_CORES_OF_A_KIND,
  RANDOM_POOL_JOBS = 128,
};

STAILQ_HEAD(call_list, call);

/* The LOAD_KEY that brings a key back to a core. */
typedef struct {
  job job;
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
} reload;

/* Nonces and seeds, drawn with one system call for the signatures that wait. */
typedef struct {
  size_t left;
  uint8_t jobs[RANDOM_POOL_JOBS][FALCON_JOB_NONCE_BYTES + FRESH_SEED_BYTES];
  uint8_t secret_requests[FRESH_SEED_BYTES + KNOWN_SIGNATURES]; /* request i starts at byte i */
} random_pool;

struct accelerator {
  /* Fixed once it is open. */
  char name[32];
  port port;
  design design;
  uint64_t timeout_microseconds;
  bool skips_check;          /* of new signatures */
  unsigned schemes, degrees; /* as in falcon_fpga_info */
  unsigned sets;             /* the same as a choice of parameter sets */
  unsigned counts[KIND_COUNT], core_count;
  core* first_core[KIND_COUNT];

  atomic_bool is_stopped; /* the process is ending, and nothing may touch the hardware again */
  atomic_uint keys_made;
  atomic_uint retired[KIND_COUNT];
  atomic_uint tested_sets[KIND_COUNT]; /* a bit for each that every core in use has passed */
  atomic_uint interrupt_probes; /* self-tests that want each completion to raise the interrupt */

  /* The pump's. */
  channel channel;
  forecast forecast;
  core cores[MAX_CORES];
  placement placement;
  job_queue waiting[KIND_COUNT]; /* jobs that any core of the kind can take */
  job_list direct;
  unsigned last_checker;
  reload reloads[MAX_CORES_OF_A_KIND];
  struct call_list finished;
  falcon_fpga_status sending_fault; /* of the transport, while jobs are being started */
  outcome fault;                    /* set while a fault of the whole device is ending every job */
  bool is_closing;                  /* as is_closed */
  bool needs_restart;               /* also means that the hardware may still use the DMA buffer */
  bool has_news;                    /* since jobs were last started, so that more may start */
  bool has_retired_any;
  bool must_abort;    /* at the end of this round */
  bool was_left_idle; /* so the hardware has wiped itself, which is no fault */
  uint64_t deadlines_checked_at;
  bool interrupt_is_lost;  /* and that has been reported */
  uint64_t events_read_at; /* or when a job last completed; 0 until that has been set */
  random_pool* random;     /* a secret */
  job_list spare_jobs;     /* for batches */
  key known_keys[PARAMETER_SETS];

  pthread_mutex_t lock; /* guards this paragraph */
  struct call_list incoming, posted;
  size_t call_count, posted_running;
  TAILQ_HEAD(, sleeper) sleepers;
  bool has_pump;
  pthread_t pump;
  unsigned contended_rounds;
  bool wants_sweep, wants_haste;
  bool is_closed; /* to new calls */

  pthread_mutex_t closing; /* held throughout shutting down, and guards this */
  bool has_let_go;
};

#endif /* FALCON_DRIVER_LOCAL_ACCELERATOR_H_ */
