/* Public test keys, with what the cores must make of them. They are kept here because the library
 * builds without the references; host_tests/driver/known_answers.py writes known_answers/. */
#ifndef FALCON_DRIVER_LOCAL_KNOWN_ANSWERS_H_
#define FALCON_DRIVER_LOCAL_KNOWN_ANSWERS_H_

#include "service.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  KNOWN_SIGNATURES = 16,
  PARAMETER_SETS = 4, /* each scheme at each degree */
};

#define KNOWN_SEED "falcon-fpga self-test"
#define KNOWN_MESSAGE "known answer"
#define SPAN_OF_TEXT(text) {text, sizeof(text) - 1}

typedef struct {
  falcon_fpga_scheme scheme;
  unsigned degree;
  span private_key, public_key; /* from KNOWN_SEED */
  /* Signature i is of KNOWN_MESSAGE, with the single byte i as the seed that also gives the nonce.
   * Only the first is kept whole. */
  span first_signature;
  const uint64_t* digests; /* of all KNOWN_SIGNATURES, by channel.c's digest_of */
} known_answers;

/* Falcon-512, Falcon-1024, SOLMAE-512, SOLMAE-1024: the order of their bits in a choice of sets. */
extern const known_answers known_sets[PARAMETER_SETS];

#ifdef __cplusplus
}
#endif

#endif /* FALCON_DRIVER_LOCAL_KNOWN_ANSWERS_H_ */
