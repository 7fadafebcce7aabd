/* Which task runs next, and where. Loading a key costs over half a signature, so tasks follow their
 * keys, and a key spreads to another core only when there is work for it there. */
#include "device.h"

/* How often the oldest task may lose a core to a younger one whose key is already there. */
enum { MAX_TIMES_PASSED_OVER = 64 };

typedef enum { WITHOUT_LOADING, FIRST_COPY_OF_KEY, FURTHER_COPY_OF_KEY, AT_ANY_COST } urgency;

static bool brings_key(const task* task) {
  return !task->pinned && (needs_key(task) || task->job.opcode == FALCON_OP_LOAD_KEY);
}

static bool can_run(const core* core, const task* task) {
  return !core->task && core->kind == kind_of(&task->job) &&
         (!task->pinned || core->index == task->job.core);
}

/* A core with no key goes first, then the one whose key has rested longest. */
static uint64_t cost_of_displacing(const core* core) { return core->key_id ? core->last_used : 0; }

static bool has_more_tasks_than(const task* first, unsigned count) {
  for (const task* each = first; each; each = each->next) {
    if (each->signer == first->signer && needs_key(each) && count-- == 0) return true;
  }
  return false;
}

static core* choose_core(falcon_fpga_device* device, const task* task, urgency urgency) {
  core* cheapest = NULL;
  unsigned copies = 0;
  for (core* each = device->cores; each < device->cores + device->core_count; each++) {
    const bool holds_key = brings_key(task) && each->key_id == task->signer->id;
    copies += holds_key;
    if (!can_run(each, task)) continue;
    if (holds_key) return each;
    if (!cheapest || cost_of_displacing(each) < cost_of_displacing(cheapest)) cheapest = each;
  }
  if (!cheapest || !brings_key(task) || urgency == AT_ANY_COST) return cheapest;
  if (urgency == FIRST_COPY_OF_KEY && copies == 0) return cheapest;
  if (urgency == FURTHER_COPY_OF_KEY && has_more_tasks_than(task, copies)) return cheapest;
  return NULL;
}

task* place_next_task(falcon_fpga_device* device, core** chosen) {
  for (urgency pass = WITHOUT_LOADING; pass < AT_ANY_COST; pass++) {
    task* oldest_with_key = NULL;
    for (task** link = &device->waiting; *link; link = &(*link)->next) {
      task* const candidate = *link;
      const bool overdue = candidate->times_passed_over >= MAX_TIMES_PASSED_OVER;
      *chosen = choose_core(device, candidate, overdue ? AT_ANY_COST : pass);
      if (*chosen) {
        if (oldest_with_key && (*chosen)->kind == KIND_SIGNER) oldest_with_key->times_passed_over++;
        *link = candidate->next;
        if (!*link) device->waiting_end = link;
        return candidate;
      }
      if (!oldest_with_key && brings_key(candidate)) oldest_with_key = candidate;
    }
  }
  return NULL;
}
