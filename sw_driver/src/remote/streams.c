/* Streams on the server. Small updates are gathered, so that each request is full, and one is
 * filled while the server works on the one before. A stream outlasts a restart of the server only
 * while all of its message is still here. */
#include <stdlib.h>

#include "remote/remote.h"

typedef struct {
  remote* remote;
  line* line;
  signing_key* key;
  visit visit;
  uint64_t number;
  call *opening, *filling, *sent;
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
  stream->sent = send_call(stream->line, stream->visit.session, next);
  stream->filling = NULL;
  return before ? finish_call(stream->line, before, out, bytes) : FALCON_FPGA_OK;
}

static call* filling_of(remote_stream* stream) {
  const frame_header request = {.code = ASK_UPDATE_STREAM, .value = stream->number};
  return stream->filling ? stream->filling : (stream->filling = new_call(request, MAX_BODY_BYTES));
}

/* Sends a copy, so that `model` can be sent again. */
static falcon_fpga_status ask_as(remote_stream* stream, const call* model, span out,
                                 size_t* bytes) {
  call* const call = start_call(stream->line, stream->visit.session, model->request, model->body);
  return finish_call(stream->line, call, out, bytes);
}

static falcon_fpga_status open_on_server(remote_stream* stream) {
  falcon_fpga_status status;
  do {
    TRY(join_session(stream->line, &stream->visit));
    status = stream->key ? load_in_session(stream->remote, stream->visit.session, stream->key)
                         : FALCON_FPGA_OK;
    if (!status) status = ask_as(stream, stream->opening, (span){0}, NULL);
  } while (begins_again(stream->line, &stream->visit, status));
  return status;
}

falcon_fpga_status remote_stream_open(void* backend, signing_key* key, falcon_fpga_format format,
                                      span public_key, span signature, void** opened) {
  remote* const remote = backend;
  remote_stream* const stream = *opened = malloc(sizeof *stream);
  if (!stream) return fail_for_lack_of_memory();
  *stream = (remote_stream){remote, &remote->line, key, .number = ++remote->last_number};
  const entry entry = {key ? key->state : NULL,
                       format,
                       {[PART_PUBLIC_KEY] = cut_to_fit(public_key.data, public_key.bytes),
                        [PART_SIGNATURE] = cut_to_fit(signature.data, signature.bytes)}};
  stream->opening = new_opening(entry, stream->number, 0);
  const falcon_fpga_status status =
      stream->opening ? open_on_server(stream) : fail_for_lack_of_memory();
  stream->visit.missed_since_ms = 0;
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
  const span out = {signature, signature ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0};
  falcon_fpga_status status;
  if (stream->sent) {
    TRY(move_on(stream, stream->filling, (span){0}, NULL));
    status = move_on(stream, NULL, out, signature_bytes);
  } else {
    while (status = ask_as(stream, stream->filling, out, signature_bytes),
           begins_again(stream->line, &stream->visit, status)) {
      TRY(open_on_server(stream));
    }
  }
  stream->has_ended = status <= FALCON_FPGA_INVALID_SIGNATURE;
  return status;
}

void remote_stream_free(void* opened) {
  remote_stream* const stream = opened;
  drop_call(stream->line, stream->opening);
  drop_call(stream->line, stream->filling);
  drop_call(stream->line, stream->sent);
  if (stream->visit.session && !stream->has_ended)
    tell(stream->line, stream->visit.session, ASK_FREE_STREAM, stream->number);
  free(stream);
}
