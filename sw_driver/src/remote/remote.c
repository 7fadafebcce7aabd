/* Opening and closing the backend, and the calls that concern the whole device. */
#include "remote/remote.h"

#include <stdlib.h>

static falcon_fpga_status ask(remote* remote, frame_header request, const void* body,
                              answer* answer) {
  uint64_t session;
  TRY(join_session(&remote->line, &session));
  return finish_call(&remote->line, start_call(&remote->line, session, request, body), answer);
}

static falcon_fpga_status describe(void* backend, falcon_fpga_info* info) {
  *info = (falcon_fpga_info){.size = info->size, .backend = "server"};
  answer answer = {.data = (uint8_t*)info + INFO_OFFSET, .bytes = sizeof *info - INFO_OFFSET};
  return ask(backend, (frame_header){.code = ASK_INFO}, NULL, &answer);
}

static falcon_fpga_status report(void* backend, char* json, size_t* json_bytes) {
  answer answer = {json, *json_bytes, "the report", 0};
  TRY(ask(backend, (frame_header){.code = ASK_REPORT}, NULL, &answer));
  *json_bytes = answer.bytes;
  return FALCON_FPGA_OK;
}

static falcon_fpga_status clock_cycles(void* backend, uint64_t* cycles) {
  answer answer = {0};
  TRY(ask(backend, (frame_header){.code = ASK_CLOCK}, NULL, &answer));
  *cycles = answer.value;
  return FALCON_FPGA_OK;
}

static falcon_fpga_status self_test(void* backend, bool reinstates) {
  return ask(backend, (frame_header){.code = ASK_SELF_TEST, .option = reinstates}, NULL,
             &(answer){0});
}

static falcon_fpga_status zeroize(void* backend) {
  answer answer = {0};
  TRY(ask(backend, (frame_header){.code = ASK_ZEROIZE}, NULL, &answer));
  set_last_cycles(answer.value);
  return FALCON_FPGA_OK;
}

static falcon_fpga_status loopback(void* backend, span in, void* out) {
  for (uint64_t cycles = 0;;) {
    const size_t part = in.bytes < MAX_BODY_BYTES ? in.bytes : MAX_BODY_BYTES;
    answer answer = {.data = out, .bytes = part};
    TRY(ask(backend, (frame_header){.bytes = part, .code = ASK_LOOPBACK}, in.data, &answer));
    set_last_cycles(cycles += answer.value);
    if (part == in.bytes) return FALCON_FPGA_OK;
    in = (span){(const uint8_t*)in.data + part, in.bytes - part};
    out = (uint8_t*)out + part;
  }
}

static falcon_fpga_status run_job(void* backend, span job, void* result, size_t* result_bytes) {
  if (job.bytes > MAX_BODY_BYTES) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "through the server, a job has at most %d bytes",
                MAX_BODY_BYTES);
  }
  const uint32_t capacity = *result_bytes < MAX_BODY_BYTES ? *result_bytes : MAX_BODY_BYTES;
  const frame_header request = {.bytes = job.bytes, .code = ASK_RUN_JOB, .option = capacity};
  answer answer = {result, capacity, "the result", 0};
  const falcon_fpga_status status = ask(backend, request, job.data, &answer);
  set_last_cycles(answer.value);
  if (!status) *result_bytes = answer.bytes;
  return status;
}

/* Hanging up would do, but the reply to a goodbye says that the keys have been wiped. */
static falcon_fpga_status shut_down(void* backend) {
  remote* const remote = backend;
  line* const line = &remote->line;
  line->closed = true;
  if (hang_up_if_interrupted(line)) {
    line->session = 0;
    return FALCON_FPGA_OK;
  }
  enter(&remote->key_lock); /* the caller wipes the keys next, so none may be half sent */
  const uint64_t session = live_session(line);
  leave(&remote->key_lock);
  if (!session) return FALCON_FPGA_OK;
  call* const goodbye = start_call(line, session, (frame_header){.code = ASK_GOODBYE}, NULL);
  const falcon_fpga_status status = finish_call(line, goodbye, &(answer){0});
  (void)end_session(line, session, status ? status : fail_as_closed("accelerator"));
  return status == FALCON_FPGA_ERROR_CLOSED ? FALCON_FPGA_OK : status; /* by another thread */
}

static void destroy(void* backend) {
  destroy_line(&((remote*)backend)->line);
  free(backend);
}

/* A child's first call begins a session of its own, in which its keys are loaded again. */
static bool start_afresh(void* backend) {
  remote* const remote = backend;
  remote->key_lock = remote->posting = remote->driving = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  remote->long_messages = 0;
  for (size_t i = 0; i < 2; i++) {
    STAILQ_INIT(&remote->posted[i]);
    STAILQ_INIT(&remote->driven[i]);
  }
  start_line(&remote->line);
  return true;
}

static const service remote_service = {
    .describe = describe,
    .report = report,
    .shut_down = shut_down,
    .destroy = destroy,
    .after_fork = start_afresh,
    .clock_cycles = clock_cycles,
    .loopback = loopback,
    .self_test = self_test,
    .zeroize = zeroize,
    .run_job = run_job,
    .generate_keypair = remote_generate_keypair,
    .load_key = remote_load_key,
    .wipe_key = remote_wipe_key,
    .free_key = remote_free_key,
    .run = remote_run,
    .post = remote_post,
    .drive = remote_drive,
    .stream_open = remote_stream_open,
    .stream_update = remote_stream_update,
    .stream_final = remote_stream_final,
    .stream_free = remote_stream_free,
};

falcon_fpga_status open_server(const char* const* settings, const falcon_fpga_options* options,
                               connection* out) {
  server_address address;
  TRY(resolve_address(settings[0], settings[1], options, &address));
  remote* const remote = calloc(1, sizeof *remote);
  uint8_t* const inbox = remote ? falcon_fpga_secret_alloc(INBOX_BYTES) : NULL;
  if (!inbox) {
    free(remote);
    return fail_for_lack_of_memory();
  }
  remote->line = (line){.address = address, .socket = -1, .doorbell = -1, .inbox = inbox};
  start_afresh(remote);
  *out = (connection){&remote_service, remote};
  const falcon_fpga_status status = describe(remote, &(falcon_fpga_info){0});
  if (status) destroy(remote);
  return status;
}
