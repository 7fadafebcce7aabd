/* Which key is in which slot of which signing core, and which should come next. A load makes its
 * core drain and costs about one lone signature, so jobs follow their keys, and a key is copied to
 * a further core only when there is work for it there. Nothing here depends on how many keys are
 * open or how many jobs wait. */
#ifndef FALCON_DRIVER_LOCAL_PLACEMENT_H_
#define FALCON_DRIVER_LOCAL_PLACEMENT_H_

#include "local/job.h"

enum { MAX_KEY_SLOTS = 4 };

typedef struct {
  key* key;
  uint64_t used_at;
  bool is_unused; /* since it was loaded, so not yet to be displaced from work that waits */
  bool is_spare;  /* a copy that no job has needed yet, so the slot counts as empty */
} key_slot;

/* Of one core and one parameter set. */
typedef struct {
  unsigned uses;   /* since its last known answers */
  unsigned rounds; /* of those so far, which chooses the next */
  unsigned lapses; /* answers that were wrong or never came */
  bool is_steady;  /* its last answers needed no key to be loaded */
} rotation;

typedef struct {
  core_kind kind;
  uint8_t index;
  bool is_retired;
  rotation rotations[PARAMETER_SETS];
  unsigned lanes;            /* 1, but in a signer */
  unsigned in_flight, depth; /* the jobs that it has, and the most that it is given */
  job_list pinned;
  uint64_t deadline; /* for its next completion; 0 until that has been set */

  /* Of a signing core. */
  key_slot slots[MAX_KEY_SLOTS];
  const job* load;     /* in flight */
  uint64_t wiped_at;   /* no job that started before then has left a trace */
  uint64_t strayed_at; /* when it last lost track of a key that may still be in its slot */
  bool piece_went_last;
} core;

typedef struct {
  core* signers;
  unsigned signer_count, slot_count, contexts;
  uint64_t clock;      /* counts jobs */
  size_t waiting_jobs; /* of all keys */
  /* Keys with work that are on no core. One with little work need not wait for a slot's turn. */
  struct key_list light, heavy;
  uint64_t heavy_waits_since;
} placement;

typedef struct {
  core* core; /* NULL: nowhere */
  key_slot* slot;
  key* key;
} move;

/* Adds a job to its key's queue, or removes the one at its head. */
void wait_for_key(placement* placement, job* job);
void stop_waiting(placement* placement, job* job);

/* Moves the waiting jobs of all keys to `list`. */
void take_waiting_jobs(placement* placement, job_list* list);

/* The next key that is on no core and can be given a slot now. */
move next_arrival(const placement* placement);

/* A key with more work than its cores can take, for a core that has none. */
move next_copy(const placement* placement, core* idle);

/* The slot whose key has jobs waiting and has rested longest, or NULL. */
key_slot* ready_slot(const placement* placement, core* core);

key_slot* slot_of(const placement* placement, core* core, const key* key); /* or NULL */
key_slot* cheapest_slot(const placement* placement, core* core);
key_slot* spare_slot(const placement* placement, core* core); /* if idle, and with no user's key */

void occupy(placement* placement, move move);
/* `is_overwritten`: by a load or a wipe of just that slot. */
void vacate(placement* placement, core* core, key_slot* slot, bool is_overwritten);
void vacate_all(placement* placement, core* core);

#endif /* FALCON_DRIVER_LOCAL_PLACEMENT_H_ */
