#include "remote/line.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "batch.h"

enum { SLICE_MS = PROGRESS_MICROSECONDS / 2000, LINGER_MS = 20 };

typedef struct waiter {
  pthread_cond_t wake;
  const call* call; /* NULL: any news */
  LIST_ENTRY(waiter) links;
} waiter;

static _Thread_local volatile sig_atomic_t locks_entered;

void enter(pthread_mutex_t* lock) {
  locks_entered++;
  pthread_mutex_lock(lock);
}

void leave(pthread_mutex_t* lock) {
  pthread_mutex_unlock(lock);
  locks_entered--;
}

bool hang_up_if_interrupted(line* line) {
  /* GUARD: exit_in_a_call */
  if (!locks_entered) return false;
  shutdown(line->socket, SHUT_RDWR);
  return true;
}

/* ---- With the lock held --------------------------------------------------------------------- */

static void close_socket(line* line) {
  const int socket = atomic_exchange(&line->socket, -1);
  if (socket >= 0) close(socket);
  line->session = 0;
}

/* Ends the session after a failure, and wakes those who have something to see. */
static void go_on(line* line, falcon_fpga_status status) {
  if (status) {
    shutdown(line->socket, SHUT_RDWR); /* which ends the watcher's poll() */
    close_socket(line);
    line->ending.status = FALCON_FPGA_OK;
    keep_first_failure(&line->ending, status);
    lose_traffic(line);
    line->news++;
  }
  for (waiter* each = LIST_FIRST(&line->waiters); each; each = LIST_NEXT(each, links)) {
    if (!each->call || is_over(line, each->call)) pthread_cond_signal(&each->wake);
  }
}

static void move_traffic(line* line) {
  const falcon_fpga_status status = read_replies(line);
  go_on(line, status ? status : write_requests(line));
}

static void wait_once(line* line, const call* call, int milliseconds) {
  if (line->has_watcher || !line->session) {
    waiter self = {PTHREAD_COND_INITIALIZER, call, {0}};
    LIST_INSERT_HEAD(&line->waiters, &self, links);
    wait_until(&self.wake, &line->lock, system_microseconds() + UINT64_C(1000) * milliseconds);
    LIST_REMOVE(&self, links);
    pthread_cond_destroy(&self.wake);
  } else {
    struct pollfd watched[] = {{line->socket, line->traffic.writing ? POLLIN | POLLOUT : POLLIN, 0},
                               {line->doorbell, POLLIN, 0}};
    line->has_watcher = true;
    pthread_mutex_unlock(&line->lock);
    poll(watched, 2, milliseconds);
    if (watched[1].revents) eventfd_read(watched[1].fd, &(eventfd_t){0});
    pthread_mutex_lock(&line->lock);
    line->has_watcher = false;
    if (line->session) move_traffic(line);
  }
  /* This thread may not come back, so another must be awake to take over the watch. */
  waiter* const heir = LIST_FIRST(&line->waiters);
  if (!line->has_watcher && heir) pthread_cond_signal(&heir->wake);
}

static call* queue_call(line* line, uint64_t session, call* call) {
  if (call) call->session = session;
  if (!call || !session || session != line->session) return call;
  call->stage = CALL_QUEUED;
  TAILQ_INSERT_TAIL(&line->traffic.queued[class_of(&call->request)], call, links);
  const falcon_fpga_status status = write_requests(line);
  if (status) go_on(line, status);
  if (line->traffic.writing && line->has_watcher) eventfd_write(line->doorbell, 1);
  return call;
}

/* Requests follow the hello at once. A server that refuses it hangs up, and says why. */
static falcon_fpga_status begin_session(line* line, int* refusal) {
  TRY(connect_to_owner(line, refusal));
  call* const hello = new_call(
      (frame_header){0, 0, ASK_HELLO, line->waives_check, PROTOCOL_VERSION, PROTOCOL_MAGIC}, 0);
  if (!hello) return fail_for_lack_of_memory();
  line->session = ++line->sessions_made;
  abandon(queue_call(line, line->session, hello));
  return line->session ? FALCON_FPGA_OK : recall(&line->ending);
}

/* Reads all that is there, since the server's hanging up comes last. */
static void catch_up(line* line) {
  for (uint64_t seen = line->news - 1; line->session && !line->has_watcher && seen != line->news;) {
    seen = line->news;
    /* GUARD: notice_restart */
    move_traffic(line);
  }
}

/* ---- Calls ---------------------------------------------------------------------------------- */

void wait_for(line* line, const call* call, uint64_t seen) {
  enter(&line->lock);
  if (call ? !is_over(line, call) : line->news == seen) wait_once(line, call, SLICE_MS);
  leave(&line->lock);
}

