# The signer's own tests, which host_tests/signer/test_*.py run.

SIGNER_NATIVE_TESTS := fft_test sampler_test queue_test core_test fresh_signatures sampler_trace
SIGNER_TEST_HEADERS := $(wildcard host_tests/signer/*.h hls/sign/*.* hls/sign/*/*.h hls/keygen/*.h) $(HLS_COMMON) $(BENCH_HEADERS) \
  hls/bench/job_runner.cpp

HLS_TIDY_SOURCES += $(wildcard host_tests/signer/*.cpp)
TEST_NEEDS += $(SIGNER_NATIVE_TESTS:%=build/signer/%) build/csim/sign_bench \
  build/csim/falcon_sign_runner build/cosim/falcon_sign_runner build/cosim/sign_bench

build/signer/%: host_tests/signer/%.cpp $(SIGNER_TEST_HEADERS) build/kat/libreference.a
	@mkdir -p $(@D)
	@$(CXX) $(HLS_CXXFLAGS) $(BENCH_CFLAGS) -isystem $(REFERENCE_DIR) -O2 \
	  $(filter %.o,$^) $< build/kat/libreference.a -o $@

build/signer/fresh_signatures: build/hls/falcon_sign.o

# For a long run: no assertions, and a reference with native floats, which takes a tenth of the time.
build/signer/many_signatures: host_tests/signer/fresh_signatures.cpp $(SIGNER_TEST_HEADERS) $(REFERENCE_SOURCES)
	@mkdir -p $(@D)
	@$(CXX) -O3 -march=native -DNDEBUG -mllvm -unroll-threshold=2000 -mllvm -inline-threshold=3000 \
	  $(filter-out -std=%,$(HLS_CXXFLAGS)) $(BENCH_CFLAGS) -isystem $(REFERENCE_DIR) -w \
	  -DFALCON_CONFIG_H__ -DFALCON_FPNATIVE=1 $< hls/sign/falcon_sign.cpp -x c $(REFERENCE_SOURCES) -o $@

SIGNATURES ?= 1000000
SEED ?= $(shell date +%s)
.PHONY: fresh-signatures
fresh-signatures: build/signer/many_signatures ## Compare SIGNATURES (1,000,000) fresh signatures of the model with the reference
	@seed=$(SEED); seq $(JOBS) | \
	  xargs -P $(JOBS) -I '{}' $< $$(( ($(SIGNATURES) + $(JOBS) - 1) / $(JOBS) )) $$seed'{}' 250

$(eval $(call hls_program,company_bench,falcon_sign,host_tests/signer/company_bench.cpp))

# The C model with the most lanes, and with the fewest contexts, of any board.
build/signer/company_wide: SIGNER_PROFILE := SIGN_LANES=6 SIGN_CONTEXTS=24 KEY_SLOTS=2
build/signer/company_narrow: SIGNER_PROFILE := SIGN_LANES=1 SIGN_CONTEXTS=2 KEY_SLOTS=1
build/signer/company_%: host_tests/signer/company_bench.cpp $(SIGNER_TEST_HEADERS)
	@mkdir -p $(@D)
	@$(CXX) $(filter-out -DFALCON_%,$(HLS_CXXFLAGS)) $(BENCH_CFLAGS) $(SIGNER_PROFILE:%=-DFALCON_%) \
	  -O1 $< hls/sign/falcon_sign.cpp -o $@

TEST_NEEDS += build/cosim/company_bench build/signer/company_wide build/signer/company_narrow

.PHONY: test-company
test-company: build/cosim/company_bench vectors-for-benches ## Sign every vector and rare path on RTL, in a full core
	$< build/kat 100 100

.PHONY: sweep-parity
sweep-parity: build/signer/parity_sweep build/driver/libfalcon_fpga.so build/sim/libfalcon_sim_s1k1v1.so \
    vectors-for-benches ## Flip a bit in every word of an expanded key on the model, and in 180 on RTL
	$<
	$(RUN) pytest --numprocesses=$(JOBS) -m slow host_tests/driver/test_secrets.py
