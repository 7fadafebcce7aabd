/* Keys on the server. The signer keeps the encoded key, to load it again in each new session. */
#include <stdlib.h>

#include "remote/remote.h"

falcon_fpga_status remote_generate_keypair(void* backend, falcon_fpga_scheme scheme,
                                           unsigned degree, span seed, void* private_key,
                                           void* public_key) {
  line* const line = &((remote*)backend)->line;
  const size_t private_bytes = FALCON_FPGA_PRIVATE_KEY_BYTES(degree);
  const size_t public_bytes = FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
  uint64_t session;
  TRY(join_session(line, &session));
  const frame_header request = {
      .bytes = seed.bytes, .code = ASK_GENERATE, .option = degree, .value = scheme};
  call* const call = start_call(line, session, request, seed.data);
  falcon_fpga_status status = await_call(line, call);
  if (!status && call->reply.bytes != private_bytes + public_bytes) {
    status = end_session(line, session, fail_as_garbled(line));
  } else if (!status) {
    copy_body(&request, private_key, call->body, private_bytes);
    memcpy(public_key, call->body + private_bytes, public_bytes);
    set_last_cycles(call->reply.value);
  }
  drop_call(line, call);
  return status;
}

falcon_fpga_status start_loading(remote* remote, uint64_t session, signing_key* key, call** call) {
  key_state* const state = key->state;
  const frame_header request = {
      .bytes = key->private_key_bytes, .code = ASK_LOAD_KEY, .value = state->number};
  enter(&remote->key_lock);
  const bool wiped = state->wiped || remote->line.closed;
  *call = wiped ? NULL : start_call(&remote->line, session, request, key->private_key);
  if (*call && session > state->sent_in) state->sent_in = session;
  leave(&remote->key_lock);
  return *call ? FALCON_FPGA_OK : wiped ? fail_as_closed("signer") : fail_for_lack_of_memory();
}

falcon_fpga_status load_in_session(remote* remote, uint64_t session, signing_key* key,
                                   void* public_key) {
  key_state* const state = key->state;
  call* call;
  if (state->loaded_in == session) return FALCON_FPGA_OK;
  TRY(start_loading(remote, session, key, &call));
  TRY(finish_call(&remote->line, call, (span){public_key, key->public_key_bytes}, NULL));
  state->loaded_in = session;
  return FALCON_FPGA_OK;
}

falcon_fpga_status remote_load_key(void* backend, signing_key* key) {
  remote* const remote = backend;
  uint64_t session;
  TRY(join_session(&remote->line, &session));
  key_state* const state = key->state = calloc(1, sizeof *state);
  if (!state) return fail_for_lack_of_memory();
  state->number = ++remote->last_number;
  const falcon_fpga_status status = load_in_session(remote, session, key, key->public_key);
  /* GUARD: close_abandoned_key */
  if (status == FALCON_FPGA_ERROR_CANCELLED) {
    tell(&remote->line, session, ASK_CLOSE_KEY, state->number);
  }
  if (status) remote_free_key(remote, key);
  return status;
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
  return line->closed ? FALCON_FPGA_OK : status;
}

void remote_free_key(void* backend, signing_key* key) {
  (void)backend;
  free(key->state);
  key->state = NULL;
}
