/* Handles, batches and queues, under AddressSanitizer. The linker wraps two functions,
 * so that the test sees the driver's barriers and where its random bytes go. */
#include <poll.h>
#include <string.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"
#include "transports/transports.h"

#define PADDED FALCON_FPGA_FORMAT_PADDED
enum { MANY = 2000 };

static identity alice;
static uint8_t signatures[MANY][666];
static falcon_fpga_sign_request requests[MANY];

/* NOLINTBEGIN(bugprone-reserved-identifier) */
static int barriers;
void __wrap_memory_barrier(void) { barriers++; }

static const uint8_t* random_bytes;
static size_t random_count;
ssize_t __real_getrandom(void* out, size_t bytes, unsigned flags);
ssize_t __wrap_getrandom(void* out, size_t bytes, unsigned flags) {
  random_bytes = out;
  if (bytes > random_count) random_count = bytes;
  return __real_getrandom(out, bytes, flags);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static falcon_fpga_signer* open_with_key(const falcon_fpga_options* options,
                                         falcon_fpga_device** device) {
  falcon_fpga_signer* signer;
  EXPECT_OK(falcon_fpga_open("model", options, device));
  EXPECT_OK(falcon_fpga_load_key(*device, alice.private_key, sizeof alice.private_key, &signer));
  return signer;
}

static falcon_fpga_batch batch_of(falcon_fpga_signer* signer, size_t first, size_t count) {
  for (size_t i = first; i < first + count; i++) {
    requests[i] =
        (falcon_fpga_sign_request){signer, "m", 1, signatures[i], 666, PADDED, FALCON_FPGA_OK};
  }
  return (falcon_fpga_batch){
      .size = sizeof(falcon_fpga_batch), .sign_requests = requests + first, .count = count};
}

static falcon_fpga_status sign(falcon_fpga_signer* signer) {
  size_t bytes = 666;
  return falcon_fpga_sign(signer, PADDED, "m", 1, signatures[0], &bytes);
}

/* LeakSanitizer sees whether the last one frees the device. */
static void handles_go_in_any_order(void) {
  for (int first = 0; first < 4; first++) {
    falcon_fpga_device* device;
    falcon_fpga_stream* stream;
    falcon_fpga_queue* queue;
    falcon_fpga_signer* const signer = open_with_key(NULL, &device);
    EXPECT_OK(falcon_fpga_sign_init(signer, PADDED, &stream));
    EXPECT_OK(falcon_fpga_queue_open(device, &queue));
    for (int i = first; i < first + 4; i++) {
      if (i % 4 == 0) falcon_fpga_release(device);
      if (i % 4 == 1) falcon_fpga_queue_close(queue);
      if (i % 4 == 2) EXPECT_OK(sign(signer));
      if (i % 4 == 2) EXPECT_OK(falcon_fpga_signer_close(signer));
      if (i % 4 == 3)
        EXPECT(falcon_fpga_update(stream, "", 0) ==
               (first == 3 ? FALCON_FPGA_OK : FALCON_FPGA_ERROR_CLOSED));
      if (i % 4 == 3) falcon_fpga_stream_free(stream);
    }
  }
}

static void shutting_down_leaves_handles_valid(void) {
  falcon_fpga_device* device;
  const falcon_fpga_options locking = {.size = sizeof locking, .flags = FALCON_FPGA_LOCK_KEYS};
  falcon_fpga_signer* const signer = open_with_key(&locking, &device);
  EXPECT(falcon_fpga_signer_holds(signer, alice.private_key, 1281));
  EXPECT(!falcon_fpga_signer_holds(signer, signatures, 1281));
  for (int i = 0; i < 2; i++) EXPECT_OK(falcon_fpga_shut_down(device));
  EXPECT(!memmem(signer, 2048, alice.private_key, 100));
  EXPECT_ERROR(CLOSED, sign(signer));
  EXPECT_ERROR(CLOSED, falcon_fpga_zeroize(device));
  EXPECT_OK(falcon_fpga_signer_shut_down(signer));
  EXPECT_OK(falcon_fpga_close(device));
}

static int stop(falcon_fpga_batch* batch) { return batch->done > 0; }
static int shut_down(falcon_fpga_batch* batch) { return falcon_fpga_shut_down(batch->context); }

static void a_batch_stops_and_keeps_what_is_done(void) {
  falcon_fpga_device* device;
  falcon_fpga_signer* const signer = open_with_key(NULL, &device);
  falcon_fpga_batch batch = batch_of(signer, 0, MANY);
  batch.progress = stop;
  EXPECT_ERROR(CANCELLED, falcon_fpga_run_batch(device, &batch));
  size_t done = 0;
  for (size_t i = 0; i < MANY; i++) {
    EXPECT(requests[i].status == FALCON_FPGA_OK ||
           requests[i].status == FALCON_FPGA_ERROR_CANCELLED);
    done += requests[i].status == FALCON_FPGA_OK;
  }
  EXPECT(done > 0 && done < MANY && done == batch.done);
  EXPECT_OK(verify_as(device, &alice, "m", 1, signatures[0], 666));

  batch = batch_of(signer, 0, MANY);
  batch.progress = shut_down;
  batch.context = device;
  EXPECT_ERROR(CLOSED, falcon_fpga_run_batch(device, &batch));
  EXPECT_OK(falcon_fpga_close(device));
}

static void no_random_byte_outlives_its_call(void) {
  falcon_fpga_device* device;
  falcon_fpga_batch batch = batch_of(open_with_key(NULL, &device), 0, 20);
  random_count = 0;
  EXPECT_OK(falcon_fpga_run_batch(device, &batch));
  EXPECT(random_count > 88);
  for (size_t i = 0; i < random_count; i++) EXPECT(random_bytes[i] == 0);
  EXPECT_OK(falcon_fpga_close(device));
}

static int is_readable(const falcon_fpga_queue* queue, int milliseconds) {
  return poll(&(struct pollfd){falcon_fpga_queue_descriptor(queue), POLLIN, 0}, 1, milliseconds);
}

static void a_short_batch_overtakes_a_long_one(void) {
  falcon_fpga_device* device;
  falcon_fpga_queue* queue;
  falcon_fpga_signer* const signer = open_with_key(NULL, &device);
  falcon_fpga_batch long_one = batch_of(signer, 1, MANY - 1), short_one = batch_of(signer, 0, 1);
  EXPECT_OK(falcon_fpga_queue_open(device, &queue));
  EXPECT(!is_readable(queue, 0) && !falcon_fpga_collect(queue));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_submit(queue, &(falcon_fpga_batch){0}));
  EXPECT_OK(falcon_fpga_submit(queue, &long_one));
  EXPECT_OK(falcon_fpga_submit(queue, &short_one));
  EXPECT(is_readable(queue, -1) && falcon_fpga_collect(queue) == &short_one);
  EXPECT(short_one.status == FALCON_FPGA_OK && !is_readable(queue, 0));
  falcon_fpga_cancel(&long_one);
  EXPECT(is_readable(queue, -1) && falcon_fpga_collect(queue) == &long_one);
  EXPECT(long_one.status == FALCON_FPGA_ERROR_CANCELLED && strstr(long_one.error, "cancelled"));
  long_one = batch_of(signer, 0, MANY);
  EXPECT_OK(falcon_fpga_submit(queue, &long_one));
  falcon_fpga_queue_close(queue);
  EXPECT(long_one.status == FALCON_FPGA_ERROR_CANCELLED);
  EXPECT_OK(falcon_fpga_close(device));
}

