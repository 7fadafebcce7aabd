#include "local/health.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"
#include "schemes.h"

/* How often a lane is asked, and how much. Loading the test key makes the core drain, so then the
 * answers are saved up; and with one slot, the user's key must be loaded again each time too. */
typedef struct {
  unsigned uses, answers;
} rhythm;
static const rhythm steadily = {USES_FOR_AN_ANSWER, 1}, in_pairs = {2 * USES_FOR_AN_ANSWER, 2},
                    with_a_load = {4 * USES_FOR_AN_ANSWER, 4},
                    with_two_loads = {16 * USES_FOR_AN_ANSWER, 6};

/* A count of uses that marks answers which are still owed. */
enum { OVERDUE = (USES_FOR_AN_ANSWER << 20) - 1 };

/* In the order of their bits in a choice of sets. */
static const known_answers* const known_sets[PARAMETER_SETS] = {
    &known_falcon512, &known_falcon1024, &known_solmae512, &known_solmae1024};

/* Known answers that a caller waits for. */
typedef struct {
  call call;
  unsigned kinds, sets; /* a bit for each */
  bool reinstates;
  unsigned unanswered;
  bool has_failed[MAX_CORES]; /* with a wrong answer, or without any */
} exam;

typedef struct {
  job job;
  core* core;
  exam* exam; /* NULL in rotation */
  unsigned set;
  bool has_second_chance;
  uint8_t number; /* of the known signature, and its seed */
  size_t signature_bytes;
  uint8_t outputs[2][MAX_KEY_BYTES];
} question;

void init_health(accelerator* self) {
  self->sets = (self->schemes & FALCON_FPGA_SCHEME_FALCON ? self->degrees / 512 : 0) |
               (self->schemes & FALCON_FPGA_SCHEME_SOLMAE ? self->degrees / 512 << 2 : 0);
  for (unsigned set = 0; set < PARAMETER_SETS; set++) {
    self->known_keys[set] = (key){.private_key = known_sets[set]->private_key,
                                  .public_key = known_sets[set]->public_key,
                                  .handle = UINT32_MAX - set,
                                  .is_known = true};
    /* Programs that sign little then still share out all the answers. */
    for (unsigned i = 0; self->port.transport.register_address && i < self->core_count; i++) {
      self->cores[i].rotations[set].answers = (unsigned)system_microseconds();
    }
  }
}

static uint64_t digest_of(const uint8_t* bytes, size_t count) {
  uint64_t digest = UINT64_C(0xCBF29CE484222325);
  for (size_t i = 0; i < count; i++) digest = (digest ^ bytes[i]) * UINT64_C(0x100000001B3);
  return digest;
}

/* A verifier gets the signed message and a shorter one by turns. */
static size_t bytes_cut_from_message(const question* asked) {
  return asked->number % 2 ? 1 + asked->number / 2 : 0;
}

static falcon_job wire_of(question* asked) {
  const known_answers* const known = known_sets[asked->set];
  const span seed = {&asked->number, 1};
  falcon_job wire = {.flags = FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE,
                     .message = SPAN_OF_TEXT(KNOWN_MESSAGE)};
  switch (asked->core->kind) {
    case KIND_SIGNER:
      wire.opcode = FALCON_OP_SIGN;
      wire.flags |= FALCON_FLAG_NONCE_FROM_SEED;
      wire.format = FALCON_FORMAT_PADDED;
      wire.key_handle = UINT32_MAX - asked->set;
      wire.nonce = wire.seed = seed;
      wire.outputs[0] = (falcon_output){asked->outputs[0], FALCON_FPGA_MAX_SIGNATURE_BYTES,
                                        &asked->signature_bytes};
      return wire;
    case KIND_VERIFIER:
      wire.opcode = FALCON_OP_VERIFY;
      wire.key = known->public_key;
      wire.signature = known->first_signature;
      wire.message.bytes -= bytes_cut_from_message(asked);
      return wire;
    default:
      return keygen_job(known->scheme, known->degree, (span)SPAN_OF_TEXT(KNOWN_SEED),
                        asked->outputs[0], asked->outputs[1]);
  }
}

static bool equals(span known, const void* data) {
  return memcmp(data, known.data, known.bytes) == 0;
}

static bool is_right(const question* asked, falcon_fpga_status status) {
  const known_answers* const known = known_sets[asked->set];
  if (asked->core->kind == KIND_VERIFIER) {
    return status == (bytes_cut_from_message(asked) ? FALCON_FPGA_INVALID_SIGNATURE : 0);
  }
  if (status) return false;
  if (asked->core->kind == KIND_SIGNER) {
    return digest_of(asked->outputs[0], asked->signature_bytes) == known->digests[asked->number];
  }
  return equals(known->private_key, asked->outputs[0]) &&
         equals(known->public_key, asked->outputs[1]);
}

/* A bus error, a reset or a cancelled call says nothing about the core. Nor does one parity error,
 * which fails every job in it. */
