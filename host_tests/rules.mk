# Runs through the driver: the main job, all vectors, and what the driver's tests need built.

RUN_VECTORS = $(PYTHON) -m scripts.reports.run_vectors --backend rtl --jobs $(JOBS)
OPS ?= keygen,load,sign,verify
VECTORS ?= 0-99

.PHONY: kat kat-solmae soak sweep-faults test-guards test-system

all: $(DRIVER_LIB) $(RTL_BACKEND) $(KAT_FILES) build/rtl/files.f
	@echo "== Running NIST's vectors on the RTL"
	@$(RUN_VECTORS) --vectors 0-2

kat: $(DRIVER_LIB) $(RTL_BACKEND) $(KAT_FILES) ## All vectors on RTL; resumes (OPS=keygen,load,sign,verify VECTORS=0-99)
	@$(RUN_VECTORS) --ops $(OPS) --vectors $(VECTORS) --journal build/kat/journal \
	  --design $(DRIVER_LIB) $(RTL_BACKEND) --junit $(VENDOR_BUILD)/junit/$@.xml

kat-solmae: $(DRIVER_LIB) $(RTL_BACKEND) $(SOLMAE_KAT_FILES) ## The same for SOLMAE's vectors
	@$(RUN_VECTORS) --scheme solmae --ops $(OPS) --vectors $(VECTORS) --journal build/kat/journal \
	  --design $(DRIVER_LIB) $(RTL_BACKEND) --junit $(VENDOR_BUILD)/junit/$@.xml

soak: $(DRIVER_LIB) $(RTL_BACKEND) $(VECTOR_FILES) ## 10,000 mixed jobs on the model and 300 on RTL
	$(RUN) pytest -m slow host_tests/driver/test_soak.py

# The Ultra96's signer is the smallest, so that most of its bits are in use.
FLIPS ?= 2000
STUCK_BITS ?= 200
sweep-faults: $(DRIVER_LIB) $(VECTOR_FILES) $(REFERENCE_SHARED) ## Flip FLIPS (2,000) bits of a signer on RTL, and stick STUCK_BITS (200)
	@$(MAKE) design BOARD=ultra96
	@$(PYTHON) -m host_tests.faults.sweep $(VENDOR_BUILD)/designs/ultra96/libfalcon_sim.so \
	  --flips $(FLIPS) --stuck-bits $(STUCK_BITS) --jobs $(JOBS)

GUARDS ?=
.SECONDEXPANSION:
test-guards: $$(TEST_NEEDS) $$(BOOT_NEEDS) ## Take out each guard and see its tests fail (GUARDS=pattern narrows it)
	$(RUN) pytest --numprocesses=$(JOBS) --verbose -m slow -k '$(GUARDS)' host_tests/guards

# Only the driver is instrumented; the cores have their own runs under sanitizers.
$(eval $(call driver_variant,build/driver/thread,-O1 -g -fsanitize=thread))
$(eval $(call driver_variant,build/driver/address,-O1 -g -fsanitize=address -fsanitize=undefined \
  -fno-sanitize-recover=all))
driver_objects = $(patsubst %,build/driver/$(1)/%.o,$(2) $(DRIVER_SOURCES)) $(CORE_OBJECTS)

build/driver/threads_test: $(call driver_objects,thread,host_tests/driver/threads_test.c)
	@$(CXX) -fsanitize=thread $^ -o $@

build/driver/api_test: $(call driver_objects,address,host_tests/driver/api_test.c)
	@$(CXX) -fsanitize=address,undefined $^ -o $@

build/driver/lifetime_test: $(call driver_objects,address,host_tests/driver/lifetime_test.c)
	@$(CXX) -fsanitize=address,undefined -Wl,--wrap=memory_barrier,--wrap=getrandom $^ -o $@

build/driver/exit_test: $(call driver_objects,address,host_tests/driver/exit_test.c)
	@$(CXX) -fsanitize=address,undefined $^ -o $@

