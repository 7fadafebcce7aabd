# The verifier's own tests.

TEST_NEEDS += build/csim/falcon_verify_runner build/cosim/falcon_verify_runner
