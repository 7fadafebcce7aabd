/* Streams on the server. Small updates are gathered, so that each request is full, and one is
 * filled while the server works on the one before. */
#include <stdlib.h>

#include "remote/remote.h"

typedef struct {
  line* line;
  uint64_t session, number;
  call *filling, *sent;
  bool has_ended; /* on the server */
} remote_stream;

call* new_opening(entry entry, uint64_t number, bool is_long_message) {
  entry.parts[PART_MESSAGE] = (span){0};
  const frame_header request = {
      .code = ASK_OPEN_STREAM, .option = is_long_message, .value = number};
  call* const call = new_call(request, bytes_of_entry(&entry));
  if (call) append_entry(call, &entry);
  return call;
}

static falcon_fpga_status finish_sent(remote_stream* stream, answer* answer) {
  call* const sent = stream->sent;
  stream->sent = NULL;
  return sent ? finish_call(stream->line, sent, answer) : FALCON_FPGA_OK;
}

static falcon_fpga_status send_filling(remote_stream* stream) {
  call* const call = stream->filling;
  stream->filling = NULL;
  if (!call) return fail_for_lack_of_memory();
  send_call(stream->line, stream->session, call);
  const falcon_fpga_status status = finish_sent(stream, &(answer){0});
  stream->sent = call;
  return status;
}

static call* filling_of(remote_stream* stream) {
  const frame_header request = {.code = ASK_UPDATE_STREAM, .value = stream->number};
  return stream->filling ? stream->filling : (stream->filling = new_call(request, MAX_BODY_BYTES));
}

falcon_fpga_status remote_stream_open(void* backend, signing_key* key, falcon_fpga_format format,
                                      span public_key, span signature, void** opened) {
  remote* const remote = backend;
  uint64_t session;
  TRY(join_session(&remote->line, &session));
  if (key) TRY(load_in_session(remote, session, key));
  remote_stream* const stream = *opened = malloc(sizeof *stream);
  if (!stream) return fail_for_lack_of_memory();
  *stream = (remote_stream){&remote->line, session, .number = ++remote->last_number};
  const entry entry = {key ? key->state : NULL,
                       format,
                       {[PART_PUBLIC_KEY] = cut_to_fit(public_key.data, public_key.bytes),
                        [PART_SIGNATURE] = cut_to_fit(signature.data, signature.bytes)}};
  stream->filling = new_opening(entry, stream->number, false);
  falcon_fpga_status status = send_filling(stream);
  if (!status) status = finish_sent(stream, &(answer){0});
  if (status) remote_stream_free(stream);
  return status;
}

falcon_fpga_status remote_stream_update(void* opened, span data) {
  remote_stream* const stream = opened;
  for (size_t done = 0; done < data.bytes;) {
    call* const call = filling_of(stream);
    if (!call) return fail_for_lack_of_memory();
    const size_t room = MAX_BODY_BYTES - call->request.bytes, left = data.bytes - done;
    const size_t taken = left < room ? left : room;
    memcpy(call->body + call->request.bytes, (const uint8_t*)data.data + done, taken);
    call->request.bytes += taken;
    done += taken;
    if (taken == room) TRY(send_filling(stream));
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status remote_stream_final(void* opened, uint8_t* signature, size_t* signature_bytes) {
  remote_stream* const stream = opened;
  if (filling_of(stream)) stream->filling->request.code = ASK_END_STREAM;
  TRY(send_filling(stream));
  answer answer = {signature, signature ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0, "the signature", 0};
  const falcon_fpga_status status = finish_sent(stream, &answer);
  stream->has_ended = status <= FALCON_FPGA_INVALID_SIGNATURE;
  set_last_cycles(answer.value);
  if (!status && signature) *signature_bytes = answer.bytes;
  return status;
}

void remote_stream_free(void* opened) {
  remote_stream* const stream = opened;
  drop_call(stream->line, stream->filling);
  drop_call(stream->line, stream->sent);
  if (!stream->has_ended) tell(stream->line, stream->session, ASK_FREE_STREAM, stream->number);
  free(stream);
}
