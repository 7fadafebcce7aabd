# A board's design: its profile, its cores, and a wrapper whose defaults are those cores.

# $(call cores_of,KIND): how many the list asks for, as in sign=2,verify.
CORE_LIST := $(subst $(comma), ,$(or $(call chosen,CORES,BOARD_),sign verify))
cores_of = $(or $(patsubst $(1)=%,%,$(patsubst $(1),1,$(filter $(1) $(1)=%,$(CORE_LIST)))),0)
CORE_ITEMS := $(foreach kind,$(CORE_KINDS),$(kind) $(addprefix $(kind)=,0 1 2 3 4 5 6 7 8))
BAD_CORE_ITEM := $(firstword $(filter-out $(CORE_ITEMS),$(CORE_LIST)) \
  $(foreach kind,$(CORE_KINDS),$(word 2,$(filter $(kind) $(kind)=%,$(CORE_LIST)))))
ifneq ($(and $(BOARD_GOALS),$(BAD_CORE_ITEM)),)
  $(error CORES has '$(BAD_CORE_ITEM)'; name each of sign, keygen and verify at most once, with a \
    count up to 8 if wanted, as in CORES=sign=2,verify)
endif
ifeq ($(HLS) $(filter design,$(MAKECMDGOALS)),vitis design)
  $(error `make design` needs HLS=open, because Vitis's Verilog holds IP that only Vivado has)
endif

DESIGN_KINDS := $(foreach kind,$(CORE_KINDS),$(if $(filter 0,$(call cores_of,$(kind))),,$(kind)))
DESIGN_MHZ := $(call clock_mhz,BOARD_)
DESIGN_SCHEDULE_NS := $(call schedule_ns,BOARD_)
DESIGN_MACROS := $(call profile_macros,BOARD_)
DESIGN_DIR := $(VENDOR_BUILD)/designs/$(BOARD)$(if $(filter vitis,$(HLS)),-vitis)

# Cores are kept by profile, so that going back to an earlier one builds nothing again.
DESIGN_PROFILE := $(firstword $(shell echo '$(DESIGN_MACROS) $(DESIGN_SCHEDULE_NS)' | cksum))
DESIGN_CORES_DIR := build/cores/$(DESIGN_PROFILE)

.SECONDEXPANSION:
$(CORE_KINDS:%=$(DESIGN_CORES_DIR)/falcon_%.v): $(DESIGN_CORES_DIR)/falcon_%.v: $$(wildcard hls/$$*/*.* hls/$$*/*/*.h) \
    $(filter-out $(PROFILE_STAMP),$(HLS_COMMON)) $(OPEN_HLS)
	@echo "== Compiling falcon_$* to Verilog for $(BOARD)" $(call require_period,$*,BOARD_)
	@$(RUN) $(OPEN_HLS) --top falcon_$* -I hls -I build/generated $(DESIGN_MACROS) \
	  --period $(DESIGN_SCHEDULE_NS) $(call profile_latencies,BOARD_) -o $(@D) hls/$*/falcon_$*.cpp

# The open flow's cores wipe their own registers. Vitis's need a reset for that.
DESIGN_WRAPPER_MACROS := $(DESIGN_MACROS) -DFALCON_SIGNERS=$(call cores_of,sign) \
  -DFALCON_KEYGENS=$(call cores_of,keygen) -DFALCON_VERIFIERS=$(call cores_of,verify) \
  -DFALCON_RESET_AFTER_ZEROIZE=$(if $(filter vitis,$(HLS)),1,0)
DESIGN_STAMP := $(DESIGN_DIR)/profile.txt
$(eval $(call record,$(DESIGN_STAMP),$(DESIGN_WRAPPER_MACROS) $(DESIGN_SCHEDULE_NS)))

DESIGN_WRAPPER := $(addprefix $(DESIGN_DIR)/,$(notdir $(WRAPPER_RTL)))
DESIGN_OPERATORS := $(addprefix $(DESIGN_DIR)/,$(notdir $(OPERATOR_RTL)))
DESIGN_CORES := $(DESIGN_KINDS:%=$(DESIGN_DIR)/falcon_%.v)
DESIGN_FILES := $(DESIGN_OPERATORS) $(DESIGN_CORES) $(DESIGN_WRAPPER)

$(DESIGN_DIR)/falcon_profile_pkg.sv: $(PROFILE_TEMPLATE) hls/common/profile.h $(DESIGN_STAMP) | $(TOOLCHAIN)
	@$(call write_profile_package,$(DESIGN_WRAPPER_MACROS))

$(filter-out %/falcon_profile_pkg.sv,$(DESIGN_WRAPPER)) $(DESIGN_OPERATORS): $(DESIGN_DIR)/%: build/rtl/%
	@mkdir -p $(@D) && cp $< $@

$(DESIGN_CORES): $(DESIGN_DIR)/%: $(DESIGN_CORES_DIR)/% $(DESIGN_STAMP)
	@cp $< $@ && cp $(<:.v=.rpt) $(@D)

$(DESIGN_DIR)/files.f: $(DESIGN_FILES)
	@rm -f $(foreach kind,$(filter-out $(DESIGN_KINDS),$(CORE_KINDS)),$(@D)/falcon_$(kind).*)
	@printf '%s\n' $(notdir $^) > $@

DESIGN_FACTS := --board $(BOARD) --part $(PART) --clock-mhz $(DESIGN_MHZ) \
  --schedule-ns $(DESIGN_SCHEDULE_NS) --area $(BOARD_AREA) --lut-percent $(or $(BOARD_LUT_PERCENT),70)
$(eval $(call record,$(DESIGN_DIR)/facts.txt,$(DESIGN_FACTS)))

$(DESIGN_DIR)/design.json: vivado/describe_design.py $(DESIGN_DIR)/falcon_profile_pkg.sv $(DESIGN_DIR)/facts.txt
	@$(PYTHON) $< $@ $(DESIGN_FACTS)

# Named after its parameters, so that a design in another VENDOR_BUILD cannot take its place.
DESIGN_MODEL := build/sim/design_$(firstword $(shell echo '$(DESIGN_WRAPPER_MACROS)' | cksum))
$(DESIGN_MODEL)/model.h: $(DESIGN_WRAPPER) $(CORE_PROXIES) $(SIM_FOLDER)/bundle_model.py
	$(call sim_verilate,Vwrapper,falcon_accel)

$(CORE_KINDS:%=build/sim/$(DESIGN_PROFILE)/core_%/model.h): build/sim/$(DESIGN_PROFILE)/core_%/model.h: \
    $(OPERATOR_RTL) $(DESIGN_CORES_DIR)/falcon_%.v $(SIM_FOLDER)/bundle_model.py
	$(call sim_verilate,V$*,falcon_$*)

$(DESIGN_DIR)/libfalcon_sim.so: build/sim/runtime.o $(addprefix $(DESIGN_MODEL)/,fast.o slow.o falcon_sim.o) \
    $(foreach kind,$(DESIGN_KINDS),$(addprefix build/sim/$(DESIGN_PROFILE)/core_$(kind)/,fast.o slow.o core_model.o))
	$(SIM_LINK)

.PHONY: design design-rtl
design-rtl: $(DESIGN_DIR)/files.f $(DESIGN_DIR)/design.json
design: design-rtl $(DESIGN_DIR)/libfalcon_sim.so ## Leave BOARD's design and its simulator in build/designs/BOARD/
	@echo "The design is in $(DESIGN_DIR)/. Its backend is rtl:library=$(DESIGN_DIR)/libfalcon_sim.so"
