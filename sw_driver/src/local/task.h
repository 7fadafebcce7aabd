/* The work that waits for the cores. An order is one call or one queued batch. It is done by tasks,
 * each a chain of jobs. Once an order has been handed in, all of this belongs to the pump. */
#ifndef FALCON_DRIVER_LOCAL_TASK_H_
#define FALCON_DRIVER_LOCAL_TASK_H_

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "falcon_registers.h"
#include "service.h"

typedef struct accelerator accelerator;
typedef struct task task;
typedef struct order order;
typedef struct key key;

struct order {
  /* Queues the first tasks. The order is done when none of its tasks is left. */
  void (*begin)(accelerator* accelerator, order* order);
  /* For an order that nobody waits for: called when it is done, and frees it. */
  void (*deliver)(order* order);
  falcon_fpga_batch* batch; /* or NULL */
  bool is_patient;          /* closing its key or the device waits for it, and does not end it */
  bool is_essential;        /* accepted while the device shuts down */

  outcome outcome; /* of an order that is no batch */
  uint64_t cycles;
  atomic_bool was_given_up; /* by its caller */
  atomic_size_t answered;   /* of a batch's requests */

  size_t live_tasks;
  unsigned interruptions; /* by a transport, on the order's own thread */
  STAILQ_ENTRY(order) links;
  bool is_done;           /* under the pump's lock */
  pthread_cond_t* waiter; /* likewise */
};

typedef struct {
  /* Optional. Called just before each job is written; a failure ends the job. */
  falcon_fpga_status (*starting)(accelerator* accelerator, task* task);
  /* A job has ended, or will not run. This queues the task again or retires it. */
  void (*ended)(accelerator* accelerator, task* task, falcon_fpga_status status);
  /* Optional. Called before a job that was lost is queued again. */
  void (*rewind)(task* task);
  /* Optional. Run in place of a job. */
  falcon_fpga_status (*direct)(accelerator* accelerator, task* task);
} task_steps;

struct task {
  falcon_job job; /* the next, or the one in flight */
  const task_steps* steps;
  order* order;
  key* key; /* that the task loads, signs with or wipes */
  task* next;
  bool is_pinned;    /* to job.core */
  bool is_uncounted; /* the job's cycles are not the caller's own */
  bool is_essential; /* a wipe, which nothing but a fault of the whole device ends */
  bool is_newcomer;  /* the first of a caller who has just one key */
  uint8_t times_key_was_missing;
  uint64_t started_at; /* by the count of jobs */
};

typedef struct {
  task *first, *last;
} task_list;

static inline void append_task(task_list* list, task* added) {
  added->next = NULL;
  *(list->first ? &list->last->next : &list->first) = added;
  list->last = added;
}

static inline task* take_first_task(task_list* list) {
  task* const taken = list->first;
  if (taken) list->first = taken->next;
  return taken;
}

/* Newcomers and the others take turns, so that a single request waits neither for every batch under
 * way, nor can a stream of them stop the batches. */
typedef struct {
  task_list lists[2]; /* indexed by is_newcomer */
  bool newcomer_went_last;
} task_queue;

static inline void push_task(task_queue* queue, task* added) {
  append_task(&queue->lists[added->is_newcomer], added);
}

static inline task* peek_task(const task_queue* queue) {
  task* const preferred = queue->lists[!queue->newcomer_went_last].first;
  return preferred ? preferred : queue->lists[queue->newcomer_went_last].first;
}

/* `head` is what peek_task gave. */
static inline void pop_task(task_queue* queue, task* head) {
  queue->newcomer_went_last = head->is_newcomer;
  take_first_task(&queue->lists[head->is_newcomer]);
}

TAILQ_HEAD(key_list, key);

struct key {
  span private_key, public_key;
  uint32_t handle; /* never 0 */
  bool is_known;   /* one of the public test keys */

  task_queue waiting; /* tasks whose next job needs the key on a core */
  size_t backlog;     /* those, and the requests of batches that are not tasks yet */
  size_t users;       /* live tasks, but for wipes */
  bool is_closed;
  task_list closers; /* which wait for the last user */

  unsigned copies;           /* in slots of the signing cores */
  struct key_list* waits_in; /* the list of keys without a copy that it is in, or NULL */
  TAILQ_ENTRY(key) links;
  /* When each signing core last took the key, and last lost it without a full wipe. */
  uint64_t loaded_at[MAX_CORES_OF_A_KIND], displaced_at[MAX_CORES_OF_A_KIND];
  bool was_seen_by_verifier;
  atomic_bool is_wiped;
};

static inline core_kind kind_of(const falcon_job* job) { return (core_kind)(job->opcode >> 4); }

/* Whether the task's job must find its key on the core. */
static inline bool signs_with_key(const task* task) {
  return task->job.opcode == FALCON_OP_SIGN && task->job.flags & FALCON_FLAG_LAST_PIECE &&
         task->key;
}

#endif /* FALCON_DRIVER_LOCAL_TASK_H_ */
