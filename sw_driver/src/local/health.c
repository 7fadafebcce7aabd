/* A signer is asked with the public test key while that has a slot. Loading it for each answer
 * would cost several percent, so where users' keys fill the slots, one of those stands in. The core
 * signs secret requests with it, just before true known answers, and must repeat those signatures
 * ever after. Two different signatures of one request reveal the key, so only their digests leave
 * the DMA buffer. */
#include "local/health.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"
#include "schemes.h"

enum {
  ROUNDS_IN_A_BOUND = 4, /* a round is one answer from each lane */
  ONE_SLOT_PATIENCE = 4, /* its user's key must be loaded again too, so it is asked less often */
};

/* A count of uses that marks answers which are still owed. */
enum { OVERDUE = (USES_FOR_AN_ANSWER << 20) - 1 };

/* Known answers that a caller waits for. */
typedef struct {
  call call;
  unsigned kinds, sets; /* a bit for each */
  bool reinstates;
  unsigned unanswered;
  bool has_failed[MAX_CORES]; /* with a wrong answer, or without any */
} exam;

/* What a core is asked at one time. */
typedef struct {
  call* call;
  exam* exam; /* NULL in rotation */
  core* core;
  unsigned set;
  bool has_second_chance;
} sitting;

typedef struct {
  job job;
  sitting at;
  uint8_t number; /* of the known signature, and its seed */
  uint64_t digest;
  uint8_t key_pair[2][MAX_KEY_BYTES];
} question;

void init_health(accelerator* self) {
  self->sets = (self->schemes & FALCON_FPGA_SCHEME_FALCON ? self->degrees / 512 : 0) |
               (self->schemes & FALCON_FPGA_SCHEME_SOLMAE ? self->degrees / 512 << 2 : 0);
  for (unsigned set = 0; set < PARAMETER_SETS; set++) {
    self->known_keys[set] = (key){.private_key = known_sets[set].private_key,
                                  .public_key = known_sets[set].public_key,
                                  .handle = UINT32_MAX - set,
                                  .is_known = true};
    /* Programs that sign little then still share out all the answers. */
    for (unsigned i = 0; self->port.transport.register_address && i < self->core_count; i++) {
      self->cores[i].rotations[set].rounds = (unsigned)system_microseconds();
    }
  }
}

/* A verifier gets the signed message and a shorter one by turns. */
static size_t bytes_cut_from_message(const question* asked) {
  return asked->number % 2 ? 1 + asked->number / 2 : 0;
}

static span secret_request(const accelerator* self, unsigned number) {
  return (span){self->random->secret_requests + number, FRESH_SEED_BYTES};
}

static falcon_job wire_of(const accelerator* self, question* asked, const key* key) {
  const known_answers* const known = &known_sets[asked->at.set];
  falcon_job wire = {.flags = FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE,
                     .message = SPAN_OF_TEXT(KNOWN_MESSAGE)};
  switch (asked->at.core->kind) {
    case KIND_SIGNER:
      wire.opcode = FALCON_OP_SIGN;
      wire.flags |= FALCON_FLAG_NONCE_FROM_SEED;
      wire.format = FALCON_FORMAT_PADDED;
      wire.key_handle = key->handle;
      wire.seed = (span){&asked->number, 1};
      if (!key->is_known) wire.message = wire.seed = secret_request(self, asked->number);
      wire.nonce = wire.seed;
      return wire;
    case KIND_VERIFIER:
      wire.opcode = FALCON_OP_VERIFY;
      wire.key = known->public_key;
      wire.signature = known->first_signature;
      wire.message.bytes -= bytes_cut_from_message(asked);
      return wire;
    default:
      return keygen_job(known->scheme, known->degree, (span)SPAN_OF_TEXT(KNOWN_SEED),
                        asked->key_pair[0], asked->key_pair[1]);
  }
}

static bool equals(span known, const void* data) {
  return memcmp(data, known.data, known.bytes) == 0;
}

static bool is_right(const question* asked, falcon_fpga_status status) {
  const known_answers* const known = &known_sets[asked->at.set];
  if (asked->at.core->kind == KIND_VERIFIER) {
    return status == (bytes_cut_from_message(asked) ? FALCON_FPGA_INVALID_SIGNATURE : 0);
  }
  if (status) return false;
  if (asked->at.core->kind == KIND_SIGNER) {
    const key* const key = asked->job.key;
    const uint64_t* const right =
        key->is_known ? known->digests : key->records[asked->at.core->index].digests;
    return *asked->job.digest == right[asked->number];
  }
  return equals(known->private_key, asked->key_pair[0]) &&
         equals(known->public_key, asked->key_pair[1]);
}

