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
  TRY(begin_call(device));
  return end_call(device, device->service->describe(device->backend, info));
}

falcon_fpga_status falcon_fpga_server_report(falcon_fpga_device* device, char* json,
                                             size_t* json_bytes) {
  REQUIRE(device, "the device");
  TRY(check_output(json, json_bytes, 0, "the report"));
  if (!device->service->report) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "only the server backend has a report");
  }
  TRY(begin_call(device));
  return end_call(device, device->service->report(device->backend, json, json_bytes));
}

falcon_fpga_status falcon_fpga_clock_cycles(falcon_fpga_device* device, uint64_t* cycles) {
  REQUIRE(device && cycles, "the device or the place for the count");
  *cycles = 0;
  TRY(begin_call(device));
  return end_call(device, device->service->clock_cycles(device->backend, cycles));
}

falcon_fpga_status falcon_fpga_loopback(falcon_fpga_device* device, const void* in, void* out,
                                        size_t bytes) {
  set_last_cycles(0);
  TRY(check_input(in, bytes, "the input"));
  TRY(check_input(out, bytes, "the output"));
  TRY(begin_call(device));
  return end_call(device, device->service->loopback(device->backend, (span){in, bytes}, out));
}

falcon_fpga_status falcon_fpga_run_job(falcon_fpga_device* device, const void* job,
                                       size_t job_bytes, void* result, size_t* result_bytes) {
  set_last_cycles(0);
  REQUIRE(device && job, "the device or the job");
  TRY(check_output(result, result_bytes, 0, "the result"));
  TRY(begin_call(device));
  return end_call(device, device->service->run_job(device->backend, (span){job, job_bytes}, result,
                                                   result_bytes));
}

static falcon_fpga_status test_device(falcon_fpga_device* device, bool reinstates) {
  set_last_cycles(0);
  TRY(begin_call(device));
  return end_call(device, device->service->self_test(device->backend, reinstates));
}

falcon_fpga_status falcon_fpga_self_test(falcon_fpga_device* device) {
  return test_device(device, true);
}

falcon_fpga_status falcon_fpga_check_health(falcon_fpga_device* device) {
  return test_device(device, false);
}

falcon_fpga_status falcon_fpga_zeroize(falcon_fpga_device* device) {
  set_last_cycles(0);
  TRY(begin_call(device));
  return end_call(device, device->service->zeroize(device->backend));
}
