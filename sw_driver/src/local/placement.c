#include "local/placement.h"

/* While busy keys outnumber the slots, they take turns of this many jobs for each context of each
 * signing core, which keeps loading under a twentieth of the time. */
enum { JOBS_IN_A_TURN = 64 };

typedef enum { EMPTY, RESTING, BUSY, UNTOUCHABLE } slot_state;

/* Keeps the key in the list that suits it, if any. */
static void file_key(placement* self, key* key) {
  struct key_list* list = NULL;
  if (!key->copies && peek_job(&key->waiting)) {
    const bool is_light = key->waiting.lists[true].first && key->backlog <= self->contexts;
    list = is_light || key->waits_in == &self->light ? &self->light : &self->heavy;
  }
  if (list == key->waits_in) return;
  if (key->waits_in) TAILQ_REMOVE(key->waits_in, key, links);
  if (list == &self->heavy && TAILQ_EMPTY(list)) self->heavy_waits_since = self->clock;
  if (list) TAILQ_INSERT_TAIL(list, key, links);
  key->waits_in = list;
}

void wait_for_key(placement* self, job* job) {
  push_job(&job->key->waiting, job);
  job->key->backlog++;
  self->waiting_jobs++;
  if (!job->key->copies) file_key(self, job->key);
}

void stop_waiting(placement* self, job* job) {
  pop_job(&job->key->waiting, job);
  job->key->backlog--;
  self->waiting_jobs--;
  if (job->key->waits_in) file_key(self, job->key);
}

static void take_jobs_of(placement* self, key* key, job_list* list) {
  for (job* head; (head = peek_job(&key->waiting));) {
    stop_waiting(self, head);
    append_job(list, head);
  }
}

void take_waiting_jobs(placement* self, job_list* list) {
  while (!TAILQ_EMPTY(&self->light)) take_jobs_of(self, TAILQ_FIRST(&self->light), list);
  while (!TAILQ_EMPTY(&self->heavy)) take_jobs_of(self, TAILQ_FIRST(&self->heavy), list);
  for (core* each = self->signers; each < self->signers + self->signer_count; each++) {
    for (key_slot* slot = each->slots; slot < each->slots + self->slot_count; slot++) {
      if (slot->key) take_jobs_of(self, slot->key, list);
    }
  }
}

static slot_state state_of(const key_slot* slot) {
  if (!slot->key || slot->is_spare) return EMPTY;
  if (!peek_job(&slot->key->waiting)) return RESTING;
  return slot->is_unused ? UNTOUCHABLE : BUSY;
}

key_slot* cheapest_slot(const placement* self, core* core) {
  key_slot* best = NULL;
  for (key_slot* slot = core->slots; slot < core->slots + self->slot_count; slot++) {
    const slot_state state = state_of(slot);
    if (!best || state < state_of(best) ||
        (state == state_of(best) && state != EMPTY && slot->used_at < best->used_at)) {
      best = slot;
    }
  }
  return best;
}

static bool can_load(const core* core) {
  return !core->is_retired && !core->load && !core->pinned.first;
}

/* Empty slots go first, on the core with the least work and then the fewest keys. */
static uint64_t cost_within_state(const core* core, const key_slot* slot) {
  if (state_of(slot) != EMPTY) return slot->used_at;
  return core->in_flight * MAX_KEY_SLOTS + (size_t)(slot - core->slots);
}

static move find_slot(const placement* self, key* key, slot_state worst) {
  move best = {.key = key};
  for (core* each = self->signers; key && each < self->signers + self->signer_count; each++) {
    if (!can_load(each)) continue;
    key_slot* const slot = cheapest_slot(self, each);
    const slot_state state = state_of(slot);
    if (state > worst) continue;
    if (!best.core || state < state_of(best.slot) ||
        (state == state_of(best.slot) &&
         cost_within_state(each, slot) < cost_within_state(best.core, best.slot))) {
      best.core = each;
      best.slot = slot;
    }
  }
  return best;
}

move next_arrival(const placement* self) {
  key *const light = TAILQ_FIRST(&self->light), *const heavy = TAILQ_FIRST(&self->heavy);
  const uint64_t turn = (uint64_t)JOBS_IN_A_TURN * self->contexts * self->signer_count;
  /* GUARD: no_key_starves */
  if (heavy && self->clock - self->heavy_waits_since >= turn) return find_slot(self, heavy, BUSY);
  return light ? find_slot(self, light, BUSY) : find_slot(self, heavy, RESTING);
}

key_slot* slot_of(const placement* self, core* core, const key* key) {
  for (key_slot* slot = core->slots; slot < core->slots + self->slot_count; slot++) {
    if (slot->key == key) return slot;
  }
  return NULL;
}

/* How many of the key's jobs would find no free context on the cores that have it. */
static ptrdiff_t excess_of(const placement* self, const key* key) {
  ptrdiff_t excess = (ptrdiff_t)key->backlog;
  for (core* each = self->signers; each < self->signers + self->signer_count; each++) {
    if (slot_of(self, each, key)) excess += (ptrdiff_t)each->in_flight - (ptrdiff_t)self->contexts;
  }
  return excess;
}

move next_copy(const placement* self, core* idle) {
  move best = {0};
  if (!can_load(idle) || idle->in_flight > self->contexts / 2) return best;
  ptrdiff_t most = 1; /* one job is done as soon by waiting */
  for (core* each = self->signers; each < self->signers + self->signer_count; each++) {
    for (key_slot* slot = each->slots; slot < each->slots + self->slot_count; slot++) {
      if (state_of(slot) < BUSY || slot_of(self, idle, slot->key)) continue;
      const ptrdiff_t excess = excess_of(self, slot->key);
      if (excess <= most) continue;
      most = excess;
      best = (move){idle, cheapest_slot(self, idle), slot->key};
    }
  }
  return best;
}

key_slot* spare_slot(const placement* self, core* core) {
  for (key_slot* slot = core->slots; slot < core->slots + self->slot_count; slot++) {
    if (slot->key && !slot->key->is_known) return NULL;
  }
  return can_load(core) && !core->in_flight ? cheapest_slot(self, core) : NULL;
}

key_slot* ready_slot(const placement* self, core* core) {
  const key* const loading = core->load ? core->load->key : NULL;
  key_slot* best = NULL;
  for (key_slot* slot = core->slots; slot < core->slots + self->slot_count; slot++) {
    if (!slot->key || slot->key == loading || !peek_job(&slot->key->waiting)) continue;
    if (!best || slot->is_unused > best->is_unused ||
        (slot->is_unused == best->is_unused && slot->used_at < best->used_at)) {
      best = slot;
    }
  }
  return best;
}

void vacate(placement* self, core* core, key_slot* slot, bool is_overwritten) {
  key* const leaving = slot->key;
  if (!leaving) return;
  slot->key = NULL;
  /* GUARD: stray_key_takes_full_wipe */
  if (!is_overwritten) core->strayed_at = self->clock;
  leaving->copies--;
  file_key(self, leaving);
}

void vacate_all(placement* self, core* core) {
  for (unsigned i = 0; i < self->slot_count; i++) vacate(self, core, &core->slots[i], false);
}

void occupy(placement* self, move move) {
  if (move.key->waits_in == &self->heavy) self->heavy_waits_since = self->clock;
  vacate(self, move.core, move.slot, true);
  *move.slot = (key_slot){.key = move.key, .used_at = self->clock, .is_unused = true};
  /* GUARD: track_copies */
  move.key->loaded_at[move.core->index] = self->clock;
  move.key->copies++;
  file_key(self, move.key);
}
