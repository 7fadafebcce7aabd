#include "handles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Guards the lists of devices and signers, and the wiping of a signer's key. It is held only for
 * moments, and across fork(), so a child never finds it taken. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, falcon_fpga_device) devices;
static unsigned forks;

process this_process(void) { return (process){getpid(), forks}; }

bool is_this_process(process owner) { return owner.forks == forks && owner.id == getpid(); }

falcon_fpga_status check_process(process owner, const char* what) {
  /* GUARD: refuse_child */
  if (is_this_process(owner)) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BUSY, "the %s belongs to the process that opened it", what);
}

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void drop_lock(void) { pthread_mutex_unlock(&lock); }

static void start_as_child(void) {
  const unsigned parents_forks = forks++;
  falcon_fpga_device* device;
  LIST_FOREACH(device, &devices, siblings) {
    if (device->owner.forks == parents_forks && device->service->after_fork(device->backend)) {
      device->owner = this_process();
    }
  }
  drop_lock();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(take_lock, drop_lock, start_as_child);
}

/* This runs after the program's own handlers, which may still sign or close. */
__attribute__((destructor)) static void end_process(void) {
  if (!lock_briefly(&lock)) return;
  falcon_fpga_device* device;
  LIST_FOREACH(device, &devices, siblings) {
    if (!is_this_process(device->owner) || !device->service->at_exit) continue;
    device->is_closed = true;
    /* GUARD: wipe_at_exit */
    device->service->at_exit(device->backend);
  }
  drop_lock();
}

falcon_fpga_status make_device(connection connected, bool locks_keys, falcon_fpga_device** made) {
  falcon_fpga_device* const device = *made = calloc(1, sizeof *device);
  if (!device) {
    (void)connected.service->shut_down(connected.backend);
    connected.service->destroy(connected.backend);
    return fail_for_lack_of_memory();
  }
  device->service = connected.service;
  device->backend = connected.backend;
  device->owner = this_process();
  device->locks_keys = locks_keys;
  atomic_init(&device->references, 1);
  take_lock();
  LIST_INSERT_HEAD(&devices, device, siblings);
  drop_lock();
  return FALCON_FPGA_OK;
}

static falcon_fpga_status shut_down(falcon_fpga_device* device) {
  device->is_closed = true;
  const falcon_fpga_status status =
      is_this_process(device->owner) ? device->service->shut_down(device->backend) : FALCON_FPGA_OK;
  if (status == FALCON_FPGA_ERROR_BUSY) {
    device->shut_down_is_due = true;
    return FALCON_FPGA_OK;
  }
  device->shut_down_is_due = false;
  take_lock();
  falcon_fpga_signer* signer;
  LIST_FOREACH(signer, &device->signers, siblings) {
    explicit_bzero(signer->key.private_key, sizeof signer->key.private_key);
  }
  drop_lock();
  return status;
}

/* For where nobody is left to hear of a failure, which must not hide an earlier one's cause. */
static void shut_down_quietly(falcon_fpga_device* device) {
  outcome earlier = {0};
  keep_first_failure(&earlier, FALCON_FPGA_ERROR_CLOSED);
  (void)shut_down(device);
  (void)recall(&earlier);
}

void hold_device(falcon_fpga_device* device) { device->references++; }

void falcon_fpga_release(falcon_fpga_device* device) {
  if (!device || --device->references) return;
  shut_down_quietly(device);
  take_lock();
  LIST_REMOVE(device, siblings);
  drop_lock();
  if (is_this_process(device->owner)) device->service->destroy(device->backend);
  free(device);
}

falcon_fpga_status falcon_fpga_shut_down(falcon_fpga_device* device) {
  if (!device) return FALCON_FPGA_OK;
  hold_device(device);
  const falcon_fpga_status status = shut_down(device);
  falcon_fpga_release(device);
  return status;
}

falcon_fpga_status falcon_fpga_close(falcon_fpga_device* device) {
  if (!device) return FALCON_FPGA_OK;
  const falcon_fpga_status status = shut_down(device);
  while (!device->shut_down_is_due) {
    take_lock();
    falcon_fpga_signer* const signer = LIST_FIRST(&device->signers);
    drop_lock();
    if (!signer) break;
    (void)close_signer_after(signer, status);
  }
  falcon_fpga_release(device);
  return status;
}

