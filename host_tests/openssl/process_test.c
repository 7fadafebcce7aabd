/* The provider as a module in the life of a process. Usage: process_test SCENE [ARGUMENT] */
#include <fcntl.h>
#include <malloc.h>
#include <openssl/decoder.h>
#include <openssl/encoder.h>
#include <openssl/provider.h>
#include <openssl/x509.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

enum { THREADS = 8 };
static OSSL_PROVIDER* providers[2];
static EVP_PKEY* key;

static void load_providers(void) {
  providers[0] = OSSL_PROVIDER_load(NULL, "default");
  providers[1] = OSSL_PROVIDER_load(NULL, "falcon_fpga");
  EXPECT(providers[0] && providers[1]);
}

static void in_threads(void* (*run)(void*), void* argument) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    EXPECT(pthread_create(&threads[i], NULL, run, argument) == 0);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

/* Tells the test where we are, and waits for its line. */
static void pause_at(const char* place) {
  char line;
  EXPECT(puts(place) != EOF && fflush(stdout) == 0 && read(STDIN_FILENO, &line, 1) == 1);
}

/* ---- Loading and unloading ------------------------------------------------------------------ */

static void* load_in_own_context(void* together) {
  OSSL_LIB_CTX* const library = OSSL_LIB_CTX_new();
  EXPECT(OSSL_PROVIDER_load(library, "default"));
  pthread_barrier_wait(together);
  EXPECT(OSSL_PROVIDER_load(library, "falcon_fpga"));
  return NULL;
}

/* Only a process's first load adds the OIDs, so each try takes a new one. */
static void load_in_threads(const char* tries) {
  for (long left = strtol(tries, NULL, 10); left > 0; left--) {
    if (fork() == 0) {
      pthread_barrier_t together;
      pthread_barrier_init(&together, NULL, THREADS);
      in_threads(load_in_own_context, &together);
      _exit(0);
    }
    int status;
    EXPECT(wait(&status) > 0 && status == 0);
  }
}

static void load_use_and_unload(void) {
  OSSL_LIB_CTX* const library = OSSL_LIB_CTX_new();
  OSSL_PROVIDER* const provider = OSSL_PROVIDER_load(library, "falcon_fpga");
  EVP_PKEY_CTX* const maker = EVP_PKEY_CTX_new_from_name(library, "falcon512", NULL);
  EVP_PKEY* made = NULL;
  EXPECT(EVP_PKEY_keygen_init(maker) == 1 && EVP_PKEY_generate(maker, &made) == 1);
  EVP_PKEY_CTX* const signer = EVP_PKEY_CTX_new_from_pkey(library, made, NULL);
  signature result = {.bytes = sizeof result.data};
  EXPECT(EVP_PKEY_sign_init(signer) == 1);
  EXPECT(EVP_PKEY_sign(signer, result.data, &result.bytes, (const uint8_t*)"m", 1) == 1);
  EVP_PKEY_CTX_free(signer), EVP_PKEY_free(made), EVP_PKEY_CTX_free(maker);
  EXPECT(OSSL_PROVIDER_unload(provider));
  OSSL_LIB_CTX_free(library);
}

/* The test compares the process's memory at the two pauses. */
static void unload(const char* times) {
  EXPECT(setvbuf(stdout, NULL, _IONBF, 0) == 0);     /* or its buffer would count */
  for (int i = 0; i < 3; i++) load_use_and_unload(); /* OpenSSL and the C library keep tables */
  printf("%zu ", mallinfo2().uordblks + mallinfo2().hblkhd);
  pause_at("before");
  for (long left = strtol(times, NULL, 10); left > 0; left--) load_use_and_unload();
  printf("%zu ", mallinfo2().uordblks + mallinfo2().hblkhd);
  pause_at("after");
}

/* ---- Ending --------------------------------------------------------------------------------- */

static EVP_PKEY* idle_key; /* no context holds it, so freeing it reaches the provider */

static void free_everything(void) {
  EVP_PKEY_free(key), EVP_PKEY_free(idle_key);
  OSSL_PROVIDER_unload(providers[1]), OSSL_PROVIDER_unload(providers[0]);
}

/* NOLINTNEXTLINE(bugprone-signal-handler): programs do this, so it must work. */
static void exit_at_once(int signal_number) { exit(signal_number != SIGTERM); }

/* The test stops the server at the pause, so the signal finds this thread waiting for it. */
static void exit_in_handler(const char* order) {
  load_providers();
  key = generate_key("falcon512");
  idle_key = generate_key("falcon512");
  sign(idle_key, "m", 1);
  if (strstr(order, "loaded")) sign(key, "m", 1);
  if (strstr(order, "free")) atexit(free_everything);
  signal(SIGTERM, exit_at_once);
  pause_at("ready");
  for (;;) sign(key, "m", 1);
}

static void* sign_for_ever(void* context) {
  signature made;
  for (;;) {
    made.bytes = sizeof made.data;
    if (EVP_PKEY_sign(context, made.data, &made.bytes, (const uint8_t*)"m", 1) != 1) pause();
  }
}

static void exit_beside_threads(const char* unused) {
  (void)unused;
  /* OpenSSL's own clean-up pulls its tables from under threads that still use it. */
  OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
  load_providers();
  key = generate_key("falcon512");
  for (size_t i = 0; i < THREADS; i++) {
    pthread_t thread;
    EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    EXPECT(EVP_PKEY_sign_init(context) == 1 &&
           !pthread_create(&thread, NULL, sign_for_ever, context));
  }
  sign(key, "m", 1);
}