/* A bus error, a reset or a cancelled call says nothing about the core. Nor does one parity error,
 * which fails every job in it. */
static bool is_an_answer(const question* asked, falcon_fpga_status status) {
  if (status == FALCON_FPGA_ERROR_INTEGRITY) return !asked->at.has_second_chance;
  return status == FALCON_FPGA_OK || status == FALCON_FPGA_INVALID_SIGNATURE ||
         status == FALCON_FPGA_ERROR_KEY || status == FALCON_FPGA_ERROR_JOB ||
         status == FALCON_FPGA_ERROR_NO_CORE;
}

static falcon_fpga_status retire_core(accelerator* self, core* core, const known_answers* known) {
  const falcon_fpga_status status =
      fail(FALCON_FPGA_ERROR_INTEGRITY, "self-test: %s %u gave a wrong answer for %s-%u",
           name_of_kind(core->kind), core->index, name_of_scheme(known->scheme), known->degree);
  if (!core->is_retired) {
    fprintf(stderr, "falcon-fpga: %s, and is retired\n", falcon_fpga_last_error());
  }
  /* GUARD: retire_core */
  set_retired(self, core, true);
  return status;
}

static void conclude_exam(accelerator* self, const exam* done) {
  unsigned undecided_kinds = 0;
  for (unsigned i = 0; i < self->core_count; i++) {
    core* const each = &self->cores[i];
    if (done->has_failed[i] && !each->is_retired) undecided_kinds |= 1U << each->kind;
    /* GUARD: only_a_self_test_reinstates */
    if (!done->has_failed[i] && done->reinstates) set_retired(self, each, false);
  }
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    if ((done->kinds & ~undecided_kinds) >> kind & 1) self->tested_sets[kind] |= done->sets;
  }
}

static void note_outcome(accelerator* self, sitting at, falcon_fpga_status status) {
  if (!status) return;
  rotation* const rotation = &at.core->rotations[at.set];
  /* GUARD: ask_again */
  rotation->uses = OVERDUE;
  rotation->is_steady = false;
  /* GUARD: lapse_voids_records */
  rotation->lapses++;
  if (!at.exam) return;
  at.exam->has_failed[at.core - self->cores] = true;
  outcome* const first = &at.call->outcome;
  /* A core that is retired is dealt with, so any other failure matters more. */
  if (first->status == FALCON_FPGA_ERROR_INTEGRITY && !at.core->is_retired) first->status = 0;
  keep_first_failure(first, status);
}

static void end_question(accelerator* self, job* job, falcon_fpga_status status) {
  question* const asked = (question*)job;
  if (is_an_answer(asked, status) && !self->fault.status) {
    /* GUARD: known_answer */
    status = is_right(asked, status)
                 ? FALCON_FPGA_OK
                 : retire_core(self, asked->at.core, &known_sets[asked->at.set]);
  }
  note_outcome(self, asked->at, status);
  if (asked->at.exam && --asked->at.exam->unanswered == 0) conclude_exam(self, asked->at.exam);
  retire_job(self, job);
  free(asked);
}

/* With `recorded`, the answer's digest goes there, and so is compared with itself. */
static void ask(accelerator* self, sitting at, key* key, unsigned number, uint64_t* recorded) {
  static const job_steps asking = {.ended = end_question};
  question* const asked = malloc(sizeof *asked);
  if (!asked) return note_outcome(self, at, fail_for_lack_of_memory());
  asked->at = at;
  asked->number = number % KNOWN_SIGNATURES;
  asked->job = (job){.wire = wire_of(self, asked, key),
                     .steps = &asking,
                     .key = at.core->kind == KIND_SIGNER ? key : NULL,
                     .is_pinned = true,
                     .is_uncounted = true,
                     .digest = recorded ? recorded : &asked->digest};
  asked->job.wire.core = at.core->index;
  if (at.exam) at.exam->unanswered++;
  adopt_job(at.call, &asked->job);
  queue_job(self, &asked->job);
}

/* Jobs that follow each other go to a signer's lanes in turn. Whichever place in a round a lane
 * gets, four rounds in a row ask it four different things. */
static void ask_rounds(accelerator* self, sitting at, key* key, unsigned rounds) {
  for (rotation* const rotation = &at.core->rotations[at.set]; rounds--; rotation->rounds++) {
    for (unsigned lane = 0; lane < at.core->lanes; lane++) {
      ask(self, at, key, rotation->rounds + ROUNDS_IN_A_BOUND * lane, NULL);
    }
  }
}

