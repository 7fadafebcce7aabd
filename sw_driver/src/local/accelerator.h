/* This process's own accelerator. The files of this folder are layers, each using only those before
 * it: port, channel, placement, scheduler, dispatch, rounds, pump, and then the operations.
 *
 * Of the threads that wait for orders, one at a time is the pump. It alone uses the transport and
 * the scheduler, and it works on everyone's orders until its own is done. So the library needs no
 * thread of its own, a lone caller pays for no hand-over, and many callers fill the cores together.
 */
#ifndef FALCON_DRIVER_LOCAL_ACCELERATOR_H_
#define FALCON_DRIVER_LOCAL_ACCELERATOR_H_

#include "local/channel.h"
#include "local/known_answers.h"
#include "local/lock_file.h"
#include "local/placement.h"

enum {
  MAX_CORES = 1 + (KIND_COUNT - 1) * MAX_CORES_OF_A_KIND,
  RANDOM_POOL_BYTES = 32 * (FALCON_JOB_NONCE_BYTES + FRESH_SEED_BYTES),
};

STAILQ_HEAD(order_list, order);

/* The LOAD_KEY that brings a key back to a core. */
typedef struct {
  task task;
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
} reload;

/* Drawn for the jobs that start in one round, and wiped at its end. */
typedef struct {
  size_t taken, drawn, dirty;
  uint8_t bytes[RANDOM_POOL_BYTES];
} random_pool;

struct accelerator {
  /* Fixed once it is open. */
  char name[32];
  port port;
  design design;
  lock_file register_lock, buffer_lock;
  uint64_t timeout_microseconds;
  bool skips_check;          /* of new signatures */
  unsigned schemes, degrees; /* as in falcon_fpga_info */
  unsigned counts[KIND_COUNT], core_count;
  core* first_core[KIND_COUNT];
  unsigned lanes; /* of each signing core */

  atomic_bool is_stopped; /* the process is ending, and nothing may touch the hardware again */
  atomic_uint keys_made;
  atomic_uint retired[KIND_COUNT];
  atomic_uint tested_sets[KIND_COUNT]; /* a bit for each that every core in use has passed */
  atomic_uint interrupt_probes; /* self-tests that want each completion to raise the interrupt */

  /* The pump's. */
  channel channel;
  core cores[MAX_CORES];
  placement placement;
  task_queue waiting[KIND_COUNT]; /* tasks that any core of the kind can take */
  task_list direct;
  reload reloads[MAX_CORES_OF_A_KIND];
  struct order_list finished;
  outcome fault;      /* set while a fault of the whole device is ending every task */
  bool is_closing;    /* as is_closed */
  bool needs_restart; /* also means that the hardware may still use the DMA buffer */
  bool must_abort;    /* at the end of this round */
  bool was_left_idle; /* so the hardware has wiped itself, which is no fault */
  uint64_t deadlines_checked_at;
  bool interrupt_is_lost;  /* and that has been reported */
  uint64_t events_read_at; /* or when a job last completed; 0 until that has been set */
  random_pool* random;     /* a secret */
  task* spare_tasks;       /* of batches */
  unsigned spare_task_count;
  key known_keys[PARAMETER_SETS];

  pthread_mutex_t lock; /* guards this paragraph */
  struct order_list incoming, posted;
  size_t order_count, posted_running;
  TAILQ_HEAD(, sleeper) sleepers;
  bool has_pump;
  pthread_t pump;
  unsigned contended_rounds;
  bool wants_sweep, wants_haste;
  bool is_closed; /* to new orders */

  pthread_mutex_t closing; /* held throughout shutting down, and guards this */
  bool has_let_go;
};

#endif /* FALCON_DRIVER_LOCAL_ACCELERATOR_H_ */
