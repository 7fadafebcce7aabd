/* Devices and signers as callers hold them. Each is freed with its last reference: the caller's
 * handle, a call under way, or something that was made from it. */
#ifndef FALCON_DRIVER_HANDLES_H_
#define FALCON_DRIVER_HANDLES_H_

#include <stdatomic.h>
#include <sys/queue.h>
#include <sys/types.h>

#include "service.h"

/* Tells a process from its children, even from one that is given the same process id. */
typedef struct {
  pid_t id;
  unsigned forks;
} process;

process this_process(void);
bool is_this_process(process owner);
/* An error unless this is `owner`. `what` names the handle. */
falcon_fpga_status check_process(process owner, const char* what);

struct falcon_fpga_signer {
  signing_key key;
  falcon_fpga_device* device;
  atomic_size_t references;
  atomic_bool is_closed;
  LIST_ENTRY(falcon_fpga_signer) siblings;
};

struct falcon_fpga_device {
  const service* service;
  void* backend;
  process owner;
  bool locks_keys;
  atomic_size_t references;
  atomic_bool is_closed;
  atomic_bool shut_down_is_due; /* it was asked for from inside a transport's callback */
  LIST_HEAD(, falcon_fpga_signer) signers;
  LIST_ENTRY(falcon_fpga_device) siblings;
};

/* Takes the connection over, also when it fails. */
falcon_fpga_status make_device(connection connected, bool locks_keys, falcon_fpga_device** device);

void hold_device(falcon_fpga_device* device);
void hold_signer(falcon_fpga_signer* signer);
void release_signer(falcon_fpga_signer* signer);

/* Every call on a device starts with begin_call and, unless that fails, returns through end_call,
 * which passes `status` on. */
falcon_fpga_status begin_call(falcon_fpga_device* device);
falcon_fpga_status end_call(falcon_fpga_device* device, falcon_fpga_status status);

/* A whole call that is just one function of the service. */
#define CALL_SERVICE(device, function, ...) \
  (begin_call(device)                       \
       ?: end_call(device, (device)->service->function((device)->backend, ##__VA_ARGS__)))

/* A signer with a copy of the key or else the name, which the service has loaded. Only during a
 * call. */
falcon_fpga_status make_signer(falcon_fpga_device* device, span private_key, const char* name,
                               falcon_fpga_signer** signer);

/* Closes the signer. An earlier failure, `status`, is kept with its cause. */
falcon_fpga_status close_signer_after(falcon_fpga_signer* signer, falcon_fpga_status status);

/* Around a service's work on a batch. First, an error if the batch as a whole is malformed. It is
 * then left untouched. */
falcon_fpga_status check_batch(const falcon_fpga_batch* batch);

/* Clears the outputs, refuses bad requests, makes the others pending and holds their signers. */
void open_batch(const falcon_fpga_device* device, falcon_fpga_batch* batch);

/* Lets go of the signers, and counts the answers. */
void close_batch(falcon_fpga_batch* batch);

#endif /* FALCON_DRIVER_HANDLES_H_ */
