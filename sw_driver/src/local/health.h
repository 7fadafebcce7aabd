/* Known answers. A stuck bit in a sampler gives signatures that verify and leak the key, and one in
 * a verifier may accept anything. Only work whose result is known shows that a core is sound. */
#ifndef FALCON_DRIVER_LOCAL_HEALTH_H_
#define FALCON_DRIVER_LOCAL_HEALTH_H_

#include "local/accelerator.h"

/* A lane, a verifier or a key generator gives one known answer for this many results: 0.8% of its
 * time, and four answers within 500 results. */
enum { USES_FOR_AN_ANSWER = 124 };

/* A choice of parameter sets has a bit for each. */
enum { ALL_SETS = (1 << PARAMETER_SETS) - 1 };

/* The choice of just this one, which is empty for a degree that no design has. */
static inline unsigned sets_of(falcon_fpga_scheme scheme, unsigned degree) {
  return (degree & (512 + 1024)) / 512 << (scheme == FALCON_FPGA_SCHEME_SOLMAE ? 2 : 0);
}

void init_health(accelerator* accelerator);

void ask_if_due(accelerator* accelerator, core* core, const job* job);

/* For the pump: counts a job that the core was just given, and adds known answers when due. */
static inline void count_use(accelerator* accelerator, core* core, const job* job) {
  if (job->sets && ++core->rotations[__builtin_ctz(job->sets)].uses % USES_FOR_AN_ANSWER == 0) {
    ask_if_due(accelerator, core, job);
  }
}

/* On a board, tests the cores of a kind unless that has been done. It succeeds only if each of them
 * has passed or is retired. */
falcon_fpga_status test_before_first_use(accelerator* accelerator, core_kind kind, unsigned sets);

/* With `reinstates`, a retired core that passes is used again. */
falcon_fpga_status test_all_cores(accelerator* accelerator, bool reinstates);

#endif /* FALCON_DRIVER_LOCAL_HEALTH_H_ */
