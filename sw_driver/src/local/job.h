/* The work that waits for the cores. A call is one of the library's, or one queued batch. It is
 * done by jobs. Once a call has been handed in, all of this belongs to the pump. */
#ifndef FALCON_DRIVER_LOCAL_JOB_H_
#define FALCON_DRIVER_LOCAL_JOB_H_

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "falcon_registers.h"
#include "local/known_answers.h"

typedef struct accelerator accelerator;
typedef struct job job;
typedef struct call call;
typedef struct key key;

struct call {
  /* Queues the first jobs. The call is done when none of its jobs is left. */
  void (*begin)(accelerator* accelerator, call* call);
  /* For a call that nobody waits for: run when it is done, and frees it. */
  void (*deliver)(call* call);
  falcon_fpga_batch* batch; /* or NULL */
  job* only_job;            /* or NULL */
  bool is_patient;          /* closing its key or the device waits for it, and does not end it */
  bool is_essential;        /* accepted while the device shuts down */
  bool is_timed;            /* by the hardware's clock, and not by its longest job */

  outcome outcome; /* of a call that is no batch */
  uint64_t cycles, began_at;
  atomic_bool was_given_up; /* by its caller */
  atomic_size_t answered;   /* of a batch's requests */

  size_t live_jobs;
  unsigned interruptions; /* by a transport, on the call's own thread */
  STAILQ_ENTRY(call) links;
  bool is_done;           /* under the pump's lock */
  pthread_cond_t* waiter; /* likewise */
};

typedef struct {
  /* Optional. Run just before the job is written; a failure ends the job. */
  falcon_fpga_status (*starting)(accelerator* accelerator, job* job);
  /* The job has ended, or will not run. This retires it, or makes it the next piece. */
  void (*ended)(accelerator* accelerator, job* job, falcon_fpga_status status);
  /* Optional. Run before a job that was lost is queued again. */
  void (*rewind)(accelerator* accelerator, job* job);
  /* Optional. The host does this in place of sending the job, once the device is ready. */
  falcon_fpga_status (*direct)(accelerator* accelerator, job* job);
} job_steps;

struct job {
  falcon_job wire; /* what the hardware reads, and where its result goes */
  const job_steps* steps;
  call* call;
  key* key; /* that the job loads, signs with or wipes */
  job* next;
  bool is_pinned;    /* to wire.core */
  bool is_uncounted; /* its cycles are not the caller's own */
  bool is_essential; /* a wipe, which nothing but a fault of the whole device ends */
  bool is_newcomer;  /* the first of a caller who has just one key */
  bool is_checked;   /* a signature that the wrapper has verified before it completes */
  uint8_t checker;   /* the verifier for that */
  uint8_t sets;      /* the parameter set of its result, as a choice of one or none */
  uint8_t times_key_was_missing;
  const void* checkers_context; /* the verifier's hash of the earlier pieces, if there were any */
  uint64_t* digest;    /* all that is kept of a signature that only tests its core; else NULL */
  uint64_t started_at; /* by the count of jobs */
};

typedef struct {
  job *first, *last;
} job_list;

static inline void append_job(job_list* list, job* added) {
  added->next = NULL;
  *(list->first ? &list->last->next : &list->first) = added;
  list->last = added;
}

static inline job* take_first_job(job_list* list) {
  job* const taken = list->first;
  if (taken) list->first = taken->next;
  return taken;
}

/* Newcomers and the others take turns, so that a single request waits neither for every batch under
 * way, nor can a stream of them stop the batches. */
typedef struct {
  job_list lists[2]; /* indexed by is_newcomer */
  bool newcomer_went_last;
} job_queue;

static inline void push_job(job_queue* queue, job* added) {
  append_job(&queue->lists[added->is_newcomer], added);
}

static inline job* peek_job(const job_queue* queue) {
  job* const preferred = queue->lists[!queue->newcomer_went_last].first;
  return preferred ? preferred : queue->lists[queue->newcomer_went_last].first;
}

/* `head` is what peek_job gave. */
static inline void pop_job(job_queue* queue, job* head) {
  queue->newcomer_went_last = head->is_newcomer;
  take_first_job(&queue->lists[head->is_newcomer]);
}

/* Blocks of the DMA buffer. */
typedef struct {
  size_t offset;
  uint64_t blocks; /* within its zone */
  uint8_t zone;
} place;

/* What one signing core made of the secret requests with a user's key. health.c says why. */
typedef struct {
  unsigned valid_until_lapse; /* of the core's rotation; 0 if nothing is recorded */
  uint64_t digests[KNOWN_SIGNATURES];
} record;

TAILQ_HEAD(key_list, key);

struct key {
  span private_key, public_key;
  uint32_t handle; /* never 0 */
  uint8_t sets;    /* its parameter set, as a choice of one */
  bool is_known;   /* one of the public test keys */

  job_queue waiting; /* jobs that need the key on a core */
  size_t backlog;    /* those, and the requests of batches that are not jobs yet */
  size_t users;      /* live jobs, but for wipes */
  bool is_closed;
  job_list closers; /* which wait for the last user */

  /* The checked jobs in flight share one copy of the public key. */
  unsigned checks;
  place public_copy;
  bool has_public_copy;

  unsigned copies;           /* in slots of the signing cores */
  struct key_list* waits_in; /* the list of keys without a copy that it is in, or NULL */
  TAILQ_ENTRY(key) links;
  uint64_t loaded_at[MAX_CORES_OF_A_KIND]; /* when each signing core last took the key */
  bool was_seen_by_verifier, was_copied;
  record records[MAX_CORES_OF_A_KIND];
  atomic_bool is_wiped;
};

static inline core_kind kind_of(const falcon_job* wire) { return (core_kind)(wire->opcode >> 4); }

/* Whether the job gives a signature, and so must find its key on the core. */
static inline bool signs_with_key(const job* job) {
  return job->wire.opcode == FALCON_OP_SIGN && job->wire.flags & FALCON_FLAG_LAST_PIECE && job->key;
}

#endif /* FALCON_DRIVER_LOCAL_JOB_H_ */
