// A client's calls on the whole device.
#include <err.h>

#include <algorithm>

#include "client.h"

namespace falcon_server {

void DeviceCalls::start() {
  const Options& options = client_.server.options;
  switch (request_.header.code) {
    case ASK_CLOCK:
      return read_clock();
    case ASK_LOOPBACK:
      return loopback();
    case ASK_SELF_TEST:
      return self_test();
    case ASK_ZEROIZE:
      // GUARD: refuse_zeroize
      if (!options.allow_zeroize) throw switched_off("to zeroize", "--allow-zeroize");
      return run([this] {
        check(falcon_fpga_zeroize(client_.server.device));
        reply_.header.value = falcon_fpga_last_cycles();
      });
    case ASK_RUN_JOB:
      // GUARD: refuse_raw_jobs
      if (!options.allow_raw_jobs) throw switched_off("raw jobs", "--allow-raw-jobs");
      // GUARD: no_raw_jobs_beside_named_keys
      if (options.keys) {
        throw Refusal(FALCON_FPGA_ERROR_BACKEND,
                      "a server with --keys runs no raw job, which could sign with any of them");
      }
      return run_job();
    default:
      return generate_keypair();
  }
}

void DeviceCalls::read_clock() {
  run([this] {
    uint64_t now = 0;
    check(falcon_fpga_clock_cycles(client_.server.device, &now));
    reply_.body = Buffer({reinterpret_cast<const char*>(&now), sizeof now});
  });
}

void DeviceCalls::loopback() {
  run([this] {
    const Buffer& in = request_.body;
    reply_.body = Buffer(in.size());
    check(falcon_fpga_loopback(client_.server.device, in.data(), reply_.body.data(), in.size()));
    reply_.header.value = falcon_fpga_last_cycles();
  });
}

// A fault that comes and goes would pass one of many tries, so trying is for the owner to choose.
void DeviceCalls::self_test() {
  // GUARD: owner_restores_cores
  const bool restores = request_.header.option && client_.connection.peer().is_owner();
  run([&server = client_.server, restores, process = client_.connection.peer().process] {
    if (!restores) return check(falcon_fpga_check_health(server.device));
    const auto retired = [&] {
      const falcon_fpga_info info = server.info();
      return info.retired_signers + info.retired_keygens + info.retired_verifiers;
    };
    const unsigned before = retired();
    const falcon_fpga_status status = falcon_fpga_self_test(server.device);
    const Refusal failure(status, falcon_fpga_last_error());
    if (retired() < before) warnx("the self-test of process %d put retired cores back", process);
    if (status) throw Refusal(failure);
  });
}

void DeviceCalls::run_job() {
  run([this] {
    size_t size = std::min<size_t>(request_.header.option, MAX_BODY_BYTES);
    reply_.body = Buffer::secret(size);
    check(falcon_fpga_run_job(client_.server.device, request_.body.data(), request_.body.size(),
                              reply_.body.data(), &size));
    reply_.body.shorten(size);
    reply_.header.value = falcon_fpga_last_cycles();
  });
}

void DeviceCalls::generate_keypair() {
  const auto generate = [this] {
    const unsigned degree = request_.header.option;
    if (request_.header.value > FALCON_FPGA_SCHEME_SOLMAE) throw malformed("an unknown scheme");
    size_t private_bytes = FALCON_FPGA_PRIVATE_KEY_BYTES(degree);
    size_t public_bytes = FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
    reply_.body = Buffer::secret(private_bytes + public_bytes);
    check(falcon_fpga_generate_scheme_keypair(
        client_.server.device, static_cast<falcon_fpga_scheme>(request_.header.value), degree,
        request_.body.data(), request_.body.size(), reply_.body.data(), &private_bytes,
        reply_.body.data() + private_bytes, &public_bytes));
    reply_.header.value = falcon_fpga_last_cycles();
  };
  run(generate, [this] { client_.server.statistics.generated_keys++; });
}

}  // namespace falcon_server
