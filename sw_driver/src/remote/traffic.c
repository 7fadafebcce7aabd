/* Calls on their way through the socket. A body goes straight from and to its call's memory. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "remote/line.h"

falcon_fpga_status fail_as_garbled(const line* line) {
  return fail(FALCON_FPGA_ERROR_BACKEND,
              "the server at %s does not answer as a falcon-fpga-server does",
              line->address.sun_path);
}

static falcon_fpga_status fail_as_gone(line* line) {
  line->left_at_ms = milliseconds_now();
  line->left_in = line->session;
  return fail(FALCON_FPGA_ERROR_BACKEND,
              "the server at %s went away during the call; the next call connects again",
              line->address.sun_path);
}

/* False for lack of memory. */
static bool replace_body(call* call, size_t bytes) {
  const bool secret = is_secret(&call->request);
  (secret ? falcon_fpga_secret_free : free)(call->body);
  call->body = bytes ? (secret ? falcon_fpga_secret_alloc : malloc)(bytes) : NULL;
  return call->body || !bytes;
}

call* new_call(frame_header request, size_t room) {
  call* const made = malloc(sizeof *made);
  if (made) *made = (call){.request = request, .stage = CALL_LOST};
  if (made && replace_body(made, room)) return made;
  free(made);
  return NULL;
}

void abandon(call* call) {
  if (call && call->stage < CALL_ANSWERED) {
    call->is_abandoned = true;
  } else if (call) {
    replace_body(call, 0);
    free(call);
  }
}

/* Its owner may free it as soon as it sees the new stage. */
static void end_call_as(call* call, int stage) {
  const bool is_abandoned = call->is_abandoned;
  call->stage = stage;
  if (is_abandoned) abandon(call);
}

void start_traffic(line* line) {
  line->traffic = (struct traffic){.sent = TAILQ_HEAD_INITIALIZER(line->traffic.sent)};
  for (size_t i = 0; i < CLASS_COUNT; i++) TAILQ_INIT(&line->traffic.queued[i]);
}

void lose_traffic(line* line) {
  struct traffic* const traffic = &line->traffic;
  for (size_t i = 0; i < CLASS_COUNT; i++) TAILQ_CONCAT(&traffic->sent, &traffic->queued[i], links);
  for (call *each = TAILQ_FIRST(&traffic->sent), *next; each; each = next) {
    next = TAILQ_NEXT(each, links);
    end_call_as(each, CALL_LOST);
  }
  start_traffic(line);
}

static call* take_next_request(line* line) {
  struct traffic* const traffic = &line->traffic;
  for (size_t i = 0; i < CLASS_COUNT; i++) {
    call* const first = TAILQ_FIRST(&traffic->queued[i]);
    if (!first) continue;
    const unsigned spent = traffic->credits_spent[i] + credits_of(&first->request);
    if (spent > credits_of_class[i]) continue;
    if (TAILQ_EMPTY(&traffic->sent)) line->last_heard_ms = milliseconds_now();
    TAILQ_REMOVE(&traffic->queued[i], first, links);
    TAILQ_INSERT_TAIL(&traffic->sent, first, links);
    traffic->credits_spent[i] = spent;
    traffic->written_bytes = 0;
    first->request.id = traffic->last_id = traffic->last_id % UINT32_MAX + 1;
    first->stage = CALL_SENT;
    return first;
  }
  return NULL;
}

falcon_fpga_status write_requests(line* line) {
  struct traffic* const traffic = &line->traffic;
  while (traffic->writing || (traffic->writing = take_next_request(line))) {
    call* const call = traffic->writing;
    const size_t header = sizeof call->request, done = traffic->written_bytes;
    const size_t in_header = done < header ? done : header, in_body = done - in_header;
    struct iovec parts[] = {
        {(uint8_t*)&call->request + in_header, header - in_header},
        {in_body ? call->body + in_body : call->body, call->request.bytes - in_body}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
    const ssize_t sent = sendmsg(line->socket, &message, MSG_NOSIGNAL);
    /* A server that has hung up may have said why, which is left for the reading to find. */
    if (sent < 0 && (errno == EAGAIN || errno == EPIPE || errno == ECONNRESET)) break;
    if (sent < 0) return fail_as_gone(line);
    traffic->written_bytes += sent;
    if (traffic->written_bytes < header + call->request.bytes) continue;
    traffic->writing = NULL;
    replace_body(call, 0);
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status begin_reply(line* line, const frame_header* reply) {
  struct traffic* const traffic = &line->traffic;
  traffic->header_bytes = traffic->body_bytes = 0;
  if (!reply->id && !reply->code) return FALCON_FPGA_OK;
  if (!reply->id) {
    char cause[ERROR_TEXT_BYTES] = "";
    const bool has_cause = recv(line->socket, cause, sizeof cause - 1, 0) > 0;
    return has_cause ? falcon_fpga_fail(reply->code, cause) : fail_as_gone(line);
  }
  call* call = TAILQ_FIRST(&traffic->sent);
  while (call && call->request.id != reply->id) call = TAILQ_NEXT(call, links);
  if (!call || call == traffic->writing || reply->bytes > MAX_REPLY_BYTES)
    return fail_as_garbled(line);
  call->reply = *reply;
  traffic->reading = call;
  return replace_body(call, reply->bytes) ? FALCON_FPGA_OK : fail_for_lack_of_memory();
}

static void end_reply_if_whole(struct traffic* traffic) {
  call* const call = traffic->reading;
  if (!call || traffic->body_bytes < call->reply.bytes) return;
  TAILQ_REMOVE(&traffic->sent, call, links);
  traffic->credits_spent[class_of(&call->request)] -= credits_of(&call->request);
  traffic->reading = NULL;
  end_call_as(call, CALL_ANSWERED);
}

/* Each read takes the rest of one body and the next header. */
falcon_fpga_status read_replies(line* line) {
  struct traffic* const traffic = &line->traffic;
  for (const uint64_t now = milliseconds_now();;) {
    const call* const call = traffic->reading;
    const size_t wanted = call ? call->reply.bytes - traffic->body_bytes : 0;
    struct iovec parts[] = {{call ? call->body + traffic->body_bytes : NULL, wanted},
                            {(uint8_t*)&traffic->header + traffic->header_bytes,
                             sizeof traffic->header - traffic->header_bytes}};
    const ssize_t got = readv(line->socket, parts, 2);
    if (got < 0 && errno == EAGAIN) {
      /* GUARD: silent_server */
      const bool gave_up = now > line->last_heard_ms + line->patience_ms;
      if (!gave_up || TAILQ_EMPTY(&traffic->sent)) return FALCON_FPGA_OK;
      return fail(FALCON_FPGA_ERROR_TIMEOUT, "the server at %s has stopped answering",
                  line->address.sun_path);
    }
    if (got <= 0) return fail_as_gone(line);
    line->last_heard_ms = now;
    line->is_slow = false;
    line->news++;
    traffic->body_bytes += got;
    if ((size_t)got > wanted) traffic->header_bytes += got - wanted;
    end_reply_if_whole(traffic);
    if (traffic->header_bytes < sizeof traffic->header) return FALCON_FPGA_OK;
    TRY(begin_reply(line, &traffic->header));
    end_reply_if_whole(traffic);
  }
}
