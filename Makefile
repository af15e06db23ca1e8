# Builds kiln into build/: `bin/kiln` is the command, and `lib/kiln` holds what it needs to compile.
# `make RID` adds the runtime of another target, which targets/RID.mk describes, and `make targets` adds them all.
# packaging/ has `make install` and `make package`.
LLVM_VERSION := 19
CC := clang-$(LLVM_VERSION)
AR := llvm-ar-$(LLVM_VERSION)
LLVM_CONFIG := llvm-config-$(LLVM_VERSION)
BUILD := build
OPTIMISE := -O2
MAKEFLAGS += --no-builtin-rules $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))

HOST_RID := linux-$(if $(filter aarch64,$(shell uname -m)),arm64,x64)
OTHER_RIDS := $(filter-out $(HOST_RID),$(basename $(notdir $(wildcard targets/*.mk))))
RID := $(HOST_RID)
OBJ := $(BUILD)/obj$(if $(filter $(HOST_RID),$(RID)),,-$(RID))

# The unwinder walks through the runtime's own frames, so they need frame pointers and unwind tables.
# The runtime views one object through several struct types, which strict aliasing forbids.
CPPFLAGS := -Isrc -D_GNU_SOURCE -DKILN_LLVM_VERSION=$(LLVM_VERSION) -isystem $(shell $(LLVM_CONFIG) --includedir)
CFLAGS := -std=c17 $(OPTIMISE) -g -Wall -Wextra -Werror -fPIE -fno-omit-frame-pointer -fasynchronous-unwind-tables \
    -fno-strict-aliasing -ffunction-sections -fdata-sections -fstack-clash-protection "-ffile-prefix-map=$$PWD=."
LDFLAGS := -fuse-ld=lld -pie -Wl,--gc-sections,--as-needed,--build-id,--eh-frame-hdr
LDLIBS := -ljansson -lexpat -lzip -lm
LLVM_LIBS := $(shell $(LLVM_CONFIG) --ldflags --libs)

# What targets/RID.mk chooses its LINK_FILES from. They are copied beside its runtime, so that kiln needs no C toolchain.
ELF_FILES := Scrt1.o rcrt1.o crti.o crtn.o crtbeginS.o crtendS.o libgcc.a libc.a
GLIBC_FILES := libc.so.6 libm.so.6 libc_nonshared.a libm.a libgcc_eh.a

include targets/$(RID).mk

# Under these folders, each subfolder is for one system or processor.
FOREIGN := $(filter-out %/$(SYSTEM)/ %/$(PROCESSOR)/ $(if $(filter-out windows,$(SYSTEM)),%/unix/), \
    $(wildcard src/platform/*/ src/platform/windows/*/ src/interp/vector/*/ src/*/windows/))
FOREIGN := $(filter-out $(EXTRA_FOLDERS),$(filter %/,$(FOREIGN)))
sources = $(filter-out $(addsuffix %,$(FOREIGN)) $(EXCLUDED_SOURCES), \
    $(sort $(shell find $(addprefix src/,$(1)) -name '*.c' -o -name '*.S' 2>/dev/null)))
objects = $(patsubst %,$(OBJ)/%.o,$(filter-out %_main.c,$(call sources,$(1))))

# Linked into every executable, and free of LLVM.
RUNTIME_OBJECTS := $(call objects,support platform metadata types ir opt gc profile runtime interp corelib host)
# Merged into the runtime's archive, so that executables need none of them: zlib for embedded PDBs, libmd for SHA-1,
# and zstd for the files that they carry.
ifeq ($(RID),$(HOST_RID))
RUNTIME_BUNDLED := $(foreach name,z md zstd,$(shell $(CC) -print-file-name=lib$(name).a))
else
include targets/cross.make
endif
TOOL_OBJECTS := $(call objects,codegen aot trim project cli)
RUNTIME := $(BUILD)/lib/kiln/$(RID)/libkiln_runtime.a
LIBRARY_RUNTIME := $(BUILD)/lib/kiln/$(RID)/libkiln_library.a
LIBC := $(BUILD)/lib/kiln/$(RID)/libc
LINK_FOLDERS += $(subst :, ,$(shell $(CC) $(TARGET_FLAGS) -print-search-dirs | sed -n 's/^libraries: =//p'))
TOOLS := $(BUILD)/obj/libkiln_tools.a
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/unit/%,$(wildcard tests/unit/*/*_test.c))
UNIT_HELPERS := $(patsubst %,$(BUILD)/obj/%.o,$(filter-out %_test.c,$(wildcard tests/unit/*/*.c)))
UNIT_LIBRARY := $(BUILD)/obj/libkiln_unit_helpers.a

.DEFAULT_GOAL := all
.PHONY: all runtime targets $(HOST_RID) $(OTHER_RIDS) unit-tests clean print-flags print-llvm-version
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/bin/kiln $(BUILD)/lib/kiln/kiln-build runtime $(BUILD)/lib/kiln/default.kprof $(BUILD)/lib/kiln/kiln-gdb.py

unit-tests: $(UNIT_TESTS)

runtime $(HOST_RID): $(RUNTIME) $(if $(filter linux,$(SYSTEM)),$(LIBRARY_RUNTIME)) $(LINK_FILES:%=$(LIBC)/%)

# Where libm.a is a linker script, the archive has glibc's version in its name.
link_file = $(firstword $(wildcard $(foreach folder,$(LINK_FOLDERS),$(folder)/$(1:libm.a=libm-2.*.a) $(folder)/$(1))))
$(foreach name,$(LINK_FILES),$(eval $(LIBC)/$(name): $(call link_file,$(name))))
$(LIBC)/%:
	@mkdir -p $(@D)
	@cp $(or $<,$(error linking for $(RID) needs $*; run `scripts/setup targets`)) $@

targets: all $(OTHER_RIDS)

$(OTHER_RIDS):
	@$(MAKE) --no-print-directory RID=$@ runtime

# Loading LLVM takes longer than a short `kiln run`, so only the program behind `kiln build` links it.
$(BUILD)/bin/kiln: $(BUILD)/obj/src/cli/kiln_main.c.o $(TOOLS) $(RUNTIME)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

# The compiler takes its roots from the bindings of all that an executable links, so it links all that too.
$(BUILD)/lib/kiln/kiln-build: LDFLAGS += -Wl,--undefined=host_run
$(BUILD)/lib/kiln/kiln-build: $(BUILD)/obj/src/cli/build_main.c.o $(TOOLS) $(RUNTIME)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ $(LDLIBS) $(LLVM_LIBS) -o $@

# `scripts/dev default-profile` records it.
$(BUILD)/lib/kiln/default.kprof: profiles/default.kprof
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/lib/kiln/kiln-gdb.py: tools/kiln-gdb.py
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/tests/unit/%: $(BUILD)/obj/tests/unit/%.c.o $(UNIT_LIBRARY) $(TOOLS) $(RUNTIME)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $^ -lcmocka $(LDLIBS) $(LLVM_LIBS) -o $@

$(RUNTIME): $(RUNTIME_OBJECTS) $(RUNTIME_BUNDLED)
$(TOOLS): $(TOOL_OBJECTS)
$(UNIT_LIBRARY): $(UNIT_HELPERS)
$(RUNTIME) $(TOOLS) $(UNIT_LIBRARY):
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcsDL $@ $^

# Otherwise LLVM 19 merges the indirect jumps that end the interpreter's handlers, and they are predicted badly.
$(OBJ)/src/interp/execute.c.o: CFLAGS += -mllvm -tail-dup-pred-size=1000 -mllvm -tail-dup-succ-size=1000
# Every executable carries these, and none spends its time in them.
$(call objects,corelib/emit corelib/loading ir/marshal ir/supplied ir/text) $(OBJ)/src/ir/verify.c.o: CFLAGS += -Oz
$(BUILD)/obj/tests/%.o: CPPFLAGS += -Itests/unit
$(OBJ)/src/types/target.c.o: CPPFLAGS += -DKILN_RID='"$(RID)"'
$(OBJ)/%.o: %
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

# A library finds its thread-local variables in a slower way than an executable does. So the files that use one are
# compiled again, and take the others' place when kiln links a library. Any other file leaves an empty object here.
$(OBJ)/%.library.o: % $(OBJ)/%.o
	@if llvm-readelf-$(LLVM_VERSION) -s $(OBJ)/$*.o | grep -q ' TLS '; then \
	    $(CC) $(CPPFLAGS) $(CFLAGS) -g1 -fPIC -fno-semantic-interposition -ftls-model=local-dynamic -c $< -o $@; \
	else : >$@; fi
$(LIBRARY_RUNTIME): $(RUNTIME_OBJECTS:.o=.library.o)
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcsD $@ $$(find $^ -size +0)

include packaging/packaging.make
include tests/fuzz/sanitized.make

print-flags:
	@echo $(CPPFLAGS) -DKILN_RID='"$(RID)"' -Itests/unit $(CFLAGS)

print-llvm-version:
	@echo $(LLVM_VERSION)

clean:
	rm -rf $(BUILD)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
