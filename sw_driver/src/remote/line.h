/* Requests and replies of many threads on one connection, which is made again when it is lost.
 *
 * Each connection is a session, with a number of its own. An operation joins the current session
 * and stays in it, since the server forgets keys and streams when a session ends. The socket never
 * blocks. Of the threads that are waiting, one at a time watches it for all, so the library starts
 * none, and all who wait for a frozen server fail together. */
#ifndef FALCON_DRIVER_REMOTE_LINE_H_
#define FALCON_DRIVER_REMOTE_LINE_H_

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "remote/socket.h"

typedef enum { CALL_QUEUED, CALL_SENT, CALL_ANSWERED, CALL_LOST } call_stage;

/* It points to none of its caller's memory, so the caller may stop waiting at any time. */
typedef struct call {
  frame_header request, reply;
  uint8_t* body; /* the request's, and then the reply's */
  uint64_t session;
  _Atomic call_stage stage;
  bool is_abandoned;
  TAILQ_ENTRY(call) links;
} call;

enum { INBOX_BYTES = 4000, UNANSWERED = CLASS_COUNT };

typedef struct {
  server_address address;
  _Atomic int socket;
  _Atomic uint64_t session; /* 0 without a connection */
  _Atomic uint64_t news;    /* counts replies, ends of sessions and nudges */
  atomic_bool closed;

  pthread_mutex_t lock; /* guards the rest */
  uint64_t sessions_made, last_heard_ms;
  outcome ending; /* why the last session ended */
  struct waiter* waiters;
  bool has_watcher, is_slow;
  int doorbell;   /* ends the watcher's poll() */
  uint8_t* inbox; /* secret memory, since a new private key may come by */
  struct traffic {
    TAILQ_HEAD(, call) calls[UNANSWERED + 1]; /* those queued in each class, and those sent */
    unsigned credits_spent[CLASS_COUNT];
    uint32_t last_id;
    call *writing, *reading; /* whose frames are partly through */
    size_t written_bytes, read_bytes, inbox_bytes;
  } traffic;
} line;

/* ---- traffic.c: with the lock held, and never waiting. A failure must end the session. --------
 */

falcon_fpga_status write_requests(line* line);
falcon_fpga_status read_replies(line* line);
void start_traffic(line* line);
void lose_traffic(line* line);
falcon_fpga_status fail_as_garbled(const line* line);
uint64_t milliseconds_now(void);

/* ---- Calls ---------------------------------------------------------------------------------- */

/* With `room` for a body, or NULL without memory. */
call* new_call(frame_header request, size_t room);
void free_call(call* call);

/* Each returns at once. The call must then be dropped, answered or not. */
void send_call(line* line, uint64_t session, call* call);
call* start_call(line* line, uint64_t session, frame_header request, const void* body);
void drop_call(line* line, call* call);
/* A request that frees something, and whose reply nobody waits for. */
void tell(line* line, uint64_t session, request_code code, uint64_t number);

static inline bool is_over(line* line, const call* call) {
  return call->stage >= CALL_ANSWERED || call->session != line->session;
}

/* Until the call is over, or there is news after `seen` if it is NULL; 50 ms at most. */
void wait_for(line* line, const call* call, uint64_t seen);
void nudge(line* line);

/* Waits until the call, which may be NULL for lack of memory, is over or its caller gives up. */
falcon_fpga_status await_call(line* line, const call* call);

typedef struct {
  void* data;
  size_t bytes;     /* the room, and then the reply's size */
  const char* what; /* names it if it does not fit; NULL if it must fill the room */
  uint64_t value;
} answer;

/* Awaits the call, copies its reply and drops it. */
falcon_fpga_status finish_call(line* line, call* call, answer* answer);

/* ---- Sessions ------------------------------------------------------------------------------- */

/* For a new line, and in a child, which lets go of its parent's connection so that the server sees
 * it close when the parent dies. */
void start_line(line* line);
void destroy_line(line* line);

/* The current session, after connecting if there is none. It does not wait for the server. */
falcon_fpga_status join_session(line* line, uint64_t* session);
/* The session, if the server has not hung up on it; otherwise 0. */
uint64_t live_session(line* line);
/* Fails, with the cause, if the session has ended. */
falcon_fpga_status check_session(line* line, uint64_t session);
/* Ends a session, with this thread's last error as the cause. Returns `status`. */
falcon_fpga_status end_session(line* line, uint64_t session, falcon_fpga_status status);

/* All locks go through these, which know when a signal's handler has interrupted their holder. */
void enter(pthread_mutex_t* lock);
void leave(pthread_mutex_t* lock);
/* True in such a handler, which cannot wait. It has then hung up, so the server wipes the keys. */
bool hang_up_if_interrupted(line* line);

#endif /* FALCON_DRIVER_REMOTE_LINE_H_ */
