/* Opening and closing the backend, and the calls that concern the whole device. */
#include "remote/remote.h"

#include <stdlib.h>
#include <string.h>

/* One request in the current session. On success, the caller releases the reply. */
static falcon_fpga_status ask(remote* remote, call* call, const void* body) {
  uint64_t session;
  TRY(join_session(&remote->line, &session));
  return exchange(&remote->line, session, call, body);
}

/* `*bytes` is the room in `out`, and then the reply's size. */
static falcon_fpga_status ask_for_bytes(remote* remote, call* call, const void* body, void* out,
                                        size_t* bytes, const char* what) {
  TRY(ask(remote, call, body));
  const falcon_fpga_status status = check_output(out, bytes, call->reply.bytes, what);
  if (!status) *bytes = call->reply.bytes;
  if (!status && *bytes) memcpy(out, call->body, *bytes);
  release_reply(call);
  return status;
}

static falcon_fpga_status ask_for_value(remote* remote, request_code code, uint64_t* value) {
  call call = {.request.code = code};
  TRY(ask(remote, &call, NULL));
  release_reply(&call);
  *value = call.reply.value;
  return FALCON_FPGA_OK;
}

static falcon_fpga_status describe(void* backend, falcon_fpga_info* info) {
  call call = {.request.code = ASK_INFO};
  TRY(ask(backend, &call, NULL));
  /* The server's library may be an earlier or a later one. */
  const size_t known = sizeof *info - INFO_OFFSET;
  *info = (falcon_fpga_info){.size = info->size, .backend = "server"};
  memcpy((uint8_t*)info + INFO_OFFSET, call.body,
         call.reply.bytes < known ? call.reply.bytes : known);
  release_reply(&call);
  return FALCON_FPGA_OK;
}

static falcon_fpga_status report(void* backend, char* json, size_t* json_bytes) {
  call call = {.request.code = ASK_REPORT};
  return ask_for_bytes(backend, &call, NULL, json, json_bytes, "the report");
}

static falcon_fpga_status clock_cycles(void* backend, uint64_t* cycles) {
  return ask_for_value(backend, ASK_CLOCK, cycles);
}

static falcon_fpga_status self_test(void* backend, bool reinstates) {
  (void)reinstates;
  uint64_t cycles;
  return ask_for_value(backend, ASK_SELF_TEST, &cycles);
}

static falcon_fpga_status zeroize(void* backend) {
  uint64_t cycles;
  TRY(ask_for_value(backend, ASK_ZEROIZE, &cycles));
  set_last_cycles(cycles);
  return FALCON_FPGA_OK;
}

static falcon_fpga_status loopback(void* backend, span in, void* out) {
  uint64_t cycles = 0;
  do {
    const size_t part = in.bytes < MAX_BODY_BYTES ? in.bytes : MAX_BODY_BYTES;
    size_t room = part;
    call call = {.request = {.bytes = part, .code = ASK_LOOPBACK}};
    TRY(ask_for_bytes(backend, &call, in.data, out, &room, "the echo"));
    cycles += call.reply.value;
    if (!part) break;
    in = (span){(const uint8_t*)in.data + part, in.bytes - part};
    out = (uint8_t*)out + part;
  } while (in.bytes);
  set_last_cycles(cycles);
  return FALCON_FPGA_OK;
}

static falcon_fpga_status run_job(void* backend, span job, void* result, size_t* result_bytes) {
  if (job.bytes > MAX_BODY_BYTES) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "through the server, a job has at most %d bytes",
                MAX_BODY_BYTES);
  }
  const uint32_t capacity = *result_bytes < MAX_BODY_BYTES ? *result_bytes : MAX_BODY_BYTES;
  call call = {.request = {.bytes = job.bytes, .code = ASK_RUN_JOB, .option = capacity}};
  const falcon_fpga_status status =
      ask_for_bytes(backend, &call, job.data, result, result_bytes, "the result");
  set_last_cycles(call.reply.value);
  return status;
}

/* Hanging up would do, but the reply to a goodbye says that the keys have been wiped. */
static falcon_fpga_status shut_down(void* backend) {
  line* const line = &((remote*)backend)->line;
  pthread_mutex_lock(&line->connecting);
  line->closed = true;
  const uint64_t session = live_session(line);
  falcon_fpga_status status = FALCON_FPGA_OK;
  if (session) {
    call call = {.request.code = ASK_GOODBYE};
    status = exchange(line, session, &call, NULL);
    release_reply(&call);
    (void)end_session(line, session, status ? status : fail_as_closed("accelerator"));
  }
  pthread_mutex_unlock(&line->connecting);
  return status;
}

static void destroy(void* backend) {
  destroy_line(&((remote*)backend)->line);
  free(backend);
}

static void start_afresh(remote* remote) {
  remote->key_traffic = remote->posting = remote->driving =
      (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  remote->posted = remote->driven = NULL;
  remote->posted_end = &remote->posted;
}

/* The child's first call begins a session of its own, in which its keys are loaded again. */
static bool after_fork(void* backend) {
  remote* const remote = backend;
  start_afresh(remote);
  reset_line_in_child(&remote->line);
  return true;
}

static const service remote_service = {
    .describe = describe,
    .report = report,
    .shut_down = shut_down,
    .destroy = destroy,
    .after_fork = after_fork,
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
  TRY(resolve_address(settings[0], settings[1], options->timeout_ms, &address));
  remote* const remote = calloc(1, sizeof *remote);
  if (!remote) return fail_for_lack_of_memory();
  start_afresh(remote);
  remote->line.address = address;
  init_line(&remote->line);
  uint64_t session;
  const falcon_fpga_status status = join_session(&remote->line, &session);
  if (status) {
    destroy(remote);
    return status;
  }
  *out = (connection){&remote_service, remote};
  return FALCON_FPGA_OK;
}
