# The cores: native objects, Verilog, C simulation and co-simulation. hls/<kind>/rules.mk adds a
# core's own tests.

HLS ?= open
CORE_KINDS := $(foreach kind,sign keygen verify,$(if $(wildcard hls/$(kind)/falcon_$(kind).cpp),$(kind)))
# CORE=sign (or falcon_sign) narrows csim, csynth and cosim to one core.
CORE ?= $(CORE_KINDS)
CHOSEN_KINDS := $(CORE:falcon_%=%)
ifneq ($(filter-out $(CORE_KINDS),$(CHOSEN_KINDS)),)
$(error CORE must be among: $(CORE_KINDS))
endif
ifeq ($(filter open vitis,$(HLS)),)
$(error HLS must be open or vitis)
endif

include hls/profile.mk

# Each table generator of hls/ is scripts/generators/generate_<what>.py, and is found by its `#include`.
HLS_INCLUDED := $(shell grep -rhoP '^.include "\K[a-z_]+(?=\.h")' hls | sort -u)
HLS_GENERATED := $(patsubst scripts/generators/generate_%.py,build/generated/%.h,\
  $(wildcard $(HLS_INCLUDED:%=scripts/generators/generate_%.py)))
HLS_COMMON := $(wildcard hls/common/*.h hls/solmae/*.h) $(wildcard open_hls/include/*.h) $(HLS_GENERATED) $(PROFILE_STAMP)
HLS_CXXFLAGS += -Ibuild/generated $(PROFILE_MACROS)

CORE_OBJECTS := $(CORE_KINDS:%=build/hls/falcon_%.o)
OPERATOR_RTL := $(patsubst open_hls/operators/%,build/rtl/%,$(wildcard open_hls/operators/*.v))
CORE_RTL := $(OPERATOR_RTL) $(CORE_KINDS:%=build/rtl/falcon_%.v)

# A bench is hls/bench/<kind>_bench.cpp and headers. Its one argument is the folder of vectors.
BENCH_CFLAGS := -I$(CURDIR) -I$(CURDIR)/hls -I$(CURDIR)/build/generated
BENCH_ARGUMENTS := $(CURDIR)/build/kat
BENCH_NEEDS = $(VECTOR_FILES) $(HLS_GENERATED)
BENCH_HEADERS := $(wildcard hls/bench/*.h) kat/vectors.h

build/generated/%.h: scripts/generators/generate_%.py | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(PYTHON) $< $@

build/rtl/open_hls_%.v: open_hls/operators/open_hls_%.v
	@mkdir -p $(@D) && cp $< $@

VERILATOR_INCLUDE := build/toolchain/share/verilator/include
COSIM_CXXFLAGS := -std=c++17 -O1 -Iopen_hls/include -isystem $(VERILATOR_INCLUDE) \
  -isystem $(VERILATOR_INCLUDE)/vltstd
COSIM_RUNTIME := build/cosim/verilated.o build/cosim/verilated_threads.o

$(COSIM_RUNTIME): build/cosim/%.o: | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(CXX) $(COSIM_CXXFLAGS) -O0 -c $(VERILATOR_INCLUDE)/$*.cpp -o $@

build/waves/fst.o: $(HLS_TOOLS)/.installed
	@mkdir -p $(@D)
	@$(CXX) $(COSIM_CXXFLAGS) -w -isystem $(HLS_TOOLS)/include -c $(VERILATOR_INCLUDE)/verilated_fst_c.cpp -o $@

# $(call hls_top,TOP,SOURCE,RTL_FOLDER[,OPTIONS]): a top function as build/hls/TOP.o (native), as Verilog,
# and as build/cosim/TOP.o (that Verilog under Verilator; link it with $(COSIM_RUNTIME) and -pthread).
define hls_top
build/hls/$(1).o: $(2) $$(wildcard $(dir $(2))*.h $(dir $(2))*/*.h) $$(HLS_COMMON) | $$(TOOLCHAIN)
	@mkdir -p $$(@D)
	@$$(CXX) $$(HLS_CXXFLAGS) -O2 -mllvm -unroll-threshold=2000 -fPIC -c $$< -o $$@

