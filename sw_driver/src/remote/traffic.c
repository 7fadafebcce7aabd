/* Calls on their way through the socket. */
#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>

#include "remote/line.h"

uint64_t milliseconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static falcon_fpga_status fail_because_server(const line* line, falcon_fpga_status status,
                                              const char* what) {
  return fail(status, "the server at %s %s", line->address.socket.sun_path, what);
}

falcon_fpga_status fail_as_garbled(const line* line) {
  return fail_because_server(line, FALCON_FPGA_ERROR_BACKEND,
                             "does not answer as a falcon-fpga-server does");
}

static falcon_fpga_status fail_as_gone(const line* line) {
  return fail_because_server(line, FALCON_FPGA_ERROR_BACKEND,
                             "went away during the call; the next call connects again");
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
  if (!made || !replace_body(made, room)) {
    free(made);
    return NULL;
  }
  return made;
}

void free_call(call* call) {
  replace_body(call, 0);
  free(call);
}

static void end_call_as(call* call, call_stage stage) {
  if (call->is_abandoned) {
    free_call(call);
  } else {
    call->stage = stage;
  }
}

void start_traffic(line* line) {
  line->traffic = (struct traffic){0};
  for (size_t i = 0; i <= UNANSWERED; i++) TAILQ_INIT(&line->traffic.calls[i]);
  explicit_bzero(line->inbox, INBOX_BYTES);
}

void lose_traffic(line* line) {
  for (size_t i = 0; i <= UNANSWERED; i++) {
    for (call *each = TAILQ_FIRST(&line->traffic.calls[i]), *next; each; each = next) {
      next = TAILQ_NEXT(each, links);
      end_call_as(each, CALL_LOST);
    }
  }
  start_traffic(line);
}

static call* take_next_request(line* line) {
  struct traffic* const traffic = &line->traffic;
  for (size_t i = 0; i < CLASS_COUNT; i++) {
    call* const first = TAILQ_FIRST(&traffic->calls[i]);
    if (!first) continue;
    const unsigned spent = traffic->credits_spent[i] + credits_of(&first->request);
    if (spent > credits_of_class[i]) continue;
    if (TAILQ_EMPTY(&traffic->calls[UNANSWERED])) line->last_heard_ms = milliseconds_now();
    TAILQ_REMOVE(&traffic->calls[i], first, links);
    TAILQ_INSERT_TAIL(&traffic->calls[UNANSWERED], first, links);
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
    if (sent < (ssize_t)(parts[0].iov_len + parts[1].iov_len)) {
      traffic->written_bytes += sent;
    } else {
      traffic->writing = NULL;
      replace_body(call, 0);
    }
  }
  return FALCON_FPGA_OK;
}

static void count_body(struct traffic* traffic, size_t bytes) {
  call* const call = traffic->reading;
  traffic->read_bytes += bytes;
  if (traffic->read_bytes < call->reply.bytes) return;
  TAILQ_REMOVE(&traffic->calls[UNANSWERED], call, links);
  traffic->credits_spent[class_of(&call->request)] -= credits_of(&call->request);
  traffic->reading = NULL;
  end_call_as(call, CALL_ANSWERED);
}

/* Takes as much of the reply's body as has come with its header. */
static falcon_fpga_status begin_reply(line* line, const frame_header* reply, span body) {
  struct traffic* const traffic = &line->traffic;
  call* call;
  TAILQ_FOREACH(call, &traffic->calls[UNANSWERED], links) {
    if (call->request.id == reply->id) break;
  }
  if (!call || call == traffic->writing || reply->bytes > MAX_REPLY_BYTES) {
    return fail_as_garbled(line);
  }
  if (!replace_body(call, reply->bytes)) return fail_for_lack_of_memory();
  call->reply = *reply;
  copy_body(&call->request, call->body, body.data, body.bytes);
  traffic->reading = call;
  traffic->read_bytes = 0;
  count_body(traffic, body.bytes);
  return FALCON_FPGA_OK;
}

static falcon_fpga_status empty_inbox(line* line, size_t filled) {
  size_t used = 0;
  for (frame_header reply; filled - used >= sizeof reply;) {
    memcpy(&reply, line->inbox + used, sizeof reply);
    used += sizeof reply;
    const span body = {line->inbox + used,
                       reply.bytes < filled - used ? reply.bytes : filled - used};
    used += body.bytes;
    if (reply.id) {
      TRY(begin_reply(line, &reply, body));
    } else if (reply.code) {
      return fail(reply.code, "%.*s", (int)body.bytes, (const char*)body.data);
    }
  }
  memmove(line->inbox, line->inbox + used, line->traffic.inbox_bytes = filled - used);
  explicit_bzero(line->inbox + filled - used, used);
  return FALCON_FPGA_OK;
}

/* The rest of a long body goes straight to its call, and what follows it to the inbox. */
falcon_fpga_status read_replies(line* line) {
  struct traffic* const traffic = &line->traffic;
  struct iovec parts[] = {{0},
                          {line->inbox + traffic->inbox_bytes, INBOX_BYTES - traffic->inbox_bytes}};
  if (traffic->reading) {
    parts[0] = (struct iovec){traffic->reading->body + traffic->read_bytes,
                              traffic->reading->reply.bytes - traffic->read_bytes};
  }
  const uint64_t now = milliseconds_now();
  const ssize_t got = recvmsg(line->socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, 0);
  if (got < 0 && errno == EAGAIN) {
    /* GUARD: silent_server */
    const bool gave_up = now > line->last_heard_ms + line->address.patience_ms;
    if (!gave_up || TAILQ_EMPTY(&traffic->calls[UNANSWERED])) return FALCON_FPGA_OK;
    return fail_because_server(line, FALCON_FPGA_ERROR_TIMEOUT, "has stopped answering");
  }
  if (got <= 0) return fail_as_gone(line);
  line->last_heard_ms = now;
  line->is_slow = false;
  line->news++;
  const size_t in_body = (size_t)got < parts[0].iov_len ? (size_t)got : parts[0].iov_len;
  if (in_body) count_body(traffic, in_body);
  return empty_inbox(line, traffic->inbox_bytes + got - in_body);
}