static falcon_fpga_transport model;

static int write_after_barrier(void* context, uint32_t offset, uint32_t value) {
  EXPECT(barriers > 0);
  barriers = 0;
  return model.write32(context, offset, value);
}

static void a_barrier_comes_before_each_write(void) {
  EXPECT_OK(open_model((const char* const[MAX_SETTINGS]){0}, &model));
  falcon_fpga_transport watched = model;
  watched.size = sizeof watched;
  watched.name = "watched";
  watched.write32 = write_after_barrier;
  falcon_fpga_device* device;
  EXPECT_OK(falcon_fpga_open_transport(&watched, NULL, &device));
  EXPECT_OK(falcon_fpga_loopback(device, "abc", signatures[0], 3));
  falcon_fpga_info older = {.size = offsetof(falcon_fpga_info, retired_keygens)};
  EXPECT_ERROR(ARGUMENT, falcon_fpga_get_info(device, &older));
  EXPECT_OK(falcon_fpga_close(device));
}

static int is_broken;

static int damage_signatures(void* context, uint32_t offset, uint32_t value) {
  const int error = model.write32(context, offset, value);
  uint8_t* const end = (uint8_t*)model.memory + model.memory_bytes;
  for (uint8_t* line = model.memory; is_broken && line != end; line += 64) {
    if (line[4] + 256 * line[5] == 666 && line[8] == 0x39) line[100] = 0xFF;
  }
  return error;
}

