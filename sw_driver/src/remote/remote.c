/* Opening and closing the backend, and the calls that concern the whole device. */
#include "remote/remote.h"

#include <stdlib.h>

enum { DEFAULT_PATIENCE_MS = 10000, LEAST_PATIENCE_MS = 4 * HEARTBEAT_MS };

static falcon_fpga_status ask(remote* remote, frame_header request, const void* body, span out,
                              size_t* bytes) {
  line* const line = &remote->line;
  visit visit = {0};
  falcon_fpga_status status;
  do {
    TRY(join_session(remote, &visit, NULL));
    status = finish_call(line, start_call(line, visit.session, request, body), out, bytes);
  } while (begins_again(line, &visit, status));
  return status;
}

static falcon_fpga_status describe(void* backend, falcon_fpga_info* info) {
  *info = (falcon_fpga_info){.size = info->size, .backend = "server"};
  const span out = {(uint8_t*)info + INFO_OFFSET, sizeof *info - INFO_OFFSET};
  return ask(backend, (frame_header){.code = ASK_INFO}, NULL, out, NULL);
}

static falcon_fpga_status report(void* backend, char* json, size_t* bytes) {
  return ask(backend, (frame_header){.code = ASK_REPORT}, NULL, (span){json, *bytes}, bytes);
}

static falcon_fpga_status clock_cycles(void* backend, uint64_t* now) {
  return ask(backend, (frame_header){.code = ASK_CLOCK}, NULL, (span){now, sizeof *now}, NULL);
}

static falcon_fpga_status self_test(void* backend, bool reinstates) {
  const frame_header request = {.code = ASK_SELF_TEST, .option = reinstates};
  return ask(backend, request, NULL, (span){0}, NULL);
}

static falcon_fpga_status zeroize(void* backend) {
  return ask(backend, (frame_header){.code = ASK_ZEROIZE}, NULL, (span){0}, NULL);
}

static falcon_fpga_status loopback(void* backend, span in, void* out) {
  const frame_header request = {.bytes = in.bytes, .code = ASK_LOOPBACK};
  return ask(backend, request, in.data, (span){out, in.bytes}, NULL);
}

static falcon_fpga_status run_job(void* backend, span job, void* result, size_t* result_bytes) {
  if (job.bytes > MAX_BODY_BYTES) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "through the server, a job has at most %d bytes",
                MAX_BODY_BYTES);
  }
  const uint32_t room = *result_bytes < MAX_BODY_BYTES ? *result_bytes : MAX_BODY_BYTES;
  const frame_header request = {.bytes = job.bytes, .code = ASK_RUN_JOB, .option = room};
  return ask(backend, request, job.data, (span){result, room}, result_bytes);
}

static falcon_fpga_status generate_keypair(void* backend, falcon_fpga_scheme scheme,
                                           unsigned degree, span seed, void* private_key,
                                           void* public_key) {
  const size_t secret = FALCON_FPGA_PRIVATE_KEY_BYTES(degree);
  const size_t both = secret + FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
  uint8_t* const pair = falcon_fpga_secret_alloc(both);
  if (!pair) return FALCON_FPGA_ERROR_SYSTEM;
  const frame_header request = {seed.bytes, .code = ASK_GENERATE, .option = degree,
                                .value = scheme};
  const falcon_fpga_status status = ask(backend, request, seed.data, (span){pair, both}, NULL);
  copy_secret(private_key, pair, secret);
  memcpy(public_key, pair + secret, both - secret);
  falcon_fpga_secret_free(pair);
  return status;
}

static falcon_fpga_status create_key(void* backend, const char* name, falcon_fpga_scheme scheme,
                                     unsigned degree) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const frame_header request = {strlen(name), .code = ASK_CREATE_KEY,
                                .option = scheme << 16 | degree,
                                .value = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec};
  return ask(backend, request, name, (span){0}, NULL);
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
  const falcon_fpga_status status = finish_call(line, goodbye, (span){0}, NULL);
  (void)end_session(line, session, status ? status : fail_as_closed("accelerator"));
  /* Another thread may have closed it, or the server have left. */
  return status == FALCON_FPGA_ERROR_CLOSED || line->left_in == session ? FALCON_FPGA_OK : status;
}

static void destroy(void* backend) {
  lose_traffic(&((remote*)backend)->line);
  start_line(&((remote*)backend)->line);
  free(backend);
}

/* A child's first call begins a session of its own, in which its keys are loaded again. */
static bool start_afresh(void* backend) {
  remote* const remote = backend;
  remote->key_lock = remote->posting = remote->driving = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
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
    .generate_keypair = generate_keypair,
    .create_key = create_key,
    .key_state_bytes = sizeof(key_state),
    .load_key = remote_load_key,
    .wipe_key = remote_wipe_key,
    .run = remote_run,
    .post = remote_post,
    .drive = remote_drive,
    .stream_open = remote_stream_open,
    .stream_piece = remote_stream_piece,
    .stream_free = remote_stream_free,
};

falcon_fpga_status open_server(const char* const* settings, const falcon_fpga_options* options,
                               connection* out) {
  remote* const remote = calloc(1, sizeof *remote);
  if (!remote) return fail_for_lack_of_memory();
  const uint32_t patience = options->timeout_ms ? options->timeout_ms : DEFAULT_PATIENCE_MS;
  remote->line.patience_ms = patience < LEAST_PATIENCE_MS ? LEAST_PATIENCE_MS : patience;
  /* Until a server has been found, the path may be a mistake, which should be heard of soon. */
  remote->line.absence_ms = options->timeout_ms ? remote->line.patience_ms : LEAST_PATIENCE_MS;
  remote->line.waives_check = options->flags & FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN;
  remote->line.socket = remote->line.doorbell = -1;
  start_afresh(remote);
  *out = (connection){&remote_service, remote};
  falcon_fpga_status status = resolve_address(&remote->line, settings[0], settings[1]);
  if (!status) status = describe(remote, &(falcon_fpga_info){0});
  remote->line.absence_ms = remote->line.patience_ms;
  if (status) destroy(remote);
  return status;
}
