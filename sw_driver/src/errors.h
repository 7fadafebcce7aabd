/* What the calling thread's last call left behind: its error and its cycles. */
#ifndef FALCON_DRIVER_ERRORS_H_
#define FALCON_DRIVER_ERRORS_H_

#include <pthread.h>
#include <stdbool.h>

#include "falcon_fpga.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { ERROR_TEXT_BYTES = FALCON_FPGA_ERROR_TEXT_BYTES };

#define TRY(call)                              \
  do {                                         \
    const falcon_fpga_status tried = (call);   \
    if (tried != FALCON_FPGA_OK) return tried; \
  } while (0)

/* Sets falcon_fpga_last_error(), which may be one of the arguments, and returns `status`. */
falcon_fpga_status fail(falcon_fpga_status status, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for a falcon_job_status that the hardware reported. */
falcon_fpga_status fail_for_job_status(unsigned job_status);

/* A status with its cause, kept for later or for another thread. */
typedef struct {
  falcon_fpga_status status;
  char error[ERROR_TEXT_BYTES];
} outcome;

/* Keeps `status` and this thread's last error, unless `kept` holds a failure already. */
void keep_first_failure(outcome* kept, falcon_fpga_status status);
/* Returns the kept status, with its cause as this thread's last error. */
falcon_fpga_status recall(const outcome* kept);

falcon_fpga_status fail_as_closed(const char* what);
falcon_fpga_status fail_for_lack_of_memory(void);

void set_last_cycles(uint64_t cycles);

/* Argument checks; `what` names the argument in the error. */
#define REQUIRE(pointer, what)                                                     \
  do {                                                                             \
    if (!(pointer)) return fail(FALCON_FPGA_ERROR_ARGUMENT, "%s is NULL", (what)); \
  } while (0)
falcon_fpga_status check_output(const void* data, const size_t* capacity, size_t needed,
                                const char* what);
falcon_fpga_status check_degree(unsigned degree);
falcon_fpga_status check_seed(const void* seed, size_t bytes);

/* A caller's structure, which starts with its size. */
falcon_fpga_status check_structure(const void* structure, size_t size, const char* what);

/* For the end of the process, when the calling thread itself may hold the lock: gives up soon. */
bool lock_briefly(pthread_mutex_t* lock);

uint64_t system_microseconds(void);
/* False if that clock reached the deadline first. */
bool wait_until(pthread_cond_t* wake, pthread_mutex_t* lock, uint64_t deadline);

falcon_fpga_status fill_random(void* out, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_DRIVER_ERRORS_H_ */
