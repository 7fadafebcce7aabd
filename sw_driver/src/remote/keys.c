/* Keys on the server. A signer keeps the encoded key, or its name, for each new session. */
#include "batch.h"
#include "remote/remote.h"

static call* start_opening(line* line, uint64_t session, const signing_key* key) {
  uint8_t body[sizeof key->name + MAX_PUBLIC_KEY_BYTES];
  const size_t length = strlen(key->name);
  memcpy(mempcpy(body, key->name, length), key->public_key, key->public_key_bytes);
  const frame_header request = {.bytes = length + key->public_key_bytes,
                                .code = ASK_OPEN_KEY,
                                .option = length,
                                .value = ((key_state*)key->state)->number};
  return start_call(line, session, request, body);
}

falcon_fpga_status start_loading(remote* remote, uint64_t session, signing_key* key, call** call) {
  key_state* const state = key->state;
  const frame_header request = {
      .bytes = key->private_key_bytes, .code = ASK_LOAD_KEY, .value = state->number};
  enter(&remote->key_lock);
  const bool wiped = state->wiped || remote->line.closed;
  *call = wiped        ? NULL
          : *key->name ? start_opening(&remote->line, session, key)
                       : start_call(&remote->line, session, request, key->private_key);
  if (*call && session > state->sent_in) state->sent_in = session;
  leave(&remote->key_lock);
  return *call ? FALCON_FPGA_OK : wiped ? fail_as_closed("signer") : fail_for_lack_of_memory();
}

static falcon_fpga_status load_in_session(remote* remote, uint64_t session, signing_key* key) {
  key_state* const state = key->state;
  call* call;
  if (state->loaded_in == session) return FALCON_FPGA_OK;
  TRY(start_loading(remote, session, key, &call));
  falcon_fpga_status status = await_call(&remote->line, call);
  if (!status && (!call->reply.bytes || call->reply.bytes > MAX_PUBLIC_KEY_BYTES)) {
    status = end_session(&remote->line, session, fail_as_garbled(&remote->line));
  } else if (!status && !state->was_loaded) {
    memcpy(key->public_key, call->body, key->public_key_bytes = call->reply.bytes);
    key->is_padded = call->reply.option == FALCON_FPGA_FORMAT_PADDED;
    set_last_cycles(call->reply.value);
    state->was_loaded = true;
  }
  if (!status) state->loaded_in = session;
  drop_call(&remote->line, call);
  return status;
}

falcon_fpga_status join_session(remote* remote, visit* visit, signing_key* key) {
  for (line* const line = &remote->line;;) {
    TRY(try_to_join(line, visit));
    if (visit->session) {
      const falcon_fpga_status status =
          key ? load_in_session(remote, visit->session, key) : FALCON_FPGA_OK;
      if (!begins_again(line, visit, status)) return status;
    }
    wait_for(line, NULL, line->news);
    if (caller_gave_up()) return fail_as_cancelled();
  }
}

falcon_fpga_status remote_load_key(void* backend, signing_key* key) {
  remote* const remote = backend;
  const uint64_t number = ((key_state*)key->state)->number = ++remote->last_number;
  visit visit = {0};
  const falcon_fpga_status status = join_session(remote, &visit, key);
  /* GUARD: close_abandoned_key */
  if (status == FALCON_FPGA_ERROR_CANCELLED && visit.session) {
    tell(&remote->line, visit.session, ASK_CLOSE_KEY, number);
  }
  return status;
}

call* new_announcement(const falcon_fpga_batch* batch, uint32_t number) {
  if (!batch->sign_requests || batch->count < 2) return NULL;
  announcement uses[MAX_ENTRIES];
  size_t keys = 0, bytes = 0;
  for (size_t i = 0; i < batch->count; i++) {
    const falcon_fpga_sign_request* const request = &batch->sign_requests[i];
    if (request->status != REQUEST_PENDING) continue;
    bytes += request->message_bytes;
    if (!*key_of(request->signer)->name) continue;
    const uint64_t key = ((key_state*)key_of(request->signer)->state)->number;
    size_t found = 0;
    while (found < keys && uses[found].key != key) found++;
    if (found == keys && keys < MAX_ENTRIES) uses[keys++] = (announcement){key, 0};
    if (found < keys) uses[found].count++;
  }
  if (!keys || (keys == 1 && batch->count <= MAX_ENTRIES && bytes <= MAX_MESSAGE_BYTES))
    return NULL;
  const frame_header request = {
      .bytes = keys * sizeof *uses, .code = ASK_ANNOUNCE, .value = number};
  call* const call = new_call(request, request.bytes);
  if (call) memcpy(call->body, uses, request.bytes);
  return call;
}

falcon_fpga_status remote_wipe_key(void* backend, signing_key* key) {
  remote* const remote = backend;
  line* const line = &remote->line;
  key_state* const state = key->state;
  if (hang_up_if_interrupted(line)) return FALCON_FPGA_OK;
  enter(&remote->key_lock);
  const uint64_t session = state->sent_in;
  state->sent_in = state->loaded_in = 0;
  state->wiped = true;
  leave(&remote->key_lock);
  /* The end of a session wipes its keys anyway. */
  if (!session || session != live_session(line)) return FALCON_FPGA_OK;
  const frame_header request = {.code = ASK_CLOSE_KEY, .value = state->number};
  call* const call = start_call(line, session, request, NULL);
  const falcon_fpga_status status = call ? finish_call(line, call, (span){0}, NULL)
                                         : end_session(line, session, fail_for_lack_of_memory());
  return line->closed || line->left_in == session ? FALCON_FPGA_OK : status;
}
