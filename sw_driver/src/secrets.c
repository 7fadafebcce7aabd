/* Each secret has pages of its own, since dumping and locking are settings of whole pages. */
#include <errno.h>
#include <pthread.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "service.h"

typedef struct mapping {
  size_t bytes;
  int lock_error;
  LIST_ENTRY(mapping) links;
  alignas(64) unsigned char secret[];
} mapping;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, mapping) mappings;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

static int lock_pages(mapping* self, size_t bytes) { return mlock(self, bytes) ? errno : 0; }

/* A child inherits what is left out of dumps, but not what is locked. */
static void lock_again_in_child(void) {
  mapping* each;
  LIST_FOREACH(each, &mappings, links) {
    if (!each->lock_error) each->lock_error = lock_pages(each, each->bytes);
  }
  drop_lock();
}

/* Before any other handler, so that fork() takes this lock last. */
__attribute__((constructor(101))) static void watch_forks(void) {
  pthread_atfork(take_lock, drop_lock, lock_again_in_child);
}

static mapping* mapping_of(const void* secret) {
  return (mapping*)((char*)secret - offsetof(mapping, secret));
}

void* falcon_fpga_secret_alloc(size_t bytes) {
  const size_t whole = bytes < SIZE_MAX / 2 ? sizeof(mapping) + bytes : SIZE_MAX;
  mapping* const self =
      mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  /* GUARD: secrets_are_not_dumped */
  if (self == MAP_FAILED || madvise(self, whole, MADV_DONTDUMP) != 0) {
    if (self != MAP_FAILED) munmap(self, whole);
    fail_for_lack_of_memory();
    return NULL;
  }
  /* Pages that are still untouched join their neighbours' mapping, of which a process has few. */
  /* GUARD: secrets_are_locked */
  const int lock_error = lock_pages(self, whole);
  *self = (mapping){.bytes = whole, .lock_error = lock_error};
  take_lock();
  LIST_INSERT_HEAD(&mappings, self, links);
  drop_lock();
  return self->secret;
}

void falcon_fpga_secret_free(void* secret) {
  if (!secret) return;
  mapping* const self = mapping_of(secret);
  take_lock();
  LIST_REMOVE(self, links);
  drop_lock();
  explicit_bzero(secret, self->bytes - sizeof *self);
  munmap(self, self->bytes);
}

falcon_fpga_status require_locked(const void* secret) {
  const int cause = mapping_of(secret)->lock_error;
  if (!cause) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_SYSTEM, "cannot lock the key in memory: %s; raise `ulimit -l`",
              strerror(cause));
}

void copy_secret(void* to, const void* from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) ((volatile uint8_t*)to)[i] = ((const uint8_t*)from)[i];
}
