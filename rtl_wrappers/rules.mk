# The register map and the wrapper around the cores.

REGS_RDL := rtl_wrappers/falcon_regs.rdl
REGS_HEADER := build/generated/falcon_regs.h
REGS_MANUAL := build/docs/registers.md
REGS_RTL := build/rtl/falcon_regs_pkg.sv build/rtl/falcon_regs.sv

$(REGS_RTL) &: $(REGS_RDL) rtl_wrappers/rules.mk | $(TOOLCHAIN)
	$(RUN) peakrdl regblock $< -o build/rtl --cpuif passthrough --default-reset rst_n --addr-width 8 \
	  --rt-read-fanin

$(REGS_HEADER): $(REGS_RDL) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(RUN) peakrdl c-header $< -o $@ --std gnu99

$(REGS_MANUAL): $(REGS_RDL) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(RUN) peakrdl markdown $< -o $@

JOB_MANUAL := build/docs/jobs.md
build/rtl/falcon_job_pkg.sv $(JOB_MANUAL): scripts/generators/write_job_format.py \
    scripts/generators/job_format.py hls/common/job_format.h | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(PYTHON) -m scripts.generators.write_job_format $@

PROFILE_TEMPLATE := rtl_wrappers/falcon_profile_pkg.sv.in
# $(call write_profile_package,MACROS)
write_profile_package = $(CXX) -E -P -imacros hls/common/profile.h $(1) -x c++ $< -o $@

build/rtl/falcon_profile_pkg.sv: $(PROFILE_TEMPLATE) hls/common/profile.h $(PROFILE_STAMP) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@$(call write_profile_package,$(PROFILE_MACROS))

.PHONY: registers
registers: $(REGS_RTL) $(REGS_HEADER) $(REGS_MANUAL) $(JOB_MANUAL) ## Generate the register RTL and C header, and the tables in build/docs

WRAPPER_SOURCES := $(addprefix rtl_wrappers/rtl/falcon_,$(addsuffix .sv,accel_pkg fifo secret_fifo \
  ram arbiter timer watchdog doorbell rings job_table job_length check_planner dispatcher \
  check_parts reader witness core_port register_port writer loopback cores engine accel))
# In the order in which a tool must read them.
WRAPPER_RTL := build/rtl/falcon_job_pkg.sv build/rtl/falcon_profile_pkg.sv $(REGS_RTL) \
  $(WRAPPER_SOURCES:rtl_wrappers/%=build/%)
DESIGN_RTL = $(CORE_RTL) $(WRAPPER_RTL)
TOY_CORES := host_tests/wrapper/toy_cores.sv
VERILATOR_WAIVERS := rtl_wrappers/lint.vlt

$(WRAPPER_SOURCES:rtl_wrappers/%=build/%): build/%: rtl_wrappers/%
	@mkdir -p $(@D)
	@cp $< $@

build/rtl/files.f: $(DESIGN_RTL)
	@printf '%s\n' $(notdir $^) > $@

# The wrapper without its cores, for the tests and proofs that bring their own.
build/rtl/wrapper.f: $(WRAPPER_RTL)
	@printf '%s\n' $(notdir $^) > $@

.PHONY: rtl
rtl: build/rtl/files.f ## Leave the whole design in build/rtl, listed in files.f

include rtl_wrappers/sim/rules.mk

LINT_RTL = $(RUN) verilator --lint-only -Wall --quiet $(VERILATOR_WAIVERS) --top-module falcon_accel

LINTS += lint-design lint-wrapper
.PHONY: lint-design lint-wrapper

lint-design: build/rtl/files.f
	$(LINT_RTL) -F $<

# The ends of the parameters' ranges, and the test benches.
lint-wrapper: build/rtl/wrapper.f
	$(LINT_RTL) -F $< -GSIGNERS=0 -GKEYGENS=0 -GVERIFIERS=0 -GQUEUE_DEPTH=2
	$(LINT_RTL) -F $< $(TOY_CORES) -GSIGNERS=8 -GKEYGENS=8 -GVERIFIERS=8 -GQUEUE_DEPTH=64 \
	  -GRING_DEPTH=256
	$(LINT_RTL) -F $< $(CORE_PROXIES)
	$(LINT_RTL) -F $< rtl_wrappers/bare_cores.sv --top-module falcon_accel_proof \
	  -Irtl_wrappers/formal rtl_wrappers/formal/falcon_accel_proof.sv

.PHONY: estimate-wrapper
estimate-wrapper: $(WRAPPER_RTL) rtl_wrappers/bare_cores.sv ## Estimate the area and period of the wrapper alone
	@$(PYTHON) scripts/reports/fabric_estimate.py --top falcon_accel $^

TEST_NEEDS += build/rtl/wrapper.f

.PHONY: prove
prove: build/rtl/wrapper.f ## Prove the wrapper's AXI rules, bounds and rings; PARAMETERS="SIGNERS=2 RING_DEPTH=8"
	$(PYTHON) rtl_wrappers/formal/prove.py --trace build/counterexample.vcd $< $(PARAMETERS)
