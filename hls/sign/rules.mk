# The signer's own tests, which host_tests/test_signer_*.py run.

SIGNER_NATIVE_TESTS := fft_test sampler_test core_test fresh_signatures sampler_trace
SIGNER_TEST_HEADERS := $(wildcard host_tests/signer/*.h hls/sign/*) $(HLS_COMMON) $(BENCH_HEADERS) \
  hls/bench/job_runner.cpp

HLS_TIDY_SOURCES += $(wildcard host_tests/signer/*.cpp)
TEST_NEEDS += $(SIGNER_NATIVE_TESTS:%=build/signer/%) build/csim/sign_bench \
  build/csim/falcon_sign_runner build/cosim/falcon_sign_runner build/cosim/sign_bench

build/signer/%: host_tests/signer/%.cpp $(SIGNER_TEST_HEADERS) build/kat/libreference.a
	@mkdir -p $(@D)
	@$(CXX) $(HLS_CXXFLAGS) $(BENCH_CFLAGS) -isystem $(REFERENCE_DIR) -O2 \
	  $(filter %.o,$^) $< build/kat/libreference.a -o $@

build/signer/fresh_signatures: build/hls/falcon_sign.o

SIGNATURES ?= 200000
SEED ?= $(shell date +%s)
.PHONY: fresh-signatures
fresh-signatures: build/signer/fresh_signatures ## Compare SIGNATURES (200,000) fresh signatures of the model with the reference
	@seed=$(SEED); seq $(JOBS) | \
	  xargs -P $(JOBS) -I '{}' $< $$(( ($(SIGNATURES) + $(JOBS) - 1) / $(JOBS) )) $$seed'{}'
