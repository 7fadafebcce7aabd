/* Requests and replies of many threads on one connection, which is made again when it is lost.
 *
 * Each connection is a session, with a number of its own. The server forgets keys and streams when
 * a session ends, so an operation that outlasts one begins again in the next. The socket never
 * blocks. Of the threads that are waiting, one at a time watches it for all, so the library starts
 * none, and all who wait for a frozen server fail together. */
#ifndef FALCON_DRIVER_REMOTE_LINE_H_
#define FALCON_DRIVER_REMOTE_LINE_H_

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>
#include <sys/types.h>
#include <sys/un.h>

#include "remote/protocol.h"
#include "service.h"

/* It points to none of its caller's memory, so the caller may stop waiting at any time. */
typedef struct call {
  frame_header request, reply;
  uint8_t* body; /* the request's, and then the reply's */
  uint64_t session;
  _Atomic enum { CALL_QUEUED, CALL_SENT, CALL_ANSWERED, CALL_LOST } stage;
  bool is_abandoned;
  TAILQ_ENTRY(call) links;
} call;

typedef struct {
  struct sockaddr_un address;
  uid_t owner; /* who may run the server, beside root */
  bool waives_check;
  unsigned patience_ms; /* for a server that shows no sign of life */
  unsigned absence_ms;  /* the same for one that is not there */

  _Atomic int socket;
  _Atomic uint64_t session;             /* 0 without a connection */
  _Atomic uint64_t news;                /* counts replies, ends of sessions and nudges */
  _Atomic uint64_t left_in, left_at_ms; /* the last session that the server left without a word */
  atomic_bool closed;

  pthread_mutex_t lock; /* guards the rest */
  uint64_t sessions_made, last_heard_ms;
  outcome ending; /* why the last session ended */
  LIST_HEAD(, waiter) waiters;
  bool has_watcher, is_slow;
  int doorbell; /* ends the watcher's poll() */
  struct traffic {
    TAILQ_HEAD(, call) queued[CLASS_COUNT], sent;
    unsigned credits_spent[CLASS_COUNT];
    uint32_t last_id;
    call *writing, *reading; /* whose frames are partly through */
    frame_header header;     /* of the next reply */
    size_t written_bytes, body_bytes, header_bytes;
  } traffic;
} line;

/* socket.c. `owner` is a user's name or number, or NULL for this process's user. */
falcon_fpga_status resolve_address(line* line, const char* path, const char* owner);
/* `refusal` gets the errno of a connect() that failed. */
falcon_fpga_status connect_to_owner(line* line, int* refusal);

/* traffic.c: with the lock held, and never waiting. A failure must end the session. */
falcon_fpga_status write_requests(line* line);
falcon_fpga_status read_replies(line* line);
void start_traffic(line* line);
void lose_traffic(line* line);
falcon_fpga_status fail_as_garbled(const line* line);
/* With `room` for a body. NULL without memory, which all that take a call allow for. */
call* new_call(frame_header request, size_t room);
/* Frees it, or has it freed when it is over. */
void abandon(call* call);

/* Each returns the call at once. It must then be finished or dropped. */
call* send_call(line* line, uint64_t session, call* call);
call* start_call(line* line, uint64_t session, frame_header request, const void* body);
void drop_call(line* line, call* call);
/* Waits until the call is over or its caller gives up, and gives its outcome. */
falcon_fpga_status await_call(line* line, const call* call);
/* The same; then copies the reply, notes its cycles and drops the call. Without `bytes`, the reply
 * must fill `out`. */
falcon_fpga_status finish_call(line* line, call* call, span out, size_t* bytes);
/* A request that frees something, and whose reply nobody needs. */
void tell(line* line, uint64_t session, request_code code, uint64_t number);

static inline uint64_t milliseconds_now(void) { return system_microseconds() / 1000; }

static inline bool is_over(line* line, const call* call) {
  return call->stage >= CALL_ANSWERED || call->session != line->session;
}

/* Until the call is over or, if it is NULL, there is news after `seen`; but only for a moment. */
void wait_for(line* line, const call* call, uint64_t seen);
void nudge(line* line);

/* For a new line, and to let go of the parent's connection, so that it closes when that dies. */
void start_line(line* line);
/* The current session, after connecting if there is none. It does not wait for the server. */
falcon_fpga_status current_session(line* line, uint64_t* session, int* refusal);
/* The session, if the server has not hung up on it; otherwise 0. */
uint64_t live_session(line* line);
/* Ends a session, with this thread's last error as the cause. Returns `status`. */
falcon_fpga_status end_session(line* line, uint64_t session, falcon_fpga_status status);

/* visits.c. One operation's dealings with a server that may come and go. It starts as zeros. */
typedef struct {
  uint64_t session; /* 0 while it waits for the server */
  uint64_t missed_since_ms, next_try_ms;
  bool was_denied;
} visit;

/* Does not wait. While the server may still return, it succeeds and leaves the session 0. */
falcon_fpga_status try_to_join(line* line, visit* visit);
/* Whether `status` only means that the server left. The operation then joins again. */
bool begins_again(line* line, visit* visit, falcon_fpga_status status);

/* Locks go through these, which know when a signal's handler has interrupted their holder. */
void enter(pthread_mutex_t* lock);
void leave(pthread_mutex_t* lock);
/* True in such a handler, which cannot wait. It has then hung up, so the server wipes the keys. */
bool hang_up_if_interrupted(line* line);

#endif /* FALCON_DRIVER_REMOTE_LINE_H_ */
