/* Streams on the server. One piece is gathered while the server works on the one before.
 *
 * A stream outlasts a restart only while all of its message is still here. The server's hash state
 * is never handed out: a client that could resume one twice would get two signatures of one point.
 */
#include <stdlib.h>

#include "remote/remote.h"

typedef struct {
  remote* remote;
  line* line;
  signing_key* key;
  visit visit;
  uint64_t number;
  call *opening, *sent;
  bool has_ended; /* on the server */
} remote_stream;

call* new_opening(entry entry, uint64_t number, uint32_t batch) {
  entry.parts[PART_MESSAGE] = (span){0};
  const frame_header request = {.code = ASK_OPEN_STREAM, .option = batch, .value = number};
  call* const call = new_call(request, bytes_of_entry(&entry));
  if (call) append_entry(call, &entry);
  return call;
}

static falcon_fpga_status ask(remote_stream* stream, frame_header request, const void* body,
                              span out, size_t* bytes) {
  return finish_call(stream->line, start_call(stream->line, stream->visit.session, request, body),
                     out, bytes);
}

static falcon_fpga_status open_on_server(remote_stream* stream) {
  falcon_fpga_status status;
  do {
    TRY(join_session(stream->remote, &stream->visit, stream->key));
    status = ask(stream, stream->opening->request, stream->opening->body, (span){0}, NULL);
  } while (begins_again(stream->line, &stream->visit, status));
  return status;
}

falcon_fpga_status remote_stream_open(void* backend, const stream_purpose* purpose, void** opened,
                                      size_t* piece_bytes) {
  remote* const remote = backend;
  remote_stream* const stream = *opened = malloc(sizeof *stream);
  if (!stream) return fail_for_lack_of_memory();
  *stream = (remote_stream){remote, &remote->line, purpose->key, .number = ++remote->last_number};
  *piece_bytes = MAX_BODY_BYTES;
  const span key = purpose->public_key, signature = purpose->signature;
  const entry entry = {purpose->key ? purpose->key->state : NULL,
                       purpose->format,
                       {[PART_PUBLIC_KEY] = cut_to_fit(key.data, key.bytes),
                        [PART_SIGNATURE] = cut_to_fit(signature.data, signature.bytes)}};
  stream->opening = new_opening(entry, stream->number, 0);
  TRY(stream->opening ? open_on_server(stream) : fail_for_lack_of_memory());
  stream->visit.missed_since_ms = 0;
  return FALCON_FPGA_OK;
}

/* Sends `next`, and finishes the call before it. */
static falcon_fpga_status move_on(remote_stream* stream, call* next, span out, size_t* bytes) {
  call* const before = stream->sent;
  stream->sent = next;
  const falcon_fpga_status status =
      before ? finish_call(stream->line, before, out, bytes) : FALCON_FPGA_OK;
  if (status != FALCON_FPGA_ERROR_BACKEND || stream->visit.session > stream->line->left_in)
    return status;
  return fail(status,
              "the server went away with the hash of this stream, which had passed 128 KiB; start "
              "the stream again");
}

falcon_fpga_status remote_stream_piece(void* opened, span piece, bool ends, uint8_t* signature,
                                       size_t* signature_bytes) {
  remote_stream* const stream = opened;
  const frame_header request = {piece.bytes, .code = ends ? ASK_END_STREAM : ASK_UPDATE_STREAM,
                                .value = stream->number};
  const span out = {signature, signature ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0};
  falcon_fpga_status status;
  if (ends && !stream->sent) {
    while (status = ask(stream, request, piece.data, out, signature_bytes),
           begins_again(stream->line, &stream->visit, status)) {
      TRY(open_on_server(stream));
    }
  } else {
    /* Before its first piece, a stream can still move to the next server. */
    if (!stream->sent && stream->visit.session != live_session(stream->line))
      TRY(open_on_server(stream));
    call* const call = start_call(stream->line, stream->visit.session, request, piece.data);
    if (!call) return fail_for_lack_of_memory();
    TRY(move_on(stream, call, (span){0}, NULL));
    if (!ends) return FALCON_FPGA_OK;
    status = move_on(stream, NULL, out, signature_bytes);
  }
  stream->has_ended = status <= FALCON_FPGA_INVALID_SIGNATURE;
  return status;
}

void remote_stream_free(void* opened) {
  remote_stream* const stream = opened;
  drop_call(stream->line, stream->opening);
  drop_call(stream->line, stream->sent);
  if (stream->visit.session && !stream->has_ended)
    tell(stream->line, stream->visit.session, ASK_FREE_STREAM, stream->number);
  free(stream);
}