static bool is_an_answer(const question* asked, falcon_fpga_status status) {
  if (status == FALCON_FPGA_ERROR_INTEGRITY) return !asked->has_second_chance;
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

static void note_outcome(accelerator* self, exam* exam, core* core, unsigned set,
                         falcon_fpga_status status) {
  /* GUARD: ask_again */
  if (status) core->rotations[set].uses = OVERDUE;
  if (!exam || !status) return;
  exam->has_failed[core - self->cores] = true;
  /* A core that is retired is dealt with, so any other failure matters more. */
  if (exam->call.outcome.status == FALCON_FPGA_ERROR_INTEGRITY && !core->is_retired) {
    exam->call.outcome.status = FALCON_FPGA_OK;
  }
  keep_first_failure(&exam->call.outcome, status);
}

static void end_question(accelerator* self, job* job, falcon_fpga_status status) {
  question* const asked = (question*)job;
  if (is_an_answer(asked, status) && !self->fault.status) {
    /* GUARD: known_answer */
    status = is_right(asked, status) ? FALCON_FPGA_OK
                                     : retire_core(self, asked->core, known_sets[asked->set]);
  }
  note_outcome(self, asked->exam, asked->core, asked->set, status);
  if (asked->exam && --asked->exam->unanswered == 0) conclude_exam(self, asked->exam);
  retire_job(self, job);
  free(asked);
}

/* Jobs that follow each other go to a signer's contexts in turn, and so to its lanes. */
static void ask(accelerator* self, call* call, exam* exam, core* core, unsigned set,
                unsigned count) {
  static const job_steps asking = {.ended = end_question};
  rotation* const rotation = &core->rotations[set];
  const bool has_second_chance = !exam && rotation->uses < OVERDUE;
  rotation->uses = 0;
  for (unsigned i = 0; i < count; i++) {
    question* const each = malloc(sizeof *each);
    if (!each) return note_outcome(self, exam, core, set, fail_for_lack_of_memory());
    /* A signer skips one on each lap, so that each of its lanes meets each answer. */
    const unsigned turn = rotation->answers++;
    const unsigned skipped = core->kind == KIND_SIGNER ? turn / KNOWN_SIGNATURES : 0;
    each->number = (turn + skipped) % KNOWN_SIGNATURES;
    each->core = core;
    each->exam = exam;
    each->set = set;
    each->has_second_chance = has_second_chance;
    each->job = (job){.wire = wire_of(each),
                      .steps = &asking,
                      .key = core->kind == KIND_SIGNER ? &self->known_keys[set] : NULL,
                      .is_pinned = true,
                      .is_uncounted = true};
    each->job.wire.core = core->index;
    if (exam) exam->unanswered++;
    adopt_job(call, &each->job);
    queue_job(self, &each->job);
  }
}

void ask_if_due(accelerator* self, core* core, const job* job) {
  const unsigned set = __builtin_ctz(job->sets);
  const unsigned lanes = core->kind == KIND_SIGNER ? self->lanes : 1;
  rhythm due = core->kind == KIND_VERIFIER ? in_pairs : steadily;
  if (core->kind == KIND_SIGNER && !slot_of(&self->placement, core, &self->known_keys[set])) {
    due = self->placement.slot_count > 1 ? with_a_load : with_two_loads;
  }
  /* GUARD: known_answers_in_rotation */
  if (core->rotations[set].uses >= lanes * due.uses) {
    ask(self, job->call, NULL, core, set, lanes * due.answers);
  }
}

static void begin_exam(accelerator* self, call* begun) {
  exam* const asked = (exam*)begun;
  const unsigned counts[KIND_COUNT] = {
      [KIND_SIGNER] = self->placement.contexts, [KIND_KEYGEN] = 1, [KIND_VERIFIER] = 2};
  for (core* each = self->cores; each < self->cores + self->core_count; each++) {
    for (unsigned set = 0; set < PARAMETER_SETS; set++) {
      if (asked->kinds >> each->kind & asked->sets >> set & 1) {
        ask(self, begun, asked, each, set, counts[each->kind]);
      }
    }
  }
}

static falcon_fpga_status run_exam(accelerator* self, exam asked) {
  asked.call = (call){.begin = begin_exam, .is_patient = true};
  return run_to_end(self, &asked.call, NULL);
}

falcon_fpga_status test_before_first_use(accelerator* self, core_kind kind, unsigned sets) {
  sets &= self->sets & ~self->tested_sets[kind];
  if (!sets || !self->counts[kind] || !self->port.transport.register_address) return FALCON_FPGA_OK;
  const falcon_fpga_status status = run_exam(self, (exam){.kinds = 1U << kind, .sets = sets});
  /* GUARD: unfinished_test_fails */
  return sets & ~self->tested_sets[kind] ? status : FALCON_FPGA_OK;
}

falcon_fpga_status test_all_cores(accelerator* self, bool reinstates) {
  return run_exam(
      self, (exam){.kinds = (1U << KIND_COUNT) - 1, .sets = self->sets, .reinstates = reinstates});
}