void nudge(line* line) {
  enter(&line->lock);
  line->news++;
  if (line->has_watcher) eventfd_write(line->doorbell, 1);
  go_on(line, FALCON_FPGA_OK);
  leave(&line->lock);
}

call* send_call(line* line, uint64_t session, call* call) {
  enter(&line->lock);
  queue_call(line, session, call);
  leave(&line->lock);
  return call;
}

call* start_call(line* line, uint64_t session, frame_header request, const void* body) {
  call* const call = new_call(request, request.bytes);
  if (call) copy_body(&request, call->body, body, request.bytes);
  return send_call(line, session, call);
}

void drop_call(line* line, call* call) {
  if (!call || locks_entered) return;
  enter(&line->lock);
  if (call->stage == CALL_QUEUED && call->session == line->session) {
    TAILQ_REMOVE(&line->traffic.queued[class_of(&call->request)], call, links);
    call->stage = CALL_LOST;
  }
  abandon(call);
  leave(&line->lock);
}

/* No other call may follow to get it through the socket, so this waits a moment for the reply,
 * unless that was in vain the last time and the server has been silent since. */
void tell(line* line, uint64_t session, request_code code, uint64_t number) {
  if (locks_entered) return;
  enter(&line->lock);
  call* const call =
      queue_call(line, session, new_call((frame_header){.code = code, .value = number}, 0));
  if (!call && session == line->session) go_on(line, fail_for_lack_of_memory()); /* frees all */
  const uint64_t until = milliseconds_now() + LINGER_MS;
  while (call && !is_over(line, call) && !line->is_slow) {
    wait_once(line, call, LINGER_MS / 4);
    line->is_slow = milliseconds_now() > until;
  }
  abandon(call);
  leave(&line->lock);
}

falcon_fpga_status await_call(line* line, const call* call) {
  if (!call) return fail_for_lack_of_memory();
  const bool wipes = call->request.code == ASK_CLOSE_KEY || call->request.code == ASK_GOODBYE;
  while (!is_over(line, call)) {
    wait_for(line, call, 0);
    if (!wipes && !is_over(line, call) && caller_gave_up()) return fail_as_cancelled();
  }
  if (call->stage == CALL_ANSWERED) {
    return call->reply.code ? fail(call->reply.code, "%.*s", (int)call->reply.bytes, call->body)
                            : FALCON_FPGA_OK;
  }
  enter(&line->lock);
  const falcon_fpga_status status = recall(&line->ending);
  leave(&line->lock);
  return status;
}

falcon_fpga_status finish_call(line* line, call* call, span out, size_t* bytes) {
  falcon_fpga_status status = await_call(line, call);
  if (call && call->stage == CALL_ANSWERED && call->reply.value) set_last_cycles(call->reply.value);
  if (!status && bytes) {
    status = check_output(out.data, &out.bytes, call->reply.bytes, "the result");
  } else if (!status && call->reply.bytes != out.bytes) {
    status = end_session(line, call->session, fail_as_garbled(line));
  }
  if (!status) copy_body(&call->request, (void*)out.data, call->body, call->reply.bytes);
  if (!status && bytes) *bytes = call->reply.bytes;
  drop_call(line, call);
  return status;
}

/* ---- Sessions ------------------------------------------------------------------------------- */

falcon_fpga_status end_session(line* line, uint64_t session, falcon_fpga_status status) {
  enter(&line->lock);
  if (session == line->session) go_on(line, status);
  leave(&line->lock);
  return status;
}

uint64_t live_session(line* line) {
  enter(&line->lock);
  catch_up(line);
  const uint64_t session = line->session;
  leave(&line->lock);
  return session;
}

falcon_fpga_status current_session(line* line, uint64_t* session, int* refusal) {
  if (locks_entered) return fail(FALCON_FPGA_ERROR_BUSY, "this thread is in a call already");
  enter(&line->lock);
  catch_up(line);
  const falcon_fpga_status status = line->closed    ? fail_as_closed("accelerator")
                                    : line->session ? FALCON_FPGA_OK
                                                    : begin_session(line, refusal);
  if (!line->session) close_socket(line);
  *session = line->session;
  leave(&line->lock);
  return status;
}

void start_line(line* line) {
  /* GUARD: child_drops_socket */
  close_socket(line);
  if (line->doorbell >= 0) close(line->doorbell);
  line->doorbell = -1;
  line->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  LIST_INIT(&line->waiters);
  line->has_watcher = false;
  line->ending = (outcome){FALCON_FPGA_ERROR_BACKEND, "the call began in the parent process"};
  start_traffic(line);
}
