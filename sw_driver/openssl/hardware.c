/* The device and the keys on it. Both are opened at their first use, so that a program which only
 * reads keys, such as nginx's master process, leaves the device to the children that it forks. */
#include <openssl/err.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "provider.h"

/* Held only to open a device or to load a key, so that racing threads do so once. Nothing that
 * frees or shuts down takes it, since exit() may run on the very thread that holds it. */
static pthread_mutex_t first_use = PTHREAD_MUTEX_INITIALIZER;

/* The thread that held it does not exist in a child, and has published nothing half made. */
static void unlock_in_child(void) { pthread_mutex_init(&first_use, NULL); }

__attribute__((constructor)) static void watch_for_forks(void) {
  pthread_atfork(NULL, NULL, unlock_in_child);
}

typedef falcon_fpga_status step(provider* provider, key* key);

/* Runs a step under the mutex. Threads that waited behind a time-out share it, or theirs would add
 * up. A step raises its own errors. */
static falcon_fpga_status run_alone(step* run, provider* provider, key* key) {
  const unsigned time_outs = provider->time_outs;
  falcon_fpga_status status = FALCON_FPGA_ERROR_TIMEOUT;
  pthread_mutex_lock(&first_use);
  if (provider->time_outs == time_outs) {
    const time_t start = time(NULL);
    status = run(provider, key);
    const bool missed_server = status == FALCON_FPGA_ERROR_BACKEND && time(NULL) > start + 1;
    provider->time_outs += status == FALCON_FPGA_ERROR_TIMEOUT || missed_server;
  } else {
    (void)FAIL(provider, status, "the accelerator has just left another thread without an answer");
  }
  pthread_mutex_unlock(&first_use);
  return status;
}

static falcon_fpga_status open_device(provider* provider, key* none) {
  (void)none;
  if (provider->device) return FALCON_FPGA_OK;
  falcon_fpga_device* device = NULL;
  const falcon_fpga_status status =
      CALL(provider, falcon_fpga_open(provider->backend, NULL, &device));
  provider->device = device;
  return status;
}

falcon_fpga_device* device_of(provider* provider) {
  if (!provider->device) run_alone(open_device, provider, NULL);
  return provider->device;
}

/* Gives the key the public half that a core derived, or compares the one that it has. */
static falcon_fpga_status accept_public_half(key* key, const uint8_t* derived) {
  const size_t bytes = public_half(key).bytes;
  if (!key->has_public_key) {
    memcpy(key->public_key, derived, bytes);
    key->has_public_key = true;
  }
  /* GUARD: provider_halves_match */
  if (memcmp(derived, key->public_key, bytes) == 0) {
    key->is_unproven = false;
    return FALCON_FPGA_OK;
  }
  if (*key->name) {
    (void)FAIL(key->provider, FALCON_FPGA_ERROR_KEY, "the server now has another key named '%s'",
               key->name);
  } else {
    (void)FAIL(key->provider, FALCON_FPGA_ERROR_KEY,
               "the public key does not belong to the private key that it came with");
  }
  return FALCON_FPGA_ERROR_KEY;
}

static falcon_fpga_status load_on(falcon_fpga_device* device, key* key,
                                  falcon_fpga_signer** signer) {
  const span secret = private_half(key);
  uint8_t derived[sizeof key->public_key];
  size_t bytes = sizeof derived;
  falcon_fpga_status status = CALL(
      key->provider, *key->name ? falcon_fpga_open_key(device, key->name, signer)
                                : falcon_fpga_load_key(device, secret.data, secret.bytes, signer));
  if (!status)
    status = CALL(key->provider, falcon_fpga_signer_public_key(*signer, derived, &bytes));
  return status ? status : accept_public_half(key, derived);
}

static falcon_fpga_status load_for_good(provider* provider, key* key) {
  if (key->signer) return FALCON_FPGA_OK;
  falcon_fpga_signer* signer = NULL;
  falcon_fpga_status status = open_device(provider, NULL);
  if (!status) status = load_on(provider->device, key, &signer);
  if (status) {
    GIVE_BACK(falcon_fpga_signer_close(signer));
  } else {
    key->signer = signer;
  }
  return status;
}

falcon_fpga_signer* signer_of(key* key) {
  if (!key->signer) run_alone(load_for_good, key->provider, key);
  return key->signer;
}

static void keep_only_a_server(provider* provider, falcon_fpga_device* device,
                               falcon_fpga_status status) {
  falcon_fpga_info info = {.size = sizeof info};
  if (!status && !falcon_fpga_get_info(device, &info) && strcmp(info.backend, "server") == 0) {
    provider->device = device;
  } else {
    (void)falcon_fpga_close(device);
  }
}

/* Keeps neither the key on the device, nor a device that it had to open, unless that is a server:
 * children that inherit it know that it exists, and so wait their whole time while it restarts. */
static falcon_fpga_status load_briefly(provider* provider, key* key) {
  falcon_fpga_device *const kept = provider->device, *device = kept;
  falcon_fpga_signer* signer = NULL;
  falcon_fpga_status status =
      kept ? FALCON_FPGA_OK : CALL(provider, falcon_fpga_open(provider->backend, NULL, &device));
  if (!status) status = load_on(device, key, &signer);
  const falcon_fpga_status wiped = CALL(provider, falcon_fpga_signer_close(signer));
  if (!kept) GIVE_BACK(keep_only_a_server(provider, device, status));
  return status ? status : wiped;
}

static const algorithm* algorithm_for(size_t public_key_bytes, falcon_fpga_format format) {
  const bool is_512 = public_key_bytes == FALCON_FPGA_PUBLIC_KEY_BYTES(512);
  if (format == FALCON_FPGA_FORMAT_PADDED) {
    return is_512 ? &falconpadded512_algorithm : &falconpadded1024_algorithm;
  }
  return is_512 ? &falcon512_algorithm : &falcon1024_algorithm;
}

key* open_named_key(provider* provider, const char* name) {
  falcon_fpga_device* const device = device_of(provider);
  key* const made = device ? new_key(provider, NULL) : NULL;
  if (!made) return NULL;
  falcon_fpga_signer* signer = NULL;
  size_t bytes = sizeof made->public_key;
  const bool is_open = SUCCEEDED(provider, falcon_fpga_open_key(device, name, &signer));
  made->has_public_key =
      is_open &&
      SUCCEEDED(provider, falcon_fpga_signer_public_key(signer, made->public_key, &bytes)) &&
      (falcon_fpga_key_scheme(made->public_key, bytes) == FALCON_FPGA_SCHEME_FALCON ||
       FAIL(provider, FALCON_FPGA_ERROR_KEY, "'%s' is a SOLMAE key, which has no OID", name));
  made->signer = signer;
  made->algorithm = algorithm_for(bytes, falcon_fpga_signer_format(signer));
  strncat(made->name, name, sizeof made->name - 1);
  if (made->has_public_key) return made;
  free_key(made);
  return NULL;
}

bool derive_public_key(key* key) { return !run_alone(load_briefly, key->provider, key); }

bool prove_halves(key* key) {
  return !key->is_unproven || !run_alone(load_briefly, key->provider, key);
}

bool try_halves(key* key) {
  if (!key->is_unproven) return true;
  ERR_set_mark();
  const bool refuted = run_alone(load_briefly, key->provider, key) == FALCON_FPGA_ERROR_KEY;
  refuted ? ERR_clear_last_mark() : ERR_pop_to_mark();
  return !refuted;
}