/* A key in the signer's slots whose answers are known, or NULL. */
static key* key_at_hand(accelerator* self, core* signer, unsigned set) {
  if (slot_of(&self->placement, signer, &self->known_keys[set])) return &self->known_keys[set];
  const unsigned next_lapse = signer->rotations[set].lapses + 1;
  for (unsigned i = 0; i < self->placement.slot_count; i++) {
    key* const key = signer->slots[i].key;
    if (!key || key->is_closed || key->sets != 1U << set) continue;
    /* GUARD: users_key_stands_in */
    if (key->records[signer->index].valid_until_lapse == next_lapse) return key;
  }
  return NULL;
}

/* A core answers in order, so by the time that the record is used, the known answers behind it have
 * passed or have voided it. */
static void record_answers(accelerator* self, sitting at, key* key) {
  record* const made = &key->records[at.core->index];
  made->valid_until_lapse = at.core->rotations[at.set].lapses + 1;
  for (unsigned i = 0; i < KNOWN_SIGNATURES; i++) ask(self, at, key, i, &made->digests[i]);
}

void ask_if_due(accelerator* self, core* core, const job* job) {
  const unsigned set = __builtin_ctz(job->sets);
  rotation* const rotation = &core->rotations[set];
  const bool signs = core->kind == KIND_SIGNER;
  /* A verifier's two answers are one of each verdict. */
  unsigned rounds = core->kind == KIND_VERIFIER ? 2 : 1;
  if (signs && !rotation->is_steady) rounds = ROUNDS_IN_A_BOUND;
  const unsigned patience = signs && self->placement.slot_count == 1 ? ONE_SLOT_PATIENCE : 1;
  /* GUARD: known_answers_in_rotation */
  if (rotation->uses < rounds * core->lanes * USES_FOR_AN_ANSWER * patience) return;
  const sitting at = {job->call, NULL, core, set, .has_second_chance = rotation->uses < OVERDUE};
  key* const at_hand = signs ? key_at_hand(self, core, set) : &self->known_keys[set];
  rotation->uses = 0;
  rotation->is_steady = at_hand;
  if (at_hand) return ask_rounds(self, at, at_hand, rounds);
  /* A load makes the core drain, so a whole bound's answers are asked with it. */
  if (cheapest_slot(&self->placement, at.core)->key) record_answers(self, at, job->key);
  ask_rounds(self, at, &self->known_keys[set], ROUNDS_IN_A_BOUND);
}

static void begin_exam(accelerator* self, call* begun) {
  exam* const asked = (exam*)begun;
  /* A signer's jobs go round two seats for each context, and the sets together reach them all. */
  const unsigned for_a_signer =
      self->placement.contexts * (asked->sets & (asked->sets - 1) ? 1 : 2);
  for (core* each = self->cores; each < self->cores + self->core_count; each++) {
    const unsigned answers = each->kind == KIND_SIGNER ? for_a_signer : 1;
    const unsigned rounds = each->kind == KIND_VERIFIER ? 2 : answers / each->lanes;
    for (unsigned set = 0; set < PARAMETER_SETS; set++) {
      if (asked->kinds >> each->kind & asked->sets >> set & 1) {
        const sitting at = {begun, asked, each, set, .has_second_chance = false};
        ask_rounds(self, at, &self->known_keys[set], rounds);
      }
    }
  }
}

static falcon_fpga_status run_exam(accelerator* self, exam asked) {
  asked.call = (call){.begin = begin_exam, .is_patient = true};
  return run_to_end(self, &asked.call);
}

falcon_fpga_status test_before_first_use(accelerator* self, core_kind kind, unsigned sets) {
  sets &= self->sets & ~self->tested_sets[kind];
  if (!sets || !self->counts[kind] || !self->port.transport.register_address) return FALCON_FPGA_OK;
  const falcon_fpga_status status = run_exam(self, (exam){.kinds = 1U << kind, .sets = sets});
  /* GUARD: unfinished_test_fails */
  return sets & ~self->tested_sets[kind] ? status : FALCON_FPGA_OK;
}

falcon_fpga_status test_all_cores(accelerator* self, bool reinstates) {
  const unsigned kinds = 1U << KIND_SIGNER | 1U << KIND_KEYGEN | 1U << KIND_VERIFIER;
  return run_exam(self, (exam){.kinds = kinds, .sets = self->sets, .reinstates = reinstates});
}