falcon_fpga_status begin_call(falcon_fpga_device* device) {
  REQUIRE(device, "the device");
  if (device->is_closed) return fail_as_closed("accelerator");
  TRY(check_process(device->owner, "device"));
  hold_device(device);
  return FALCON_FPGA_OK;
}

falcon_fpga_status end_call(falcon_fpga_device* device, falcon_fpga_status status) {
  if (device->shut_down_is_due) shut_down_quietly(device);
  falcon_fpga_release(device);
  return status;
}

static void free_signer(falcon_fpga_signer* signer) {
  free(signer->key.state);
  free(signer->key.public_key);
  /* GUARD: free_signers */
  falcon_fpga_secret_free(signer);
}

static falcon_fpga_status fill_signer(const falcon_fpga_device* device, span private_key,
                                      const char* name, signing_key* key) {
  if (name) {
    strncat(key->name, name, sizeof key->name - 1);
  } else {
    if (device->locks_keys) TRY(require_locked(key));
    copy_secret(key->private_key, private_key.data, private_key.bytes);
    key->private_key_bytes = private_key.bytes;
    key->public_key_bytes = FALCON_FPGA_PUBLIC_KEY_BYTES(
        private_key.bytes == FALCON_FPGA_PRIVATE_KEY_BYTES(512) ? 512 : 1024);
  }
  key->public_key = malloc(MAX_PUBLIC_KEY_BYTES);
  key->state = calloc(1, device->service->key_state_bytes);
  if (!key->public_key || !key->state) return fail_for_lack_of_memory();
  return device->service->load_key(device->backend, key);
}

falcon_fpga_status make_signer(falcon_fpga_device* device, span private_key, const char* name,
                               falcon_fpga_signer** made) {
  falcon_fpga_signer* const signer = falcon_fpga_secret_alloc(sizeof *signer);
  if (!signer) return FALCON_FPGA_ERROR_SYSTEM;
  const falcon_fpga_status status = fill_signer(device, private_key, name, &signer->key);
  if (status) {
    free_signer(signer);
    return status;
  }
  signer->device = device;
  hold_device(device);
  atomic_init(&signer->references, 1);
  take_lock();
  LIST_INSERT_HEAD(&device->signers, signer, siblings);
  drop_lock();
  /* A shut-down that began meanwhile may not have found this copy of the key. */
  if (device->is_closed) return close_signer_after(signer, fail_as_closed("accelerator"));
  *made = signer;
  return FALCON_FPGA_OK;
}

void hold_signer(falcon_fpga_signer* signer) { signer->references++; }

void release_signer(falcon_fpga_signer* signer) {
  if (--signer->references) return;
  falcon_fpga_device* const device = signer->device;
  free_signer(signer);
  falcon_fpga_release(device);
}

falcon_fpga_status falcon_fpga_signer_shut_down(falcon_fpga_signer* signer) {
  if (!signer) return FALCON_FPGA_OK;
  falcon_fpga_device* const device = signer->device;
  hold_signer(signer);
  hold_device(device);
  signer->is_closed = true;
  falcon_fpga_status status = FALCON_FPGA_OK;
  if (is_this_process(device->owner)) {
    /* GUARD: zeroize_on_close */
    status = device->service->wipe_key(device->backend, &signer->key);
  }
  if (status != FALCON_FPGA_ERROR_BUSY) {
    take_lock();
    explicit_bzero(signer->key.private_key, sizeof signer->key.private_key);
    drop_lock();
  }
  release_signer(signer);
  return end_call(device, status);
}

falcon_fpga_status falcon_fpga_signer_close(falcon_fpga_signer* signer) {
  if (!signer) return FALCON_FPGA_OK;
  const falcon_fpga_status status = falcon_fpga_signer_shut_down(signer);
  if (status == FALCON_FPGA_ERROR_BUSY)
    return status; /* a transport's callback; the key is in use */
  take_lock();
  LIST_REMOVE(signer, siblings);
  drop_lock();
  release_signer(signer);
  return status;
}

falcon_fpga_status close_signer_after(falcon_fpga_signer* signer, falcon_fpga_status status) {
  outcome first = {0};
  keep_first_failure(&first, status);
  keep_first_failure(&first, falcon_fpga_signer_close(signer));
  return recall(&first);
}
