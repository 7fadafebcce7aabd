#include "local/known_answers.h"

/* A file holds the digests, the private key, the public key and the first signature. */
#define DEFINE_KNOWN_ANSWERS(name, scheme, degree, signature_bytes)                               \
  __asm__(".pushsection .rodata; .balign 8; .hidden file_" #name "; file_" #name                  \
          ":"                                                                                     \
          ".incbin \"local/known_answers/" #name ".bin\"; .popsection");                          \
  extern const struct {                                                                           \
    uint64_t digests[KNOWN_SIGNATURES];                                                           \
    uint8_t private_key[FALCON_FPGA_PRIVATE_KEY_BYTES(degree)];                                   \
    uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(degree)], signature[signature_bytes(degree)]; \
  } file_##name;                                                                                  \
  const known_answers known_##name = {FALCON_FPGA_SCHEME_##scheme,                                \
                                      degree,                                                     \
                                      SPAN_OF_ARRAY(file_##name.private_key),                     \
                                      SPAN_OF_ARRAY(file_##name.public_key),                      \
                                      SPAN_OF_ARRAY(file_##name.signature),                       \
                                      file_##name.digests}
#define SPAN_OF_ARRAY(array) {array, sizeof(array)}

DEFINE_KNOWN_ANSWERS(falcon512, FALCON, 512, FALCON_FPGA_PADDED_BYTES);
DEFINE_KNOWN_ANSWERS(falcon1024, FALCON, 1024, FALCON_FPGA_PADDED_BYTES);
DEFINE_KNOWN_ANSWERS(solmae512, SOLMAE, 512, FALCON_FPGA_SOLMAE_SIGNATURE_BYTES);
DEFINE_KNOWN_ANSWERS(solmae1024, SOLMAE, 1024, FALCON_FPGA_SOLMAE_SIGNATURE_BYTES);
