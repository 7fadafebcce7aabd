# The register map and the wrapper around the cores.

REGS_RDL := rtl_wrappers/falcon_regs.rdl
REGS_HEADER := build/generated/falcon_regs.h
REGS_MANUAL := build/docs/registers.md
REGS_RTL := build/rtl/falcon_regs_pkg.sv build/rtl/falcon_regs.sv

$(REGS_RTL) &: $(REGS_RDL) | $(TOOLCHAIN)
	$(RUN) peakrdl regblock $< -o build/rtl --cpuif axi4-lite-flat --default-reset rst_n --addr-width 12

$(REGS_HEADER): $(REGS_RDL) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(RUN) peakrdl c-header $< -o $@ --std gnu99

$(REGS_MANUAL): $(REGS_RDL) | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(RUN) peakrdl markdown $< -o $@

build/rtl/falcon_job_pkg.sv: scripts/generate_job_constants.py hls/common/job_format.h | $(TOOLCHAIN)
	@mkdir -p $(@D)
	$(PYTHON) $^ $@

.PHONY: registers
registers: $(REGS_RTL) $(REGS_HEADER) $(REGS_MANUAL) ## Generate the register RTL, C header and reference
