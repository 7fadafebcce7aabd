#include "errors.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "common/job_format.h"

/* GUARD: error_of_each_thread */
static _Thread_local char last_error[ERROR_TEXT_BYTES];
static _Thread_local uint64_t last_cycles;

const char* falcon_fpga_version(void) { return FALCON_FPGA_VERSION; }
const char* falcon_fpga_last_error(void) { return last_error; }
uint64_t falcon_fpga_last_cycles(void) { return last_cycles; }
void set_last_cycles(uint64_t cycles) { last_cycles = cycles; }

const char* falcon_fpga_status_text(falcon_fpga_status status) {
  static const char* const texts[] = {
      [FALCON_FPGA_OK] = "success",
      [FALCON_FPGA_INVALID_SIGNATURE] = "invalid signature",
      [FALCON_FPGA_ERROR_ARGUMENT] = "bad argument",
      [FALCON_FPGA_ERROR_KEY] = "key refused",
      [FALCON_FPGA_ERROR_SHORT_BUFFER] = "output buffer too short",
      [FALCON_FPGA_ERROR_NO_CORE] = "core missing from the design",
      [FALCON_FPGA_ERROR_BACKEND] = "backend unavailable",
      [FALCON_FPGA_ERROR_BUSY] = "device busy",
      [FALCON_FPGA_ERROR_BITSTREAM] = "wrong bitstream",
      [FALCON_FPGA_ERROR_TIMEOUT] = "time-out",
      [FALCON_FPGA_ERROR_BUS] = "bus error",
      [FALCON_FPGA_ERROR_RESET] = "device reset",
      [FALCON_FPGA_ERROR_JOB] = "malformed job",
      [FALCON_FPGA_ERROR_INTEGRITY] = "fault detected",
      [FALCON_FPGA_ERROR_SYSTEM] = "operating system failure",
      [FALCON_FPGA_ERROR_CANCELLED] = "cancelled",
      [FALCON_FPGA_ERROR_CLOSED] = "closed",
  };
  return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

falcon_fpga_status fail(falcon_fpga_status status, const char* format, ...) {
  char text[ERROR_TEXT_BYTES] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(last_error, text, sizeof text);
  return status;
}

falcon_fpga_status falcon_fpga_fail(falcon_fpga_status status, const char* text) {
  if (!text) text = "";
  const size_t length = strnlen(text, ERROR_TEXT_BYTES - 1);
  memmove(last_error, text, length);
  last_error[length] = '\0';
  return status;
}

void keep_first_failure(outcome* kept, falcon_fpga_status status) {
  if (!status || kept->status) return;
  kept->status = status;
  memcpy(kept->error, last_error, sizeof last_error);
}

falcon_fpga_status recall(const outcome* kept) {
  return kept->status ? falcon_fpga_fail(kept->status, kept->error) : FALCON_FPGA_OK;
}

falcon_fpga_status fail_as_closed(const char* what) {
  return fail(FALCON_FPGA_ERROR_CLOSED, "the %s is closed", what);
}

falcon_fpga_status fail_for_lack_of_memory(void) {
  return falcon_fpga_fail(FALCON_FPGA_ERROR_SYSTEM, "out of memory");
}

typedef struct {
  const char* name;
  falcon_fpga_status status;
  const char* cause;
} job_error;

#define ON(name, status, cause) [FALCON_STATUS_##name] = {#name, FALCON_FPGA_##status, cause}
static const job_error job_errors[] = {
    ON(BAD_VERSION, ERROR_JOB, "the job's version is unknown"),
    ON(BAD_OPCODE, ERROR_JOB, "the job's opcode is unknown"),
    ON(BAD_FLAGS, ERROR_JOB, "the job's flags do not suit its opcode"),
    ON(BAD_FORMAT, ERROR_JOB, "the job's signature format is unknown"),
    ON(BAD_DEGREE, ERROR_KEY, "the key's degree is neither 512 nor 1024"),
    ON(BAD_SECTION, ERROR_JOB,
       "a section of the job is missing, unexpected or of the wrong length"),
    ON(BAD_CONTEXT, ERROR_JOB, "the job's hash context is damaged"),
    ON(BAD_KEY_HANDLE, ERROR_JOB, "a key cannot be loaded under handle 0"),
    ON(KEY_NOT_LOADED, ERROR_JOB, "the signing core holds no key with the job's handle"),
    ON(NO_SUCH_SCHEME, ERROR_NO_CORE, "this design was built without the key's signature scheme"),
    ON(KEY_HEADER, ERROR_KEY, "the key's header byte is not that of this kind of key"),
    ON(KEY_LENGTH, ERROR_KEY, "the key's length does not match the degree in its header"),
    ON(KEY_COEFFICIENT, ERROR_KEY, "a coefficient of the key is out of range"),
    ON(KEY_NOT_INVERTIBLE, ERROR_KEY, "the private key's f is not invertible modulo q"),
    ON(KEY_NOT_NTRU, ERROR_KEY, "the private key does not satisfy the NTRU equation"),
    ON(KEY_OUT_OF_RANGE, ERROR_KEY,
       "the private key's tree has a leaf outside the sampler's range"),
    ON(SIGNATURE_HEADER, INVALID_SIGNATURE,
       "the signature's header byte does not match the key's degree or the format"),
    ON(SIGNATURE_ENCODING, INVALID_SIGNATURE, "the signature's encoding or length is invalid"),
    ON(SIGNATURE_MISMATCH, INVALID_SIGNATURE, "the signature does not match this key and message"),
    ON(RETRY_LIMIT, ERROR_INTEGRITY, "the core reached its limit of retries"),
    ON(KEY_INTEGRITY, ERROR_INTEGRITY, "the expanded key failed its parity check and was wiped"),
    ON(NO_SUCH_CORE, ERROR_NO_CORE, "this design does not have the core that the job names"),
    ON(JOB_LENGTH, ERROR_JOB, "the job's length disagrees with its header"),
    ON(BAD_ADDRESS, ERROR_BUS, "a buffer's bus address is misaligned or overflows"),
    ON(RESULT_TOO_LARGE, ERROR_SHORT_BUFFER, "the result does not fit its buffer"),
    ON(BUS_READ_ERROR, ERROR_BUS, "memory answered a read of the job with SLVERR or DECERR"),
    ON(BUS_WRITE_ERROR, ERROR_BUS, "memory answered a write of the result with SLVERR or DECERR"),
    ON(BAD_DESCRIPTOR, ERROR_BUS, "the job's descriptor could not be read, or is malformed"),
    ON(CHECK_FAILED, ERROR_INTEGRITY, "the new signature failed verification and was withheld"),
};
#undef ON

falcon_fpga_status fail_for_job_status(unsigned job_status) {
  if (job_status >= sizeof job_errors / sizeof *job_errors || !job_errors[job_status].name) {
    return fail(FALCON_FPGA_ERROR_JOB, "the hardware reported the unknown status 0x%02x",
                job_status);
  }
  const job_error* error = &job_errors[job_status];
  /* A verdict is for end users, who have no use for the hardware's code. */
  if (error->status == FALCON_FPGA_INVALID_SIGNATURE)
    return falcon_fpga_fail(error->status, error->cause);
  return fail(error->status, "%s (%s)", error->cause, error->name);
}

falcon_fpga_status check_output(const void* data, const size_t* capacity, size_t needed,
                                const char* what) {
  if (!capacity || (!data && *capacity)) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the buffer for %s, or its size, is NULL", what);
  }
  /* GUARD: short_buffer */
  if (*capacity < needed) {
    return fail(FALCON_FPGA_ERROR_SHORT_BUFFER, "%s needs %zu bytes, and its buffer has %zu", what,
                needed, *capacity);
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status check_degree(unsigned degree) {
  if (degree == 512 || degree == 1024) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_ARGUMENT, "the degree must be 512 or 1024, not %u", degree);
}

falcon_fpga_status check_seed(const void* seed, size_t bytes) {
  if (!bytes || bytes > FALCON_FPGA_MAX_SEED_BYTES) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a seed has 1 to %u bytes, not %zu",
                FALCON_FPGA_MAX_SEED_BYTES, bytes);
  }
  REQUIRE(seed, "the seed");
  return FALCON_FPGA_OK;
}

