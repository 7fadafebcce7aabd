# Entry points. Each folder's rules.mk builds that folder; `make help` lists the targets.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
JOBS ?= $(shell nproc)
MAKEFLAGS += --jobs=$(JOBS) --no-print-directory

# Under scripts/run too, the host's compilers must find the host's linker, not the toolchain's.
export PATH := $(shell sed -E 's,[^:]*/build/(toolchain/)?bin:,,g' <<< "$$PATH")

RUN := scripts/run
CC := $(RUN) clang
CXX := $(RUN) clang++
PYTHON := $(RUN) python
WARNINGS := -Wall -Wextra -Werror
# A fused multiply-add changes one signature in 10,000, so contraction is off everywhere.
HLS_CXXFLAGS := -std=c++14 -ffp-contract=off -Ihls -Iopen_hls/include $(WARNINGS) \
  -Wno-unknown-pragmas -Wno-unused-label
# For a library that users' programs load, which may already have an older libstdc++ than ours.
OWN_CXX_RUNTIME := -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL

# A rules.mk adds to these what `make test` must build first, and the lint targets it defines.
TEST_NEEDS :=
LINTS :=

# $(call sources,FOLDERS,PATTERNS): the files under FOLDERS whose names match a pattern.
sources = $(sort $(foreach pattern,$(2),$(shell find $(wildcard $(1)) /dev/null -type f -name '$(pattern)')))

include scripts/toolchain.mk
include $(wildcard $(addsuffix /rules.mk,open_hls hls kat rtl_wrappers sw_driver vivado host_tests scripts))

.PHONY: all test lint help clean

all: $(TOOLCHAIN) ## Set up, build the RTL and run NIST vectors on it

lint: $(LINTS) ## Check formatting, lint and types

test: lint $(TEST_NEEDS) ## Set up, then lint, types and tests
	$(RUN) pytest --numprocesses=$(JOBS)

clean: ## Remove everything built, but keep the toolchain
	find build -mindepth 1 -maxdepth 1 ! -name toolchain ! -name bootstrap -exec rm -rf {} +

help: ## List these targets
	@grep -hE '^[a-z][a-z0-9-]*:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | \
	  awk -F'\t' '{ printf "  make %-18s %s\n", $$1, $$2 }'