/* Each letter is a step: free the Key, free a Context in mid-stream, Unload, or clean up Openssl.
 */
static void shut_down(const char* order) {
  load_providers();
  key = generate_key("falcon512");
  EVP_MD_CTX* const context = start_signing(key);
  EXPECT(EVP_DigestSignUpdate(context, long_message(), LONG_BYTES) == 1);
  for (; *order; order++) {
    if (*order == 'K') EVP_PKEY_free(key);
    if (*order == 'C') EVP_MD_CTX_free(context);
    if (*order == 'U') OSSL_PROVIDER_unload(providers[1]), OSSL_PROVIDER_unload(providers[0]);
    if (*order == 'O') OPENSSL_cleanup();
  }
}

static void* time_out(void* unused) {
  EVP_MD_CTX* const context = start_signing(key);
  signature made = {.bytes = sizeof made.data};
  EXPECT(EVP_DigestSign(context, made.data, &made.bytes, (const uint8_t*)"m", 1) != 1);
  EXPECT(ERR_GET_REASON(ERR_peek_error()) == FALCON_FPGA_ERROR_TIMEOUT);
  if (failed_with("another thread")) puts("shared");
  return unused;
}

static void wait_for_a_frozen_server(const char* unused) {
  (void)unused;
  load_providers();
  key = generate_key("falcon512");
  pause_at("ready");
  in_threads(time_out, NULL);
  pause_at("done");
}

/* ---- Secrets -------------------------------------------------------------------------------- */

static int pause_for_passphrase(char* text, size_t room, size_t* bytes, const OSSL_PARAM* about,
                                void* unused) {
  (void)about, (void)unused;
  pause_at("encrypting");
  *bytes = (size_t)snprintf(text, room, "secret");
  return 1;
}

/* OpenSSL's own decoders free their copies of a key file without wiping them. */
static void free_and_wipe_for_openssl(void* memory, const char* file, int line) {
  (void)line;
  if (memory && !strstr(file, "sw_driver/")) explicit_bzero(memory, malloc_usable_size(memory));
  free(memory);
}

/* The test looks for the key at each pause. The program's own copy is gone before the first. */
static void hold_a_key(const char* path) {
  EXPECT(CRYPTO_set_mem_functions(NULL, NULL, free_and_wipe_for_openssl));
  load_providers();
  enum { ROOM = 8192 };
  uint8_t* const own = mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const ssize_t bytes = read(open(path, O_RDONLY), own, ROOM);
  key = bytes == 1281 ? EVP_PKEY_new_raw_private_key_ex(NULL, "falcon512", NULL, own, 1281)
                      : d2i_AutoPrivateKey(NULL, &(const uint8_t*){own}, bytes);
  EXPECT(key && munmap(own, ROOM) == 0);
  pause_at("read");
  EVP_PKEY* const copy = EVP_PKEY_dup(key);
  EXPECT(verifies(key, "m", 1, sign(copy, "m", 1)));
  pause_at("signed");
  OSSL_ENCODER_CTX* const encoder =
      OSSL_ENCODER_CTX_new_for_pkey(key, EVP_PKEY_KEYPAIR, "DER", NULL, NULL);
  EXPECT(OSSL_ENCODER_CTX_set_cipher(encoder, "AES-256-CBC", NULL) &&
         OSSL_ENCODER_CTX_set_passphrase_cb(encoder, pause_for_passphrase, NULL) &&
         OSSL_ENCODER_to_bio(encoder, BIO_new(BIO_s_null())));
  OSSL_ENCODER_CTX_free(encoder), EVP_PKEY_free(copy), EVP_PKEY_free(key);
  pause_at("freed");
}

/* The key reaches the test through a file, and through no memory of ours that stays. */
static void generate_a_key(const char* path) {
  load_providers();
  key = generate_key("falcon512");
  size_t bytes = 1281;
  const int file = open(path, O_RDWR | O_CREAT, 0600);
  EXPECT(ftruncate(file, (off_t)bytes) == 0);
  uint8_t* const own = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  EXPECT(EVP_PKEY_get_raw_private_key(key, own, &bytes) == 1 && munmap(own, bytes) == 0);
  pause_at("generated");
}

static void explain(const char* path) {
  load_providers();
  OSSL_DECODER_CTX* const decoder =
      OSSL_DECODER_CTX_new_for_pkey(&key, "DER", NULL, NULL, EVP_PKEY_KEYPAIR, NULL, NULL);
  EXPECT(!OSSL_DECODER_from_bio(decoder, BIO_new_file(path, "rb")));
  ERR_print_errors_fp(stdout);
}

int main(int argc, char** argv) {
#define SCENE(name) \
  {                 \
    #name, name     \
  }
  static const struct {
    const char* name;
    void (*play)(const char* argument);
  } scenes[] = {SCENE(load_in_threads),     SCENE(unload),         SCENE(exit_in_handler),
                SCENE(exit_beside_threads), SCENE(shut_down),      SCENE(wait_for_a_frozen_server),
                SCENE(hold_a_key),          SCENE(generate_a_key), SCENE(explain)};
  for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(argv[1], scenes[i].name) == 0) return scenes[i].play(argc > 2 ? argv[2] : ""), 0;
  }
  return fputs("no such scene\n", stderr), 2;
}
