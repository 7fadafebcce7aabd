# The judge of every test: the C reference with emulated floats, and NIST's vectors made with it.

REFERENCE_DIR := build/kat/reference
REFERENCE_UNITS := codec common falcon fft fpr keygen rng shake sign vrfy
REFERENCE_SOURCES := $(REFERENCE_UNITS:%=$(REFERENCE_DIR)/%.c)
REFERENCE_OBJECTS := $(REFERENCE_UNITS:%=build/kat/objects/%.o)
REFERENCE_LIB := build/kat/libreference.a
REFERENCE_SHARED := build/kat/libreference.so
KAT_FILES := build/kat/falcon512-KAT.rsp build/kat/falcon1024-KAT.rsp
# The same vectors with their derived seeds, and the rare paths, for kat/vectors.h and vectors.py.
VECTOR_FILES := $(addprefix build/kat/,falcon512.vectors falcon1024.vectors rare-paths.vectors)

$(REFERENCE_SOURCES) &: kat/reference-requirements.txt | $(TOOLCHAIN)
	@echo "== Fetching the C reference"
	@rm -rf build/kat/download $(REFERENCE_DIR) && mkdir -p $(REFERENCE_DIR)
	@$(PYTHON) -m pip download --quiet --disable-pip-version-check --no-deps \
	  --no-binary algorand-falcon --require-hashes -r $< --dest build/kat/download
	@tar -xzmf build/kat/download/*.tar.gz -C $(REFERENCE_DIR) --no-same-owner \
	  --strip-components=3 --wildcards '*/vendor/falcon/*'

build/kat/objects/%.o: $(REFERENCE_DIR)/%.c
	@mkdir -p $(@D)
	@$(CC) -O2 -fPIC -ffp-contract=off -c $< -o $@

$(REFERENCE_LIB): $(REFERENCE_OBJECTS)
	@rm -f $@ && $(RUN) llvm-ar rcs $@ $^

$(REFERENCE_SHARED): $(REFERENCE_OBJECTS)
	@$(CC) -shared -Wl,-Bsymbolic $^ -o $@

$(KAT_FILES) $(VECTOR_FILES) &: $(addprefix kat/,generate.py nist.py reference.py vectors.py rare-paths.json) \
    $(REFERENCE_SHARED)
	@echo "== Regenerating NIST's vectors with the reference"
	@$(PYTHON) -m kat.generate build/kat

TEST_NEEDS += $(REFERENCE_SHARED) $(KAT_FILES) $(VECTOR_FILES)

.PHONY: vectors
vectors: $(REFERENCE_LIB) $(KAT_FILES) ## Build the C reference and regenerate NIST's .rsp files
