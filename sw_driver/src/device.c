/* The public calls on a whole device. */
#include "handles.h"

static const falcon_fpga_options default_options = {.size = sizeof default_options};

static falcon_fpga_status check_opening(const falcon_fpga_options* options,
                                        falcon_fpga_device** device) {
  REQUIRE(device, "the place for the device");
  TRY(check_structure(options, sizeof *options, "the options"));
  if (options->flags & ~(uint32_t)(FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN | FALCON_FPGA_LOCK_KEYS)) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the options have unknown flags");
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status falcon_fpga_open(const char* backend, const falcon_fpga_options* options,
                                    falcon_fpga_device** device) {
  if (device) *device = NULL;
  if (!options) options = &default_options;
  TRY(check_opening(options, device));
  connection connected;
  TRY(open_backend(backend, options, &connected));
  return make_device(connected, options->flags & FALCON_FPGA_LOCK_KEYS, device);
}

falcon_fpga_status falcon_fpga_open_transport(const falcon_fpga_transport* transport,
                                              const falcon_fpga_options* options,
                                              falcon_fpga_device** device) {
  if (device) *device = NULL;
  if (!options) options = &default_options;
  TRY(check_structure(transport, sizeof *transport, "the transport"));
  const falcon_fpga_status refusal = check_opening(options, device);
  if (refusal) {
    if (transport->close) transport->close(transport->context, 0);
    return refusal;
  }
  connection connected;
  TRY(open_local(transport, options, &connected));
  return make_device(connected, options->flags & FALCON_FPGA_LOCK_KEYS, device);
}

falcon_fpga_status falcon_fpga_get_info(falcon_fpga_device* device, falcon_fpga_info* info) {
  TRY(check_structure(info, sizeof *info, "the info"));
  return CALL_SERVICE(device, describe, info);
}

falcon_fpga_status falcon_fpga_server_report(falcon_fpga_device* device, char* json,
                                             size_t* json_bytes) {
  REQUIRE(device, "the device");
  TRY(check_output(json, json_bytes, 0, "the report"));
  if (!device->service->report) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "only the server backend has a report");
  }
  return CALL_SERVICE(device, report, json, json_bytes);
}

falcon_fpga_status falcon_fpga_clock_cycles(falcon_fpga_device* device, uint64_t* cycles) {
  REQUIRE(device && cycles, "the device or the place for the count");
  *cycles = 0;
  return CALL_SERVICE(device, clock_cycles, cycles);
}

falcon_fpga_status falcon_fpga_loopback(falcon_fpga_device* device, const void* in, void* out,
                                        size_t bytes) {
  set_last_cycles(0);
  REQUIRE(in || !bytes, "the input");
  REQUIRE(out || !bytes, "the output");
  for (uint64_t cycles = 0;; bytes -= MOST_LOOPBACK_BYTES) {
    const span part = {in, bytes < MOST_LOOPBACK_BYTES ? bytes : MOST_LOOPBACK_BYTES};
    TRY(CALL_SERVICE(device, loopback, part, out));
    set_last_cycles(cycles += falcon_fpga_last_cycles());
    if (part.bytes == bytes) return FALCON_FPGA_OK;
    in = (const uint8_t*)in + part.bytes;
    out = (uint8_t*)out + part.bytes;
  }
}

falcon_fpga_status falcon_fpga_run_job(falcon_fpga_device* device, const void* job,
                                       size_t job_bytes, void* result, size_t* result_bytes) {
  set_last_cycles(0);
  REQUIRE(device && job, "the device or the job");
  TRY(check_output(result, result_bytes, 0, "the result"));
  return CALL_SERVICE(device, run_job, (span){job, job_bytes}, result, result_bytes);
}

falcon_fpga_status falcon_fpga_self_test(falcon_fpga_device* device) {
  set_last_cycles(0);
  return CALL_SERVICE(device, self_test, true);
}

falcon_fpga_status falcon_fpga_check_health(falcon_fpga_device* device) {
  set_last_cycles(0);
  return CALL_SERVICE(device, self_test, false);
}

falcon_fpga_status falcon_fpga_zeroize(falcon_fpga_device* device) {
  set_last_cycles(0);
  return CALL_SERVICE(device, zeroize);
}