$(3)/$(1).v $(3)/$(1).rpt $(3)/$(1)_cosim.cpp &: $(2) $$(wildcard $(dir $(2))*.h $(dir $(2))*/*.h) $$(HLS_COMMON) $$(OPEN_HLS)
	@echo "== Compiling $(1) to Verilog" $$(call require_period,$(1:falcon_%=%),)
	@mkdir -p $(3)
	@$$(RUN) $$(OPEN_HLS) --top $(1) $(or $(4),$$(call profile_latencies,)) -I hls -I build/generated \
	  $$(PROFILE_MACROS) $$(PROFILE_PERIOD) -o $(3) $(2)

build/profile/$(1).o: VERILATOR_OPTIONS := -DOPEN_HLS_PROFILE
build/waves/$(1).o: VERILATOR_OPTIONS := --trace-fst
build/waves/$(1).o: MODEL_CXXFLAGS := -O0 -DOPEN_HLS_TRACE
build/cosim/$(1).o build/profile/$(1).o build/waves/$(1).o: $(3)/$(1).v $(3)/$(1)_cosim.cpp $$(OPERATOR_RTL) \
    open_hls/include/open_hls_cosim.h
	@echo "== Building the simulator of $(1)"
	@rm -rf $$(@D)/$(1) && mkdir -p $$(@D)/$(1)
	@$$(RUN) verilator --cc --quiet --assert -O3 --x-initial unique $$(VERILATOR_OPTIONS) \
	  --top-module $(1) -Mdir $$(@D)/$(1) $$(OPERATOR_RTL) $$<
	@printf '#include "%s"\n' $(3)/$(1)_cosim.cpp $$(@D)/$(1)/*.cpp | \
	  $$(CXX) $$(COSIM_CXXFLAGS) $$(MODEL_CXXFLAGS) -w -I. -I$$(@D)/$(1) -x c++ -c - -o $$@
endef

# $(call hls_program,NAME,TOP,SOURCE[,FLAGS]): SOURCE linked with the native top function as
# build/csim/NAME, and with its Verilog as build/cosim/NAME (build/profile/NAME counts cycles by loop,
# and build/waves/NAME records signals).
define hls_program
build/bench/$(1).o: $(3) $$(BENCH_HEADERS) $$(HLS_COMMON) | $$(TOOLCHAIN)
	@mkdir -p $$(@D)
	@$$(CXX) $$(HLS_CXXFLAGS) $$(BENCH_CFLAGS) $(4) -O1 -c $$< -o $$@

build/csim/$(1): build/bench/$(1).o build/hls/$(2).o
	@mkdir -p $$(@D)
	@$$(CXX) $$^ -o $$@

build/cosim/$(1) build/profile/$(1): build/%/$(1): build/bench/$(1).o build/%/$(2).o $$(COSIM_RUNTIME)
	@$$(CXX) $$^ -pthread -o $$@

build/waves/$(1): build/bench/$(1).o build/waves/$(2).o build/waves/fst.o $$(COSIM_RUNTIME)
	@$$(CXX) $$^ -pthread -lz -L$$(HLS_TOOLS)/lib -Wl,-rpath,$$(CURDIR)/$$(HLS_TOOLS)/lib -llz4 -o $$@
endef

# $(call hls_runner,TOP): build/{csim,cosim}/TOP_runner, which tests drive with jobs of their own.
hls_runner = $(call hls_program,$(1)_runner,$(1),hls/bench/job_runner.cpp,-DTOP=$(1))

$(foreach kind,$(CORE_KINDS),\
  $(eval $(call hls_top,falcon_$(kind),hls/$(kind)/falcon_$(kind).cpp,build/rtl))\
  $(eval $(call hls_program,$(kind)_bench,falcon_$(kind),hls/bench/$(kind)_bench.cpp))\
  $(eval $(call hls_runner,falcon_$(kind))))

.PHONY: csim csynth cosim open-csim open-csynth open-cosim profile waves lint-hls

csim: $(if $(VITIS_INCLUDE),headers,$(HLS))-csim ## Run each core's C bench on its C++ (CORE=sign|keygen|verify, HLS=open|vitis, VITIS_INCLUDE=DIR)
csynth: $(HLS)-csynth ## Compile each core to Verilog, with a report
cosim: $(HLS)-cosim ## Run each core's C bench on its Verilog

open-csim: $(CHOSEN_KINDS:%=run-csim-%)
open-cosim: $(CHOSEN_KINDS:%=run-cosim-%)
open-csynth: $(CHOSEN_KINDS:%=build/rtl/falcon_%.v) $(OPERATOR_RTL)
	@echo "Reports: $(CHOSEN_KINDS:%=build/rtl/falcon_%.rpt)"

JOB ?=
SAMPLE_NEEDS := vectors-for-benches $(foreach degree,512 1024,\
  $(if $(findstring solmae$(degree),$(JOB)),build/kat/solmae$(degree)-KAT.rsp))

profile: $(CHOSEN_KINDS:%=build/profile/falcon_%_runner) $(SAMPLE_NEEDS) ## Show what each unit of a core does, and when (CORE=, JOB=)
	@$(PYTHON) -m host_tests.reports.profile_cores $(CHOSEN_KINDS) --job '$(JOB)'

ifneq ($(and $(filter waves,$(MAKECMDGOALS)),$(word 2,$(CHOSEN_KINDS))),)
$(error make waves needs one core: CORE=sign, keygen or verify)
endif
waves: $(CHOSEN_KINDS:%=build/waves/falcon_%_runner) $(SAMPLE_NEEDS) ## Record a job's signals for GTKWave (CORE=, JOB=)
	@$(PYTHON) -m host_tests.reports.waves $(CHOSEN_KINDS) --job '$(JOB)'

# $(call with_junit,NAME[,OPTIONS]) COMMAND: runs a bench, and leaves build/junit/NAME.xml. Not through
# scripts/run, whose settings would reach AMD's tools.
with_junit = build/toolchain/bin/python -m scripts.reports.run_bench $(VENDOR_BUILD)/junit/$(1).xml $(2) --

run-csim-%: build/csim/%_bench vectors-for-benches
	@$(call with_junit,csim-open-$*) $< $(BENCH_ARGUMENTS)

run-cosim-%: build/cosim/%_bench vectors-for-benches
	@$(call with_junit,cosim-open-$*) $< $(BENCH_ARGUMENTS)

# kat/rules.mk is read after this file, so its variables cannot be prerequisites here.
.PHONY: vectors-for-benches
vectors-for-benches: build/kat/falcon512.vectors build/kat/falcon1024.vectors build/kat/rare-paths.vectors

# A core's rules.mk may add its tests' sources to HLS_TIDY_SOURCES.
HLS_TIDY_SOURCES := $(call sources,hls,*.cpp)
include $(wildcard hls/*/rules.mk host_tests/any_schedule/rules.mk)

LINTS += lint-hls
lint-hls: $(HLS_TIDY_SOURCES:%=build/tidy/%.ok)

$(HLS_TIDY_SOURCES:%=build/tidy/%.ok): build/tidy/%.ok: % $(call sources,hls,*.h) $(HLS_GENERATED) \
    .clang-tidy | $(TOOLCHAIN) vectors-for-benches
	@echo "clang-tidy $<"
	@$(RUN) clang-tidy --quiet $< -- $(HLS_CXXFLAGS) $(BENCH_CFLAGS) -isystem $(REFERENCE_DIR) -DTOP=top
	@mkdir -p $(@D) && touch $@
