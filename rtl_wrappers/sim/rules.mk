# The simulator behind the `rtl` transport: build/sim/libfalcon_sim_s1k1v1.so and its like, where the
# digits count signers, key generators and verifiers. libfalcon_toy_*.so has the tests' toy cores.
# A final r, as in s1k1v2r, sets RESET_AFTER_ZEROIZE, and a d the deepest rings.

SIM_FOLDER := rtl_wrappers/sim
CORE_PROXIES := $(SIM_FOLDER)/core_proxies.sv
SIM_HEADERS := $(wildcard $(SIM_FOLDER)/*.h)
SIM_CXXFLAGS := -std=c++17 -fPIC -fvisibility=hidden -I$(SIM_FOLDER) \
  -isystem $(VERILATOR_INCLUDE) -isystem $(VERILATOR_INCLUDE)/vltstd
SIM_MODEL_OPTIMIZATION := -O1

# $(call sim_count,LETTER,CHOICE): the digit that follows LETTER in a choice such as s3k0v1.
sim_count = $(firstword $(foreach n,0 1 2 3 4 5 6 7 8,$(if $(findstring $(1)$(n),$(2)),$(n))) bad)
sim_kinds = $(if $(findstring s0,$(1)),,sign) $(if $(findstring k0,$(1)),,keygen) \
  $(if $(findstring v0,$(1)),,verify)

# $(call sim_verilate,MODEL,TOP,OPTIONS): makes $(@D)/model.h and the model's C++ beside it.
define sim_verilate
@echo "== Verilating $(notdir $(@D))"
@rm -rf $(@D) && mkdir -p $(@D)
@$(RUN) verilator --cc --quiet --flatten -O3 --x-initial unique --x-assign fast --output-split 0 \
  --no-timing -Wno-lint -Wno-MULTIDRIVEN --Mdir $(@D) --prefix $(1) --top-module $(2) $(3) \
  $(filter %.v %.sv,$^)
@$(PYTHON) $(SIM_FOLDER)/bundle_model.py $(@D) $(1)
endef

build/sim/wrapper_%/model.h: $(WRAPPER_RTL) $(CORE_PROXIES) $(SIM_FOLDER)/bundle_model.py
	$(call sim_verilate,Vwrapper,falcon_accel,-GSIGNERS=$(call sim_count,s,$*) \
	  -GKEYGENS=$(call sim_count,k,$*) -GVERIFIERS=$(call sim_count,v,$*) \
	  $(if $(findstring r,$*),"-GRESET_AFTER_ZEROIZE=1'b1") $(if $(findstring d,$*),-GRING_DEPTH=256))

build/sim/core_%/model.h: $(OPERATOR_RTL) build/rtl/falcon_%.v \
    $(SIM_FOLDER)/bundle_model.py
	$(call sim_verilate,V$*,falcon_$*)

build/sim/toy_%/model.h: build/rtl/falcon_job_pkg.sv $(TOY_CORES) $(SIM_FOLDER)/bundle_model.py
	$(call sim_verilate,V$*,falcon_$*)

build/sim/%/fast.o: build/sim/%/model.h
	@echo "== Compiling the model of $*"
	@$(CXX) $(SIM_CXXFLAGS) -w $(SIM_MODEL_OPTIMIZATION) -c $(@D)/fast.cpp -o $@

build/sim/%/slow.o: build/sim/%/model.h
	@$(CXX) $(SIM_CXXFLAGS) -w -O0 -c $(@D)/slow.cpp -o $@

sim_core_flags = -isystem build/sim/$(1) -DCORE_KIND=$(lastword $(subst _, ,$(1))) \
  -DCORE_MODEL=V$(lastword $(subst _, ,$(1)))

build/sim/%/core_model.o: $(SIM_FOLDER)/core_model.cpp build/sim/%/model.h $(SIM_HEADERS)
	@$(CXX) $(SIM_CXXFLAGS) $(WARNINGS) -O1 $(call sim_core_flags,$*) -c $< -o $@

build/sim/%/falcon_sim.o: $(SIM_FOLDER)/falcon_sim.cpp build/sim/%/model.h $(SIM_HEADERS)
	@$(CXX) $(SIM_CXXFLAGS) $(WARNINGS) -O1 -isystem $(@D) -c $< -o $@

build/sim/runtime.o: $(SIM_FOLDER)/core.h | $(TOOLCHAIN)
	@mkdir -p $(@D)
	@printf '#include "%s.cpp"\n' verilated verilated_threads verilated_dpi | \
	  $(CXX) $(SIM_CXXFLAGS) -w -O1 -include $< -DVL_PRINTF=falcon_sim_detail::report_printed \
	    -x c++ -c - -o $@

# $(call sim_objects,CHOICE,core or toy)
sim_objects = build/sim/runtime.o $(addprefix build/sim/wrapper_$(1)/,fast.o slow.o falcon_sim.o) \
  $(foreach kind,$(call sim_kinds,$(1)),$(addprefix build/sim/$(2)_$(kind)/,fast.o slow.o core_model.o))
SIM_LINK = @$(CXX) -shared -pthread $(OWN_CXX_RUNTIME) -Wl,--no-undefined,-Bsymbolic $^ -o $@

.SECONDEXPANSION:
build/sim/libfalcon_sim_%.so: $$(call sim_objects,$$*,core)
	$(SIM_LINK)

build/sim/libfalcon_toy_%.so: $$(call sim_objects,$$*,toy)
	$(SIM_LINK)

.PRECIOUS: build/sim/wrapper_%/model.h build/sim/core_%/model.h build/sim/toy_%/model.h \
  build/sim/%/fast.o build/sim/%/slow.o build/sim/%/core_model.o build/sim/%/falcon_sim.o

TEST_NEEDS += $(patsubst %,build/sim/libfalcon_toy_%.so,s3k1v1 s1k1v2r s2k1v2d)

LINTS += lint-sim
.PHONY: lint-sim
lint-sim: build/sim/wrapper_s3k1v1/model.h build/sim/toy_sign/model.h
	$(RUN) clang-tidy --quiet $(SIM_FOLDER)/falcon_sim.cpp -- $(SIM_CXXFLAGS) -isystem $(<D)
	$(RUN) clang-tidy --quiet $(SIM_FOLDER)/core_model.cpp -- $(SIM_CXXFLAGS) \
	  $(call sim_core_flags,toy_sign)
