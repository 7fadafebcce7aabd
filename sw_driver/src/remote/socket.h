/* The client's end of the server's socket. */
#ifndef FALCON_DRIVER_REMOTE_SOCKET_H_
#define FALCON_DRIVER_REMOTE_SOCKET_H_

#include <stdbool.h>
#include <sys/types.h>
#include <sys/un.h>

#include "remote/protocol.h"
#include "service.h"

typedef struct {
  struct sockaddr_un socket;
  uid_t owner; /* who may run the server */
  bool trusts_root, waives_check;
  unsigned patience_ms; /* for a server that shows no sign of life */
} server_address;

/* `owner` is a user's name or number, or NULL for this process's user or root. */
falcon_fpga_status resolve_address(const char* path, const char* owner,
                                   const falcon_fpga_options* options, server_address* address);

/* Connects a new socket, and checks who is listening. */
falcon_fpga_status connect_to_owner(int socket, const server_address* address);

#endif /* FALCON_DRIVER_REMOTE_SOCKET_H_ */
