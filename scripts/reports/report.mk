# `make report`. Cycles and synthesis are kept until the RTL changes; software is timed every run.

REPORT := build/report
REPORT_AREAS := $(CORE_KINDS:%=$(REPORT)/falcon_%.txt)
REFERENCE_BUILDS := native $(if $(shell grep -sw -m1 avx2 /proc/cpuinfo),avx2)
REFERENCE_TIMERS := $(REFERENCE_BUILDS:%=$(REPORT)/time_%)
RUST_TIMERS := $(REPORT)/time_pqclean $(REPORT)/time_fn_dsa
BASELINES_CARGO := cd scripts/reports/baselines && $(CURDIR)/scripts/with_driver cargo --quiet
SYNTHESIZE := $(PYTHON) -m scripts.reports.synthesis --top
ESTIMATE = mkdir -p $(@D) && $(SYNTHESIZE) $(basename $(@F)) $^ > $@

$(CORE_KINDS:%=$(REPORT)/falcon_%.txt): $(REPORT)/%.txt: $(OPERATOR_RTL) build/rtl/%.v
	@echo "== Synthesizing $* (minutes)"
	@$(ESTIMATE)

BOARD_REPORT := $(REPORT)/$(BOARD)
BOARD_BACKEND := rtl:library=$(DESIGN_DIR)/libfalcon_sim.so

$(BOARD_REPORT)/rates.json: scripts/reports/rates.py $(DESIGN_DIR)/libfalcon_sim.so $(DRIVER_LIB) $(VECTOR_FILES)
	@echo "== Measuring the rates of $(BOARD) on RTL (many minutes)"
	@mkdir -p $(@D) && $(PYTHON) -m scripts.reports.rates $(BOARD_BACKEND) --json $@

$(BOARD_REPORT)/load.json: scripts/reports/load_curve.py $(DESIGN_DIR)/libfalcon_sim.so $(DRIVER_LIB) $(VECTOR_FILES)
	@mkdir -p $(@D) && $(PYTHON) -m scripts.reports.load_curve $(BOARD_BACKEND) $@

.PHONY: measure-board measure-boards known-part estimate-design record-design fit
measure-board: estimate-design $(addprefix $(BOARD_REPORT)/,rates.json load.json)

# Whatever all boards share comes first, so that no two makes build it at once.
REPORT_BOARDS ?= $(BOARDS)
measure-boards: $(OPEN_HLS) $(HLS_GENERATED) $(OPERATOR_RTL) $(WRAPPER_RTL) $(DRIVER_LIB) $(VECTOR_FILES) \
    build/sim/runtime.o
	@for board in $(REPORT_BOARDS); do $(MAKE) measure-board BOARD=$$board; done

ESTIMATE_DESIGN := $(PYTHON) -m scripts.reports.estimate_design '$(PART)'

known-part: | $(TOOLCHAIN)
	@$(ESTIMATE_DESIGN)

estimate-design: known-part design-rtl ## Synthesize BOARD's design, and say whether it fits and has its margin (slow)
	@$(ESTIMATE_DESIGN) $(DESIGN_DIR) --build $(VENDOR_BUILD)

record-design: known-part design-rtl $(BOARD_REPORT)/rates.json ## The same, and keep the figures and the rates in vivado/boards/BOARD.json
	@$(ESTIMATE_DESIGN) $(DESIGN_DIR) --build $(VENDOR_BUILD) --record $(BOARD_REPORT)/rates.json

# The recorded designs hold Falcon alone, and say nothing of SOLMAE's units.
fit: known-part ## Name the fastest profile that fits BOARD, in seconds (LUTS=N, CORES=...)
	@$(PYTHON) -m scripts.reports.fit --board $(BOARD) --clock-mhz $(DESIGN_MHZ) --area $(BOARD_AREA) \
	  --lut-percent $(or $(BOARD_LUT_PERCENT),70) $(if $(CORES),,--any-count) \
	  --cores $(foreach kind,sign keygen verify,$(call cores_of,$(kind))) \
	  $(addprefix --most-luts ,$(call number_within,LUTS,$(LUTS),1,10000000)) \
	  $(if $(filter-out falcon,$(SCHEMES)),$(error make fit knows only SCHEMES=falcon))

$(REPORT)/cycles.json: scripts/reports/measure_cycles.py $(DRIVER_LIB) $(RTL_BACKEND) $(VECTOR_FILES)
	@echo "== Counting cycles on RTL"
	@mkdir -p $(@D) && $(PYTHON) -m scripts.reports.measure_cycles $@

$(REFERENCE_TIMERS): $(REPORT)/time_%: scripts/reports/time_reference.c $(REFERENCE_SOURCES)
	@mkdir -p $(@D)
	@$(CC) -O3 -ffp-contract=off -DFALCON_CONFIG_H__ -DFALCON_FPNATIVE=1 \
	  $(if $(filter avx2,$*),-DFALCON_AVX2=1 -mavx2) -I$(REFERENCE_DIR) $^ -lm -o $@

$(RUST_TIMERS) &: $(call sources,scripts/reports/baselines,*.rs Cargo.toml) | compiler-rust
	@$(BASELINES_CARGO) build --release
	@mkdir -p $(REPORT) && cp $(RUST_TIMERS:$(REPORT)/%=build/rust/release/%) $(REPORT)

.PHONY: report lint-report lint-baselines
lint-baselines: compiler-rust
	$(BASELINES_CARGO) fmt --check
	$(BASELINES_CARGO) clippy -- -D warnings

SYSTEM_TEST_NEEDS += lint-baselines

report: measure-boards host-cost $(REPORT_AREAS) $(REPORT)/cycles.json $(REFERENCE_TIMERS) $(RUST_TIMERS) $(TEST_PACKAGES) ## Each board's rates and area, beside published designs and this CPU (REPORT_BOARDS=)
	@$(PYTHON) -m scripts.reports.report $(REPORT)

LINTS += lint-report
lint-report: $(REFERENCE_SOURCES)
	@$(RUN) clang-tidy --quiet scripts/reports/time_reference.c -- -isystem $(REFERENCE_DIR)

TEST_NEEDS += $(REPORT)/time_native
include scripts/reports/schemes.mk
