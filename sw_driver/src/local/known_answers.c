#include "local/known_answers.h"

/* A file holds the digests, the private key, the public key and the first signature. */
#define EMBED(name, degree, signature_bytes)                                                      \
  __asm__(".pushsection .rodata; .balign 8; .hidden " #name "; " #name                            \
          ":"                                                                                     \
          ".incbin \"local/known_answers/" #name ".bin\"; .popsection");                          \
  extern const struct {                                                                           \
    uint64_t digests[KNOWN_SIGNATURES];                                                           \
    uint8_t private_key[FALCON_FPGA_PRIVATE_KEY_BYTES(degree)];                                   \
    uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(degree)], signature[signature_bytes(degree)]; \
  } name

EMBED(falcon512, 512, FALCON_FPGA_PADDED_BYTES);
EMBED(falcon1024, 1024, FALCON_FPGA_PADDED_BYTES);
EMBED(solmae512, 512, FALCON_FPGA_SOLMAE_SIGNATURE_BYTES);
EMBED(solmae1024, 1024, FALCON_FPGA_SOLMAE_SIGNATURE_BYTES);

#define SPAN(array) {array, sizeof(array)}
#define PARTS(file) \
  SPAN((file).private_key), SPAN((file).public_key), SPAN((file).signature), (file).digests
const known_answers known_sets[] = {{FALCON_FPGA_SCHEME_FALCON, 512, PARTS(falcon512)},
                                    {FALCON_FPGA_SCHEME_FALCON, 1024, PARTS(falcon1024)},
                                    {FALCON_FPGA_SCHEME_SOLMAE, 512, PARTS(solmae512)},
                                    {FALCON_FPGA_SCHEME_SOLMAE, 1024, PARTS(solmae1024)}};