CHECK_RSP_OBJECTS := $(call driver_objects,address,$(wildcard sw_driver/tools/*.c))

$(filter build/driver/address/sw_driver/tools/%,$(CHECK_RSP_OBJECTS)): sw_driver/tools/rsp_file.h

build/driver/check_rsp: $(CHECK_RSP_OBJECTS)
	@$(CXX) -fsanitize=address,undefined $^ -o $@

build/driver/check_rsp_credulous: $(CHECK_RSP_OBJECTS) \
    build/driver/address/host_tests/files/credulous_verifier.c.o
	@$(CXX) -fsanitize=address,undefined -Wl,--wrap=falcon_fpga_verify_final $^ -o $@

TEST_NEEDS += $(addprefix build/driver/,threads_test api_test lifetime_test exit_test check_rsp check_rsp_credulous) \
  $(foreach cores,s0k0v0 s1k0v1 s3k0v1,build/sim/libfalcon_sim_$(cores).so)

include host_tests/independent/rules.mk
# A design that only keeps the pace, and the program whose instructions are counted on it.
PACED_DESIGN := build/sim/libfalcon_sim_paced.so
PACED_TWO := build/sim/libfalcon_sim_paced_two.so
PACED_LARGE := build/sim/libfalcon_sim_paced_large.so
PACED_SIGNATURES := build/generated/paced_signatures.inc

$(PACED_SIGNATURES): $(addprefix host_tests/driver/,paced_signatures.py known_answers.py) \
    build/kat/libreference.so | $(TOOLCHAIN) $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(PYTHON) -m host_tests.driver.paced_signatures > $@

build/driver/tidy/host_tests/driver/paced_design.cpp.ok: $(PACED_SIGNATURES)
$(PACED_TWO): private PACE := -DPACED_SIGNERS=2 -DPACED_LANES=2
$(PACED_LARGE): private PACE := -DPACED_SIGNERS=2 -DPACED_LANES=6
$(PACED_DESIGN) $(PACED_TWO) $(PACED_LARGE): host_tests/driver/paced_design.cpp host_tests/driver/paced_cores.h \
    $(PACED_SIGNATURES) build/driver/objects/sw_driver/src/local/known_answers.c.o | $(DRIVER_LIB)
	@mkdir -p $(@D)
	@$(CXX) -std=c++17 $(DRIVER_FLAGS) $(PACE) -O2 -fPIC \
	  -fvisibility=hidden -shared $(filter %.cpp %.o,$^) -o $@

build/driver/host_cost: build/driver/objects/host_tests/driver/host_cost.c.o | $(DRIVER_LIB) $(PACED_DESIGN)
	@$(CC) $^ -L$(dir $(DRIVER_LIB)) -lfalcon_fpga -L$(dir $(PACED_DESIGN)) -lfalcon_sim_paced \
	  -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../sim' -o $@

.PHONY: host-cost rates
HOST_COST_NEEDS = build/driver/host_cost $(PACED_DESIGN) $(LANGUAGE_COST_PROGRAMS) $(SERVER)
host-cost: $$(HOST_COST_NEEDS) ## Count each interface's instructions for a request, with callgrind
	@mkdir -p build/report && $(PYTHON) -m scripts.reports.host_cost --json build/report/host.json

BACKEND ?= rtl
rates: $(DRIVER_LIB) $(if $(filter rtl,$(BACKEND)),$(RTL_BACKEND)) $(VECTOR_FILES) ## Rates and latencies through the driver (BACKEND=rtl:library=PATH)
	@$(PYTHON) -m scripts.reports.rates '$(BACKEND)'

TEST_NEEDS += $(PACED_DESIGN) $(PACED_TWO) $(PACED_LARGE)
SYSTEM_TEST_NEEDS += build/driver/host_cost

include host_tests/boards/rules.mk

# The tests that need Debian packages.
test-system: $(DRIVER_LIB) $(KAT_FILES) $(SYSTEM_TEST_NEEDS) ## Run the tests that need the packages in .ci/packages.txt
	$(RUN) clang-tidy --quiet $(XRT_SOURCES) -- -std=c++17 $(DRIVER_FLAGS) -isystem $(XRT_INCLUDE) \
	  -idirafter /usr/include
	$(RUN) pytest --numprocesses=$(JOBS) -m system

profile: $(TEST_PACKAGES)
