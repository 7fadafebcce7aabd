// What the signer's native tests share: the reference, and a check that survives NDEBUG.
#ifndef FALCON_HOST_TESTS_SIGNER_CHECK_H_
#define FALCON_HOST_TESTS_SIGNER_CHECK_H_

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#define restrict __restrict
extern "C" {
#include "falcon.h"
#include "inner.h"
}

#define CHECK(condition)                                                           \
  do {                                                                             \
    if (!(condition)) {                                                            \
      std::fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      std::exit(1);                                                                \
    }                                                                              \
  } while (false)

// Runs the test that the only argument names.
inline int run_named_test(int argc, char** argv, const std::map<std::string, void (*)()>& tests) {
  CHECK(argc == 2 && tests.count(argv[1]) == 1);
  tests.find(argv[1])->second();
  return 0;
}

#endif  // FALCON_HOST_TESTS_SIGNER_CHECK_H_
