/* exit_test HOW: ends with a key loaded on the model, which plays a board. It prints a line for
 * each abort, which is what wipes the cores. */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "errors.h"
#include "expect.h"
#include "falcon_registers.h"
#include "transports/transports.h"

static falcon_fpga_transport model;
static falcon_fpga_device* device;
static identity alice;
static int is_watching, exits_in_callback;

static int watch(void* context, uint32_t offset, uint32_t value) {
  if (exits_in_callback) exit(0);
  if (is_watching && offset == REGISTER(control)) puts("wiped");
  return model.write32(context, offset, value);
}

static falcon_fpga_status sign(void) {
  uint8_t signature[666];
  size_t bytes = sizeof signature;
  TRY(falcon_fpga_sign(alice.signer, FALCON_FPGA_FORMAT_PADDED, "m", 1, signature, &bytes));
  return verify_as(device, &alice, "m", 1, signature, bytes);
}

static void* sign_until_refused(void* unused) {
  while (!sign()) continue;
  return unused;
}

static void sign_last(void) { puts(sign() ? "refused" : "signed"); }

int main(int count, char** arguments) {
  const char* const how = arguments[count - 1];
  if (strcmp(how, "after_handler") == 0) atexit(sign_last);
  EXPECT_OK(open_model((const char* const[MAX_SETTINGS]){0}, &model));
  falcon_fpga_transport board = model;
  board.size = sizeof board;
  board.name = "board";
  board.write32 = watch;
  board.register_address = 0xA0000000;
  EXPECT_OK(falcon_fpga_open_transport(&board, NULL, &device));
  make_identity(device, &alice);
  is_watching = 1;
  pthread_t thread;
  if (strcmp(how, "closed") == 0) EXPECT_OK(falcon_fpga_shut_down(device));
  if (strcmp(how, "busy") == 0) EXPECT(!pthread_create(&thread, NULL, sign_until_refused, NULL));
  if (strcmp(how, "child") == 0) {
    if (!fork()) exit(0);
    wait(NULL);
  }
  exits_in_callback = strcmp(how, "in_callback") == 0;
  if (strcmp(how, "closed") != 0) EXPECT_OK(sign());
  return 0;
}