falcon_fpga_status check_structure(const void* structure, size_t size, const char* what) {
  REQUIRE(structure, what);
  if (*(const size_t*)structure == size) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_ARGUMENT,
              "the size in %s is not set, or comes from another release's header", what);
}

bool lock_briefly(pthread_mutex_t* lock) {
  for (int milliseconds = 0; pthread_mutex_trylock(lock) != 0; milliseconds++) {
    if (milliseconds == 100) return false;
    usleep(1000);
  }
  return true;
}

uint64_t system_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

bool wait_until(pthread_cond_t* wake, pthread_mutex_t* lock, uint64_t deadline) {
  const struct timespec limit = {(time_t)(deadline / 1000000), (long)(deadline % 1000000 * 1000)};
  return pthread_cond_clockwait(wake, lock, CLOCK_MONOTONIC, &limit) != ETIMEDOUT;
}

falcon_fpga_status fill_random(void* out, size_t bytes) {
  for (size_t filled = 0; filled < bytes;) {
    const ssize_t drawn = getrandom((uint8_t*)out + filled, bytes - filled, 0);
    if (drawn < 0 && errno != EINTR) {
      return fail(FALCON_FPGA_ERROR_SYSTEM, "the operating system gave no randomness: %s",
                  strerror(errno));
    }
    if (drawn > 0) filled += (size_t)drawn;
  }
  return FALCON_FPGA_OK;
}
