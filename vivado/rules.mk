# From the RTL to files for a board, with Vivado. docs/boards.md is the guide.

BOARD ?= zcu104
CORES ?=
BOARDS := $(sort $(basename $(notdir $(wildcard vivado/boards/*.mk))))
# Where AMD's tools work and leave their results.
VENDOR_BUILD ?= build

# Some shells export BOARD for their own ends (PYNQ's does), so only these goals insist on it.
VIVADO_GOALS := $(filter bitstream overlay ip,$(MAKECMDGOALS))
VITIS_GOALS := $(if $(filter vitis,$(HLS)),$(VIVADO_GOALS) $(filter csim csynth cosim,$(MAKECMDGOALS)))
BOARD_GOALS := $(strip $(VIVADO_GOALS) $(VITIS_GOALS) $(filter design design-rtl export estimate-design record-design fit vendor-check,$(MAKECMDGOALS)))
ifneq ($(BOARD_GOALS),)
  $(if $(filter $(BOARD),$(BOARDS)),,$(error BOARD is '$(BOARD)'; choose one of: $(BOARDS)))
endif
include $(filter vivado/boards/$(BOARD).mk,$(wildcard vivado/boards/*.mk))
BOARD_AREA := $(BOARD_LUTS) $(BOARD_DSPS) $(BOARD_BRAM36) $(or $(BOARD_URAMS),0)

# The loops' intervals were chosen for our own operators. Vitis keeps an interval and stretches the
# clock instead, so its flow starts from one with room to spare.
ifeq ($(HLS),vitis)
  BOARD_CLOCK_MHZ := 100
  BOARD_SCHEDULE_NS := 10
endif

# $(call require,TOOL,ADVICE) stops make at once, rather than after hours of other work.
require = $(if $(shell command -v $(1)),,$(error $(1) is not on PATH: $(2)))
ifneq ($(VIVADO_GOALS),)
  $(call require,vivado,install Vivado 2022.1 to 2025.2 and source its settings64.sh)
endif
ifneq ($(filter bitstream,$(MAKECMDGOALS)),)
  ONLY_PYNQ := (PYNQ does not need it: `make overlay`)
  $(call require,bootgen,install Vitis or Debian's xilinx-bootgen $(ONLY_PYNQ))
  $(call require,dtc,install Debian's device-tree-compiler $(ONLY_PYNQ))
endif

include vivado/design.mk scripts/vendor/vitis.mk sw_driver/python/rules.mk sw_driver/openssl/rules.mk \
  sw_driver/server/rules.mk

BOARD_DIR := $(VENDOR_BUILD)/vivado/$(BOARD)-$(HLS)
IP_DIR := $(VENDOR_BUILD)/ip/$(HLS)
# Apart, because PYNQ would load any .dtbo or .xclbin that it found beside the bitstream.
PYNQ_FILES := $(addprefix $(BOARD_DIR)/pynq/,falcon.bit falcon.hwh design.json)
LINUX_FILES := $(addprefix $(BOARD_DIR)/linux/,falcon.bit.bin falcon.dtbo falcon.xclbin shell.json)

VIVADO_TOP := vivado/falcon_accel_bd.v
ifeq ($(HLS),vitis)
  BOARD_SOURCES := $(DESIGN_KINDS:%=$(VITIS_VERILOG)) $(DESIGN_WRAPPER)
  BOARD_NEEDS := $(DESIGN_KINDS:%=$(VITIS_DIR)/%/csynth.passed) $(DESIGN_WRAPPER) $(DESIGN_DIR)/design.json
  BOARD_REPORTS := $(DESIGN_KINDS:%=$(VITIS_REPORT))
  IP_SOURCES := $(CORE_KINDS:%=$(VITIS_VERILOG)) $(DESIGN_WRAPPER)
  IP_NEEDS := $(VITIS_SYNTHESES) $(DESIGN_WRAPPER)
else
  BOARD_SOURCES := $(DESIGN_FILES)
  BOARD_NEEDS := design-rtl
  # The IP's user sets the numbers of cores, so it has every kind.
  IP_SOURCES := $(OPERATOR_RTL) $(CORE_KINDS:%=$(DESIGN_CORES_DIR)/falcon_%.v) $(DESIGN_WRAPPER)
  IP_NEEDS := $(IP_SOURCES)
endif
# Not through scripts/run, whose Python settings would reach Vivado's own.
VIVADO := vivado -mode batch -nojournal -notrace -source

.PHONY: bitstream overlay ip vendor-check

$(BOARD_DIR)/settings.tcl: $(BOARD_NEEDS) always | $(TOOLCHAIN)
	@$(PYTHON) -m vivado.prepare $(@D) $(BOARD_SOURCES) $(VIVADO_TOP) --part $(PART) \
	  --board-files '$(BOARD_FILES)' --clock-mhz $(DESIGN_MHZ) --ddr-gb $(BOARD_DDR_GB) \
	  --cores $(foreach kind,sign keygen verify,$(call cores_of,$(kind))) $(if $(CORES),--keep-cores) \
	  --area $(BOARD_AREA) --csynth $(BOARD_REPORTS)

$(BOARD_DIR)/pynq/falcon.bit: $(BOARD_DIR)/settings.tcl \
    $(addprefix vivado/,bitstream.tcl block_design.tcl project.tcl board.tcl timing.tcl)
	@echo "== Building for $(BOARD) at $(DESIGN_MHZ) MHz with Vivado"
	cd $(BOARD_DIR) && $(VIVADO) $(CURDIR)/vivado/bitstream.tcl

$(filter-out %.bit,$(PYNQ_FILES)) $(BOARD_DIR)/clock.dtsi $(BOARD_DIR)/clock.txt &: vivado/record_clock.py \
    $(BOARD_DIR)/pynq/falcon.bit $(DESIGN_DIR)/facts.txt
	@$(PYTHON) $< $(BOARD_DIR) $(DESIGN_DIR)/design.json

$(BOARD_DIR)/linux/falcon.bit.bin: $(PYNQ_FILES)
	@mkdir -p $(@D)
	@echo 'all: { [destination_device = pl] pynq/falcon.bit }' > $(BOARD_DIR)/falcon.bif
	cd $(BOARD_DIR) && bootgen -arch zynqmp -image falcon.bif -w -o linux/falcon.bit.bin

$(BOARD_DIR)/linux/falcon.dtbo: vivado/linux/falcon.dtso $(BOARD_DIR)/clock.dtsi
	@mkdir -p $(@D)
	dtc -@ -i $(BOARD_DIR) -I dts -O dtb -o $@ $<

$(BOARD_DIR)/linux/falcon.xclbin: vivado/linux/write_xclbin.py $(PYNQ_FILES)
	@mkdir -p $(@D)
	$(PYTHON) $< $(BOARD_DIR)/pynq/falcon.bit $@

$(BOARD_DIR)/linux/shell.json: vivado/linux/shell.json $(PYNQ_FILES)
	@mkdir -p $(@D)
	cp $< $@

$(IP_DIR)/settings.tcl: $(IP_NEEDS) always | $(TOOLCHAIN)
	@$(PYTHON) -m vivado.prepare $(@D) $(IP_SOURCES) $(VIVADO_TOP) --part $(PART)

$(IP_DIR)/falcon_accel/component.xml: $(IP_DIR)/settings.tcl vivado/package_ip.tcl vivado/project.tcl
	cd $(IP_DIR) && $(VIVADO) $(CURDIR)/vivado/package_ip.tcl

overlay: $(PYNQ_FILES) $(BOARD_DIR)/clock.txt ## With Vivado: only the .bit and .hwh, for PYNQ
	@cp $(BOARD_DIR)/pynq/design.json $(DESIGN_DIR)
	@cat $(BOARD_DIR)/clock.txt
	@echo "For PYNQ: $(BOARD_DIR)/pynq/"

bitstream: overlay $(LINUX_FILES) ## With Vivado: BOARD=zcu104|kv260|ultra96|zcu102|zcu111 HLS=open|vitis [CORES=sign=2,verify] [CLOCK_MHZ=N]
	@echo "For plain Linux: $(BOARD_DIR)/linux/"

ip: $(IP_DIR)/falcon_accel/component.xml ## With Vivado: package the accelerator for your own block design
	@echo "Add $(IP_DIR)/falcon_accel to Vivado's IP repositories"

vendor-check: | $(TOOLCHAIN) ## Try every step of AMD's tools for BOARD; leave a table and an archive of logs
	@$(PYTHON) -m scripts.vendor.vendor_check $(VENDOR_BUILD) --board $(BOARD) --part $(PART) \
	  --board-files '$(BOARD_FILES)' --path "$$PATH"

# Whatever all designs share comes first, so that no two makes build it at once.
.PHONY: board-designs
board-designs: $(OPEN_HLS) $(HLS_GENERATED) $(OPERATOR_RTL) $(WRAPPER_RTL)
	@for board in $(BOARDS); do $(MAKE) design-rtl BOARD=$$board; done

TEST_NEEDS += board-designs build/csim/verify_bench build/cosim/verify_bench
SYSTEM_TEST_NEEDS += board-designs $(TEST_PACKAGES)
LINTS += lint-vivado-top
.PHONY: lint-vivado-top

# Holds the top for Vivado, as plain Verilog, against the ports of the real falcon_accel.
lint-vivado-top: build/rtl/wrapper.f
	$(RUN) verilator --lint-only -Wall --quiet +1364-2005ext+v $(VERILATOR_WAIVERS) -F $< \
	  $(VIVADO_TOP) --top-module falcon_accel_bd -GSIGNERS=0 -GKEYGENS=0 -GVERIFIERS=0
