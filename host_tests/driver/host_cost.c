/* host_cost sign|verify|sign-each|verify-each JOBS OPEN_KEYS KEYS_IN_BATCH: that many requests, in
 * one batch or one at a time, for callgrind to count. They go to $FALCON_FPGA_BACKEND. Without that
 * they go to paced_design.cpp as to a board, and it prints what the driver did there.
 * With sign-long, a request is 1 KiB of one message. With $NAMED_KEY, it signs with the server's
 * key of that name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "falcon_fpga.h"
#include "falcon_sim.h"

enum { CYCLES_PER_MICROSECOND = 200, MESSAGE_BYTES = 50, LINE_BYTES = 64 };

static unsigned long accesses, waits, lines_cleaned, lines_invalidated;

static int read32(void* context, uint32_t offset, uint32_t* value) {
  accesses++;
  return falcon_sim_read(context, offset, value);
}

static int write32(void* context, uint32_t offset, uint32_t value) {
  accesses++;
  return falcon_sim_write(context, offset, value);
}

static int clean(void* context, size_t offset, size_t bytes) {
  (void)context, (void)offset;
  lines_cleaned += bytes / LINE_BYTES;
  return 0;
}

static int invalidate(void* context, size_t offset, size_t bytes) {
  (void)context, (void)offset;
  lines_invalidated += bytes / LINE_BYTES;
  return 0;
}

static int wait(void* context, uint32_t microseconds) {
  waits++;
  const uint64_t cycles = (uint64_t)microseconds * CYCLES_PER_MICROSECOND;
  return falcon_sim_wait_irq(context, cycles) ? 0 : FALCON_FPGA_NO_INTERRUPT;
}

static uint64_t now(void* context) { return falcon_sim_edges(context) / CYCLES_PER_MICROSECOND; }

static void require(int condition) {
  if (condition) return;
  fprintf(stderr, "host_cost: %s\n", falcon_fpga_last_error());
  exit(1);
}

static void* allocate(size_t count, size_t bytes) {
  void* const memory = reallocarray(NULL, count, bytes);
  require(memory != NULL);
  return memory;
}

static falcon_fpga_status open_as_a_board(falcon_fpga_device** device) {
  static uint64_t memory[(1 << 20) / 8];
  const falcon_fpga_transport transport = {
      .size = sizeof transport,
      .name = "paced",
      .context = falcon_sim_create(&(falcon_sim_config){.memory = (uint8_t*)memory}),
      .memory = memory,
      .memory_bytes = sizeof memory,
      .read32 = read32,
      .write32 = write32,
      .sync_for_device = clean,
      .sync_for_cpu = invalidate,
      .wait = wait,
      .now_microseconds = now};
  return falcon_fpga_open_transport(&transport, NULL, device);
}

static const uint8_t message[MESSAGE_BYTES];

static void sign(falcon_fpga_device* device, falcon_fpga_signer** signers, size_t keys, size_t jobs,
                 int each) {
  uint8_t (*const signatures)[FALCON_FPGA_PADDED_BYTES(512)] = allocate(jobs, sizeof *signatures);
  falcon_fpga_sign_request* const requests = allocate(jobs, sizeof *requests);
  for (size_t i = 0; i < jobs; i++) {
    falcon_fpga_sign_request* const next = &requests[i];
    *next = (falcon_fpga_sign_request){
        signers[i % keys],         message,       sizeof message, signatures[i], sizeof *signatures,
        FALCON_FPGA_FORMAT_PADDED, FALCON_FPGA_OK};
    require(!each || !falcon_fpga_sign(next->signer, next->format, message, sizeof message,
                                       next->signature, &next->signature_bytes));
  }
  require(each || !falcon_fpga_sign_many(device, requests, jobs));
  free(requests);
  free(signatures);
}

static void sign_long(falcon_fpga_signer* signer, size_t kibibytes) {
  uint8_t signature[FALCON_FPGA_PADDED_BYTES(512)];
  size_t bytes = sizeof signature;
  void* const long_message = calloc(kibibytes, 1024);
  require(long_message && !falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_PADDED, long_message,
                                            kibibytes * 1024, signature, &bytes));
  free(long_message);
}

static void verify(falcon_fpga_device* device, size_t jobs, int each) {
  static const uint8_t key[FALCON_FPGA_PUBLIC_KEY_BYTES(512)] = {9};
  static const uint8_t signature[FALCON_FPGA_PADDED_BYTES(512)] = {0x39};
  falcon_fpga_verify_request* const requests = allocate(jobs, sizeof *requests);
  for (size_t i = 0; i < jobs; i++) {
    requests[i] = (falcon_fpga_verify_request){key,
                                               sizeof key,
                                               message,
                                               sizeof message,
                                               signature,
                                               sizeof signature,
                                               FALCON_FPGA_FORMAT_ANY,
                                               FALCON_FPGA_OK};
    require(!each || !falcon_fpga_verify(device, FALCON_FPGA_FORMAT_ANY, key, sizeof key, message,
                                         sizeof message, signature, sizeof signature));
  }
  require(each || !falcon_fpga_verify_many(device, requests, jobs));
  free(requests);
}

int main(int count, char** arguments) {
  require(count == 5);
  const size_t jobs = strtoul(arguments[2], NULL, 10), open_keys = strtoul(arguments[3], NULL, 10),
               batch_keys = strtoul(arguments[4], NULL, 10);
  require(batch_keys && batch_keys <= open_keys);
  falcon_fpga_device* device;
  const char* const backend = getenv("FALCON_FPGA_BACKEND");
  const char* const name = backend ? getenv("NAMED_KEY") : NULL;
  require(!(backend ? falcon_fpga_open(backend, NULL, &device) : open_as_a_board(&device)));
  uint8_t private_key[FALCON_FPGA_PRIVATE_KEY_BYTES(512)] = {0x59};
  falcon_fpga_signer** const signers = (falcon_fpga_signer**)allocate(open_keys, sizeof(void*));
  for (size_t i = 0; i < open_keys; i++) {
    memcpy(private_key + 1, &i, sizeof i);
    require(!(name ? falcon_fpga_open_key(device, name, &signers[i])
                   : falcon_fpga_load_key(device, private_key, sizeof private_key, &signers[i])));
  }
  const int each = strchr(arguments[1], '-') != NULL;
  if (strcmp(arguments[1], "sign-long") == 0) {
    sign_long(signers[0], jobs);
  } else if (arguments[1][0] == 's') {
    sign(device, signers, batch_keys, jobs, each);
  } else {
    verify(device, jobs, each);
  }
  if (!backend) printf("%lu %lu %lu %lu\n", accesses, waits, lines_cleaned, lines_invalidated);
  free((void*)signers);
  return falcon_fpga_close(device);
}
