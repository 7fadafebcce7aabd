# Tests of the operator library and the compiler.

OPERATOR_SOURCES := $(wildcard open_hls/operators/*.v)
OPERATORS_BENCH := build/open_hls/tests/operators_bench
OPERATORS_MODEL := build/open_hls/tests/operators
# hls/rules.mk, which is read later, builds these and defines COSIM_CXXFLAGS.
VERILATOR_RUNTIME := build/cosim/verilated.o build/cosim/verilated_threads.o

$(OPERATORS_MODEL)/Voperators_top.h: open_hls/tests/operators_top.v $(OPERATOR_SOURCES) | $(TOOLCHAIN)
	@rm -rf $(@D) && mkdir -p $(@D)
	@$(RUN) verilator --cc --quiet -Wall -O3 --default-language 1364-2005 --x-initial unique \
	  --top-module operators_top -Mdir $(@D) $^

$(OPERATORS_BENCH): open_hls/tests/operators_bench.cpp open_hls/tests/operand_cases.h \
    open_hls/operators/operators.def $(OPERATORS_MODEL)/Voperators_top.h $(VERILATOR_RUNTIME)
	@echo "== Building the operators' bench"
	@printf '#include "%s"\n' $< $(OPERATORS_MODEL)/*.cpp | \
	  $(CXX) $(COSIM_CXXFLAGS) -O2 -ffp-contract=off -w -I. -I$(OPERATORS_MODEL) -x c++ - \
	  -x none $(VERILATOR_RUNTIME) -pthread -o $@

TEST_NEEDS += $(OPERATORS_BENCH)
LINTS += lint-open-hls-tests
.PHONY: lint-open-hls-tests operator-figures

lint-open-hls-tests: $(OPERATORS_MODEL)/Voperators_top.h
	@echo "clang-tidy open_hls/tests"
	@$(RUN) clang-tidy --quiet open_hls/tests/operators_bench.cpp -- $(COSIM_CXXFLAGS) $(WARNINGS) \
	  -isystem $(OPERATORS_MODEL)

operator-figures: | $(TOOLCHAIN) ## Estimate each floating-point operator's area and delays
	@$(PYTHON) open_hls/tests/operator_figures.py
