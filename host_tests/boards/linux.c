/* What the driver asks of the kernel, after Linux's uio.c and uio_pdrv_genirq.c, and u-dma-buf 5.5.
 *
 * A UIO device polls as readable while its count of interrupts is unread, and wakes its waiters at
 * each one. So does an eventfd, which plays it here under this machine's real epoll. /dev/uio0 is
 * PYNQ's `fabric`, behind the axi_intc; any other is wired straight to the design. */
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "board.h"

/* Assumed, as in scripts/reports/host_cost.py; and 10 µs from an interrupt to the woken thread. */
enum { CYCLES_OF_A_SYSTEM_CALL = 300, CYCLES_TO_WAKE = 2000 };
enum { ACKNOWLEDGE = 0x0C, SET_ENABLE = 0x10, MASTER_ENABLE = 0x1C }; /* of PG099 */

static int uio = -1, buffer = -1, timer = -1;
static bool is_masked, is_behind_controller, is_latched, is_enabled, buffer_is_cached;
static uint64_t timer_cycles;
uint32_t interrupt_controller[1024];

void* board_interrupt_controller(void) { return interrupt_controller; }

void board_write_controller(uint32_t offset, uint32_t value) {
  assert(value == 1 && (offset == ACKNOWLEDGE || offset == SET_ENABLE));
  board.accesses++;
  is_enabled |= offset == SET_ENABLE;
  is_latched &= offset != ACKNOWLEDGE;
}

bool deliver_interrupt(void) {
  is_latched |= irq_is_high();
  const bool from_controller =
      is_latched && is_enabled && interrupt_controller[MASTER_ENABLE / 4] == 3;
  const bool is_raised = is_behind_controller ? from_controller : irq_is_high();
  if (uio < 0 || is_masked || !is_raised || board.loses_interrupts) return false;
  is_masked = true;
  board.interrupts++;
  /* Callgrind would count the system call of eventfd_write against the driver. */
  return syscall(SYS_write, uio, &(uint64_t){1}, 8) == 8;
}

static void enter_kernel(void) {
  board.system_calls++;
  pass_time(CYCLES_OF_A_SYSTEM_CALL, false);
}

static uint64_t in_cycles(const struct timespec* time) {
  return (time->tv_sec * UINT64_C(1000000) + time->tv_nsec / 1000) * CYCLES_PER_MICROSECOND;
}

static void await(int events, uint64_t cycles) {
  enter_kernel();
  if (!cycles || poll(&(struct pollfd){.fd = events, .events = POLLIN}, 1, 0)) return;
  pass_time(cycles, true);
  pass_time(CYCLES_TO_WAKE, false);
}

/* With quirk-mmap, which is u-dma-buf's default on Arm. */
static bool maps_cached(const char* path, int flags) {
  char attribute[PATH_MAX], line[8] = "";
  snprintf(attribute, sizeof attribute, "%.*s/sys/class/u-dma-buf/falcon-dma/sync_mode",
           (int)(strlen(path) - strlen("/dev/falcon-dma")), path);
  FILE* const file = fopen(attribute, "r");
  if (!file || !fgets(line, sizeof line, file)) abort();
  fclose(file);
  const long mode = strtol(line, NULL, 0), kind = mode & 4 || flags & O_SYNC ? mode & 3 : 0;
  assert(kind != 1 && "the buffer is mapped as device memory");
  return kind == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define REAL(name) __typeof__(name) __real_##name
REAL(open);
REAL(close);
REAL(mmap);
REAL(read);
REAL(write);
REAL(ppoll);
REAL(epoll_wait);
REAL(clock_gettime);

int __wrap_open(const char* path, int flags, mode_t mode) {
  if (strstr(path, "/dev/uio")) {
    is_behind_controller = strstr(path, "/dev/uio0");
    is_masked = true; /* as the last user may have left it */
    is_enabled = false;
    return uio = eventfd(0, EFD_CLOEXEC);
  }
  const int file = __real_open(path, flags, mode);
  if (strstr(path, "/dev/falcon-dma")) buffer = file, buffer_is_cached = maps_cached(path, flags);
  return file;
}

int __wrap_close(int file) {
  if (file == uio) uio = -1;
  if (file == buffer) buffer = -1;
  if (file == timer) timer = -1;
  return __real_close(file);
}

void* __wrap_mmap(void* start, size_t bytes, int rights, int flags, int file, off_t offset) {
  if (file >= 0 && file == buffer) return board_map_memory(0, bytes, buffer_is_cached);
  if (file >= 0 && file == uio) flags |= MAP_ANONYMOUS, file = -1;
  return __real_mmap(start, bytes, rights, flags, file, offset);
}

__attribute__((noinline)) static ssize_t board_unmask(const void* data, size_t bytes) {
  enter_kernel();
  if (bytes != 4) return errno = EINVAL, -1;
  is_masked = !*(const int32_t*)data;
  deliver_interrupt();
  return 4;
}

ssize_t __wrap_write(int file, const void* data, size_t bytes) {
  return file == uio ? board_unmask(data, bytes) : __real_write(file, data, bytes);
}

__attribute__((noinline, disable_tail_calls)) static int board_wait_for_events(
    int events, struct epoll_event* found, int most, int milliseconds) {
  await(events, UINT64_C(1000) * CYCLES_PER_MICROSECOND * milliseconds);
  return __real_epoll_wait(events, found, most, 0);
}

int __wrap_epoll_wait(int events, struct epoll_event* found, int most, int milliseconds) {
  return board_wait_for_events(events, found, most, milliseconds);
}

/* The thread's timer slack makes this one 50 µs late. A timerfd has none. */
int __wrap_ppoll(struct pollfd* files, nfds_t count, const struct timespec* limit,
                 const sigset_t* signals) {
  await(files->fd, in_cycles(limit) + UINT64_C(50) * CYCLES_PER_MICROSECOND);
  return __real_ppoll(files, count, &(struct timespec){0}, signals);
}

__attribute__((noinline)) static int board_set_timer(int file, const struct itimerspec* times) {
  enter_kernel();
  timer = file, timer_cycles = in_cycles(&times->it_value);
  assert(timer_cycles && "a time of 0 stops the timer, and the read would never return");
  return 0;
}

int __wrap_timerfd_settime(int file, int flags, const struct itimerspec* times, void* before) {
  assert(!flags && !before);
  return board_set_timer(file, times);
}

__attribute__((noinline)) static ssize_t board_sleep(void) {
  enter_kernel();
  pass_time(timer_cycles + CYCLES_TO_WAKE, false);
  return sizeof(uint64_t);
}

ssize_t __wrap_read(int file, void* data, size_t bytes) {
  return file == timer ? board_sleep() : __real_read(file, data, bytes);
}

/* On a board the vDSO answers this. Under valgrind it would count as a system call. */
__attribute__((noinline)) static int board_tell_time(clockid_t clock, struct timespec* time) {
  return __real_clock_gettime(clock, time);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec* time) {
  return board_tell_time(clock, time);
}
/* NOLINTEND(bugprone-reserved-identifier) */
