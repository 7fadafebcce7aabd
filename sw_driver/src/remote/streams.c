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

call* new_opening(entry entry, uint64_t number, uint32_t batch) {
  entry.parts[PART_MESSAGE] = (span){0};
  const frame_header request = {.code = ASK_OPEN_STREAM, .option = batch, .value = number};
  call* const call = new_call(request, bytes_of_entry(&entry));
  if (call) append_entry(call, &entry);
  return call;
}

/* Sends `next`, if there is one, and finishes the call before it. */
static falcon_fpga_status move_on(remote_stream* stream, call* next, span out, size_t* bytes) {
  call* const before = stream->sent;
  stream->sent = send_call(stream->line, stream->session, next);
  stream->filling = NULL;
  return before ? finish_call(stream->line, before, out, bytes) : FALCON_FPGA_OK;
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
  if (key) TRY(load_in_session(remote, session, key, (uint8_t[MAX_KEY_BYTES]){0}));
  remote_stream* const stream = *opened = malloc(sizeof *stream);
  if (!stream) return fail_for_lack_of_memory();
  *stream = (remote_stream){&remote->line, session, .number = ++remote->last_number};
  const entry entry = {key ? key->state : NULL,
                       format,
                       {[PART_PUBLIC_KEY] = cut_to_fit(public_key.data, public_key.bytes),
                        [PART_SIGNATURE] = cut_to_fit(signature.data, signature.bytes)}};
  call* const call = send_call(stream->line, session, new_opening(entry, stream->number, 0));
  const falcon_fpga_status status = finish_call(stream->line, call, (span){0}, NULL);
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
    if (taken == room) TRY(move_on(stream, call, (span){0}, NULL));
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status remote_stream_final(void* opened, uint8_t* signature, size_t* signature_bytes) {
  remote_stream* const stream = opened;
  if (!filling_of(stream)) return fail_for_lack_of_memory();
  stream->filling->request.code = ASK_END_STREAM;
  TRY(move_on(stream, stream->filling, (span){0}, NULL));
  const span out = {signature, signature ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0};
  const falcon_fpga_status status = move_on(stream, NULL, out, signature_bytes);
  stream->has_ended = status <= FALCON_FPGA_INVALID_SIGNATURE;
  return status;
}

void remote_stream_free(void* opened) {
  remote_stream* const stream = opened;
  drop_call(stream->line, stream->filling);
  drop_call(stream->line, stream->sent);
  if (!stream->has_ended) tell(stream->line, stream->session, ASK_FREE_STREAM, stream->number);
  free(stream);
}
