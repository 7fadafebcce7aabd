/* Packing a batch's requests into chunks, and unpacking the replies. */
#include "remote/transfer.h"

void settle_entry(falcon_fpga_batch* batch, size_t index, falcon_fpga_status status,
                  span signature) {
  batch->done += status != FALCON_FPGA_ERROR_CANCELLED;
  if (!status && batch->sign_requests) {
    falcon_fpga_sign_request* const request = &batch->sign_requests[index];
    status = check_output(request->signature, &request->signature_bytes, signature.bytes,
                          "the signature");
    if (!status)
      memcpy(request->signature, signature.data, request->signature_bytes = signature.bytes);
  }
  settle_request(batch, index, status);
}

/* ---- Receiving ------------------------------------------------------------------------------ */

static falcon_fpga_status settle_entries(transfer* transfer, const call* call, size_t first) {
  line* const line = &transfer->remote->line;
  const size_t count = call->request.count, cause = (size_t)call->reply.bytes - call->reply.count;
  size_t offset = count * sizeof(entry_outcome);
  for (size_t i = 0; i < count && offset <= cause && cause <= call->reply.bytes; i++) {
    const entry_outcome outcome = ((const entry_outcome*)call->body)[i];
    if (outcome.signature_bytes > cause - offset) break;
    if (outcome.status && i == call->reply.option) {
      (void)fail(outcome.status, "%.*s", call->reply.count, call->body + cause);
    } else if (outcome.status) {
      (void)falcon_fpga_fail(outcome.status, falcon_fpga_status_text(outcome.status));
    }
    settle_entry(transfer->batch, first + i, outcome.status,
                 (span){call->body + offset, outcome.signature_bytes});
    offset += outcome.signature_bytes;
  }
  if (!is_pending(transfer, first + count - 1)) return FALCON_FPGA_OK;
  return end_session(line, call->session, fail_as_garbled(line));
}

/* A key that the server has refused is not offered again for each of its requests. */
static void settle_key(falcon_fpga_batch* batch, size_t first, falcon_fpga_status status,
                       uint64_t session) {
  falcon_fpga_signer* const signer = batch->sign_requests[first].signer;
  if (!status) ((key_state*)key_of(signer)->state)->loaded_in = session;
  for (size_t i = first; status && i < batch->count; i++) {
    const falcon_fpga_sign_request* const each = &batch->sign_requests[i];
    if (each->signer == signer && each->status == REQUEST_PENDING)
      settle_entry(batch, i, status, (span){0});
  }
}

void settle_oldest_chunk(transfer* transfer) {
  falcon_fpga_batch* const batch = transfer->batch;
  const chunk chunk = *chunk_at(transfer, transfer->chunks_settled++);
  call* const call = chunk.call;
  const request_code code = call->request.code;
  falcon_fpga_status status = await_call(&transfer->remote->line, call);
  if (code >= ASK_SIGN) batch->cycles += call->reply.value;
  if (code < ASK_SIGN) {
    settle_key(batch, chunk.first, status, call->session);
  } else if (!status && code == ASK_END_STREAM && is_pending(transfer, chunk.first)) {
    settle_entry(batch, chunk.first, status, (span){call->body, call->reply.bytes});
  } else if (!status && code < ASK_OPEN_STREAM) {
    status = settle_entries(transfer, call, chunk.first);
  }
  for (size_t i = 0; status && (!i || i < call->request.count); i++) {
    if (is_pending(transfer, chunk.first + i))
      settle_entry(batch, chunk.first + i, status, (span){0});
  }
  drop_call(&transfer->remote->line, call);
}

/* ---- Sending -------------------------------------------------------------------------------- */

