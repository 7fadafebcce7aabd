/* Submit and collect. The queue's thread works for the batches that nobody waits for. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "batch.h"
#include "handles.h"

typedef struct entry {
  posted_batch posted;
  falcon_fpga_queue* queue;
  TAILQ_ENTRY(entry) links;
} entry;

struct falcon_fpga_queue {
  falcon_fpga_device* device;
  process owner;
  int descriptor; /* an eventfd, whose count is 1 while `finished` has an entry */
  pthread_t thread;

  pthread_mutex_t lock; /* guards the rest */
  pthread_cond_t has_work;
  TAILQ_HEAD(, entry) unfinished, finished;
  /* Unfinished batches that the service has. The thread would spin on one that it is still being
   * given. One that finishes meanwhile counts -1 until then. */
  long running;
  bool is_closing;
};

static void finish(posted_batch* posted) {
  entry* const done = (entry*)posted;
  falcon_fpga_queue* const queue = done->queue;
  pthread_mutex_lock(&queue->lock);
  if (TAILQ_EMPTY(&queue->finished)) eventfd_write(queue->descriptor, 1);
  TAILQ_REMOVE(&queue->unfinished, done, links);
  TAILQ_INSERT_TAIL(&queue->finished, done, links);
  queue->running--;
  pthread_mutex_unlock(&queue->lock);
}

static void* serve(void* argument) {
  falcon_fpga_queue* const queue = argument;
  const falcon_fpga_device* const device = queue->device;
  for (;;) {
    pthread_mutex_lock(&queue->lock);
    while (queue->running <= 0 && !queue->is_closing) {
      pthread_cond_wait(&queue->has_work, &queue->lock);
    }
    const bool has_work = queue->running > 0;
    pthread_mutex_unlock(&queue->lock);
    if (!has_work) return NULL;
    device->service->drive(device->backend);
  }
}

/* Signals are for the program's own threads. */
static int start_thread(falcon_fpga_queue* queue) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(&queue->thread, NULL, serve, queue);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return error;
}

static falcon_fpga_status open_queue(falcon_fpga_device* device, falcon_fpga_queue** opened) {
  falcon_fpga_queue* const queue = malloc(sizeof *queue);
  if (!queue) return fail_for_lack_of_memory();
  *queue = (falcon_fpga_queue){.device = device,
                               .owner = this_process(),
                               .descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .has_work = PTHREAD_COND_INITIALIZER};
  TAILQ_INIT(&queue->unfinished);
  TAILQ_INIT(&queue->finished);
  const int error = queue->descriptor < 0 ? errno : start_thread(queue);
  if (error) {
    if (queue->descriptor >= 0) close(queue->descriptor);
    free(queue);
    return fail(FALCON_FPGA_ERROR_SYSTEM, "cannot start a queue: %s", strerror(error));
  }
  hold_device(device);
  *opened = queue;
  return FALCON_FPGA_OK;
}

falcon_fpga_status falcon_fpga_queue_open(falcon_fpga_device* device, falcon_fpga_queue** queue) {
  REQUIRE(queue, "the place for the queue");
  *queue = NULL;
  TRY(begin_call(device));
  return end_call(device, open_queue(device, queue));
}

int falcon_fpga_queue_descriptor(const falcon_fpga_queue* queue) {
  return queue ? queue->descriptor : -1;
}

falcon_fpga_status falcon_fpga_submit(falcon_fpga_queue* queue, falcon_fpga_batch* batch) {
  REQUIRE(queue, "the queue");
  TRY(check_process(queue->owner, "queue"));
  TRY(check_batch(batch));
  falcon_fpga_device* const device = queue->device;
  if (device->is_closed) return fail_as_closed("accelerator");
  entry* const added = malloc(sizeof *added);
  if (!added) return fail_for_lack_of_memory();
  *added = (entry){.posted = {batch, finish}, .queue = queue};
  open_batch(device, batch);
  pthread_mutex_lock(&queue->lock);
  TAILQ_INSERT_TAIL(&queue->unfinished, added, links);
  pthread_mutex_unlock(&queue->lock);
  device->service->post(device->backend, &added->posted);
  pthread_mutex_lock(&queue->lock);
  queue->running++;
  pthread_mutex_unlock(&queue->lock);
  pthread_cond_signal(&queue->has_work);
  return FALCON_FPGA_OK;
}

falcon_fpga_batch* falcon_fpga_collect(falcon_fpga_queue* queue) {
  if (!queue || !is_this_process(queue->owner)) return NULL;
  pthread_mutex_lock(&queue->lock);
  entry* const done = TAILQ_FIRST(&queue->finished);
  if (done) {
    TAILQ_REMOVE(&queue->finished, done, links);
    eventfd_t count;
    if (TAILQ_EMPTY(&queue->finished)) eventfd_read(queue->descriptor, &count);
  }
  pthread_mutex_unlock(&queue->lock);
  if (!done) return NULL;
  falcon_fpga_batch* const batch = done->posted.batch;
  free(done);
  close_batch(batch);
  return batch;
}

static void end_batches(falcon_fpga_queue* queue) {
  pthread_mutex_lock(&queue->lock);
  queue->is_closing = true;
  entry* each;
  TAILQ_FOREACH(each, &queue->unfinished, links) falcon_fpga_cancel(each->posted.batch);
  pthread_cond_signal(&queue->has_work);
  pthread_mutex_unlock(&queue->lock);
  pthread_join(queue->thread, NULL);
  while (falcon_fpga_collect(queue)) continue;
}

void falcon_fpga_queue_close(falcon_fpga_queue* queue) {
  if (!queue) return;
  if (is_this_process(queue->owner)) end_batches(queue);
  close(queue->descriptor);
  falcon_fpga_release(queue->device);
  free(queue);
}
