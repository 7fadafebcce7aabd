/* NIST's known-answer generator. Python's package also draws the vectors' messages from it. */
#ifndef FALCON_DRIVER_NIST_SEEDS_H_
#define FALCON_DRIVER_NIST_SEEDS_H_

#include <stddef.h>
#include <stdint.h>

void nist_start(uint8_t state[48], const uint8_t seed[48]);
void nist_draw(uint8_t state[48], uint8_t* out, size_t bytes);

#endif /* FALCON_DRIVER_NIST_SEEDS_H_ */