static inline entry entry_for(const falcon_fpga_batch* batch, size_t index) {
  if (batch->verify_requests) {
    const falcon_fpga_verify_request* const request = &batch->verify_requests[index];
    return (entry){.format = request->format,
                   .parts = {{request->message, request->message_bytes},
                             cut_to_fit(request->public_key, request->public_key_bytes),
                             cut_to_fit(request->signature, request->signature_bytes)}};
  }
  const falcon_fpga_sign_request* const request = &batch->sign_requests[index];
  entry entry = {key_of(request->signer)->state,
                 request->format,
                 {{request->message, request->message_bytes}}};
  if (batch->seeds) {
    const falcon_fpga_seed* const seed = &batch->seeds[index];
    entry.parts[PART_SEED] = cut_to_fit(seed->seed, seed->seed_bytes);
    entry.parts[PART_NONCE] = (span){seed->nonce, seed->nonce ? FALCON_FPGA_NONCE_BYTES : 0};
  }
  return entry;
}

static bool lacks_key(const transfer* transfer, const entry* entry) {
  /* GUARD: reload_in_new_session */
  return entry->key && entry->key->loaded_in != transfer->visit.session;
}

/* Takes `first`, which is request `next`, and as many of those after it as can share its chunk. */
static call* pack_entries(transfer* transfer, const entry* first) {
  falcon_fpga_batch* const batch = transfer->batch;
  const request_code code = !first->key ? ASK_VERIFY : batch->seeds ? ASK_SIGN_SEEDED : ASK_SIGN;
  const size_t room = transfer->next + 1 == batch->count ? bytes_of_entry(first) : MAX_BODY_BYTES;
  call* const call = new_call((frame_header){.code = code, .value = transfer->number}, room);
  for (entry entry = *first; call;) {
    append_entry(call, &entry);
    const size_t next = ++transfer->next;
    if (next == batch->count || call->request.count == MAX_ENTRIES || !is_pending(transfer, next))
      break;
    entry = entry_for(batch, next);
    if (lacks_key(transfer, &entry) || entry.parts[PART_MESSAGE].bytes > MAX_MESSAGE_BYTES ||
        call->request.bytes + bytes_of_entry(&entry) > room) {
      break;
    }
  }
  return call;
}

falcon_fpga_status send_chunk(transfer* transfer, call** sent) {
  falcon_fpga_batch* const batch = transfer->batch;
  line* const line = &transfer->remote->line;
  const entry entry = entry_for(batch, transfer->next);
  const span message = entry.parts[PART_MESSAGE];
  *sent = transfer->has_begun ? NULL : new_announcement(batch, transfer->number);
  transfer->has_begun = true;
  if (*sent) {
    send_call(line, transfer->visit.session, *sent);
    return FALCON_FPGA_OK;
  }
  transfer->must_wait = lacks_key(transfer, &entry);
  if (transfer->must_wait) {
    signing_key* const key = key_of(batch->sign_requests[transfer->next].signer);
    return start_loading(transfer->remote, transfer->visit.session, key, sent);
  }
  if (message.bytes <= MAX_MESSAGE_BYTES) {
    *sent = send_call(line, transfer->visit.session, pack_entries(transfer, &entry));
  } else if (batch->seeds) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT,
                "through the server, a seeded signature's message has at most %d bytes",
                MAX_MESSAGE_BYTES);
  } else if (transfer->streamed != transfer->next + 1) {
    transfer->stream = ++transfer->remote->last_number;
    transfer->streamed = transfer->next + 1;
    transfer->streamed_bytes = 0;
    *sent = send_call(line, transfer->visit.session,
                      new_opening(entry, transfer->stream, transfer->number));
  } else {
    const size_t done = transfer->streamed_bytes;
    const bool ends = message.bytes - done <= MAX_BODY_BYTES;
    const frame_header part = {.bytes = ends ? message.bytes - done : MAX_BODY_BYTES,
                               .code = ends ? ASK_END_STREAM : ASK_UPDATE_STREAM,
                               .value = transfer->stream};
    *sent = start_call(line, transfer->visit.session, part, (const uint8_t*)message.data + done);
    transfer->streamed_bytes += part.bytes;
    transfer->next += ends;
  }
  return *sent ? FALCON_FPGA_OK : fail_for_lack_of_memory();
}