static unsigned retired_signers(falcon_fpga_device* device) {
  falcon_fpga_info info = {.size = sizeof info};
  EXPECT_OK(falcon_fpga_get_info(device, &info));
  return info.retired_signers;
}

static void only_a_self_test_puts_a_core_back(void) {
  EXPECT_OK(open_model((const char* const[MAX_SETTINGS]){"1", "0"}, &model));
  falcon_fpga_transport faulty = model;
  faulty.size = sizeof faulty;
  faulty.name = "faulty";
  faulty.write32 = damage_signatures;
  falcon_fpga_device* device;
  EXPECT_OK(falcon_fpga_open_transport(&faulty, NULL, &device));
  is_broken = 1;
  EXPECT_ERROR(INTEGRITY, falcon_fpga_check_health(device));
  is_broken = 0;
  EXPECT_OK(falcon_fpga_check_health(device));
  EXPECT(retired_signers(device) == 1);
  EXPECT_OK(falcon_fpga_self_test(device));
  EXPECT(retired_signers(device) == 0);
  EXPECT_OK(falcon_fpga_close(device));
}

static int give_up(void) { return 1; }

static void a_language_can_end_a_call_that_waits(void) {
  static const uint8_t long_message[100000];
  falcon_fpga_device* device;
  falcon_fpga_stream* stream;
  falcon_fpga_signer* const signer = open_with_key(NULL, &device);
  batch_of(signer, 0, MANY);
  EXPECT_OK(falcon_fpga_sign_init(signer, PADDED, &stream));
  falcon_fpga_on_wait(give_up);
  EXPECT_ERROR(CANCELLED, falcon_fpga_sign_many(device, requests, MANY));
  EXPECT_ERROR(CANCELLED, falcon_fpga_update(stream, long_message, sizeof long_message));
  falcon_fpga_on_wait(NULL);
  EXPECT_OK(sign(signer));
  falcon_fpga_stream_free(stream);
  EXPECT_OK(falcon_fpga_close(device));
}

static void a_child_can_only_close(void) {
  falcon_fpga_device* device;
  falcon_fpga_stream* stream;
  falcon_fpga_signer* const signer = open_with_key(NULL, &device);
  size_t bytes = 666;
  EXPECT_OK(falcon_fpga_sign_init(signer, PADDED, &stream));
  const pid_t child = fork();
  if (child == 0) {
    EXPECT_ERROR(BUSY, falcon_fpga_sign_final(stream, signatures[0], &bytes));
    EXPECT(strstr(falcon_fpga_last_error(), "the stream belongs") != NULL);
    EXPECT_ERROR(BUSY, sign(signer));
    falcon_fpga_stream_free(stream);
    _exit(falcon_fpga_close(device));
  }
  int status;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
  EXPECT_OK(falcon_fpga_sign_final(stream, signatures[0], &bytes));
  EXPECT_OK(falcon_fpga_close(device));
  falcon_fpga_stream_free(stream);
}

int main(void) {
  falcon_fpga_device* device;
  EXPECT_OK(falcon_fpga_open("model", NULL, &device));
  make_identity(device, &alice);
  EXPECT_OK(falcon_fpga_close(device));
  handles_go_in_any_order();
  shutting_down_leaves_handles_valid();
  a_batch_stops_and_keeps_what_is_done();
  no_random_byte_outlives_its_call();
  a_short_batch_overtakes_a_long_one();
  a_barrier_comes_before_each_write();
  only_a_self_test_puts_a_core_back();
  a_language_can_end_a_call_that_waits();
  a_child_can_only_close();
  puts("passed");
  return 0;
}
