// falcon-fpga-server: one accelerator for many processes. docs/server.md is its manual.
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "server.h"
#include "socket_file.h"

namespace falcon_server {
namespace {

void raise_to_hard_limit(int resource) {
  rlimit limit;
  if (getrlimit(resource, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(resource, &limit);
}

// A process that is not dumpable also cannot be traced or read by others of its user.
void prepare_process() {
  const rlimit none{0, 0};
  // GUARD: no_core_dumps
  if (setrlimit(RLIMIT_CORE, &none) || prctl(PR_SET_DUMPABLE, 0)) {
    err(1, "cannot switch off core dumps");
  }
  raise_to_hard_limit(RLIMIT_MEMLOCK);
  raise_to_hard_limit(RLIMIT_NOFILE);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  mask_signals(SIG_BLOCK);
  // libuv must not be given the numbers of the standard streams, and the log must reach no client.
  for (int number = 0; number <= STDERR_FILENO; number++) {
    if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_RDWR) != number) std::exit(1);
  }
}

// Each request's buffers would otherwise be fresh pages from the kernel, and each worker would take
// 72 MiB of addresses for a heap and a stack.
void economize_on_memory() {
  mallopt(M_MMAP_THRESHOLD, 2 * MAX_REPLY_BYTES);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t threads;
  pthread_attr_init(&threads);
  pthread_attr_setstacksize(&threads, 2 << 20);
  pthread_setattr_default_np(&threads);
  pthread_attr_destroy(&threads);
}

falcon_fpga_device* open_device(const Options& options, bool checks) {
  // GUARD: lock_keys
  falcon_fpga_options settings = {sizeof settings, FALCON_FPGA_LOCK_KEYS, options.timeout_ms};
  if (!checks) settings.flags |= FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN;
  falcon_fpga_device* device = nullptr;
  check(falcon_fpga_open(options.backend, &settings, &device));
  return device;
}

void serve(const Options& options) {
  falcon_fpga_device* device = open_device(options, !options.skip_verify_after_sign);
  // A design that cannot check still serves the clients that say they need no check.
  if (!options.skip_verify_after_sign && !info_of(device).verifiers) {
    check(falcon_fpga_close(device));
    device = open_device(options, false);
  }
  SocketFile socket(options);
  Server(options, device, socket).run();
  check(falcon_fpga_close(device));
}

}  // namespace
}  // namespace falcon_server

int main(int argc, char** argv) {
  const falcon_server::Options options = falcon_server::parse_options(argc, argv);
  falcon_server::prepare_process();
  falcon_server::economize_on_memory();
  try {
    falcon_server::serve(options);
  } catch (const std::exception& failure) {
    errx(1, "%s", failure.what());
  }
  return 0;
}
