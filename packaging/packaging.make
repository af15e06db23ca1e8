# For the Makefile: what --report and --notices read, `make install` and `make package`.
# PREFIX travels in the environment, where it stays text.
ZIP_LEVEL := 6
PREFIX := /usr/local
export PREFIX DESTDIR

DESCRIBE := $(BUILD)/obj/describe
MANUALS := $(BUILD)/share/man/man1/kiln.1 $(BUILD)/share/bash-completion/completions/kiln

# Debian's packages of the code that an executable holds, besides .NET and kiln's own.
NOTICED := zlib1g-dev libmd-dev libzstd-dev libxxhash-dev
NOTICED += $(if $(findstring musl,$(RID)),musl-dev,$(if $(filter linux,$(SYSTEM)),libc6-dev))
NOTICES := $(BUILD)/lib/kiln/$(RID)/notices

.PHONY: install uninstall package

all: $(BUILD)/lib/kiln/report.html
runtime: $(NOTICES)/kiln.txt $(NOTICED:%-dev=$(NOTICES)/%.txt)

$(BUILD)/lib/kiln/report.html: src/aot/output/report.html
$(NOTICES)/kiln.txt: LICENSE
$(BUILD)/lib/kiln/report.html $(NOTICES)/kiln.txt:
	@mkdir -p $(@D)
	@cp $< $@

# Other systems keep theirs elsewhere. The file is then empty, and --notices warns of it.
$(NOTICES)/%.txt:
	@mkdir -p $(@D)
	@cat /dev/null $(wildcard /usr/share/doc/$*-dev/copyright) >$@

$(DESCRIBE): $(BUILD)/obj/src/cli/describe_main.c.o $(TOOLS) $(RUNTIME)
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/share/man/man1/kiln.1: $(DESCRIBE)
	@mkdir -p $(@D)
	$< man >$@

$(BUILD)/share/bash-completion/completions/kiln: $(BUILD)/bin/kiln
	@mkdir -p $(@D)
	$< completion bash >$@

install: all $(MANUALS)
	@packaging/install $(BUILD)

uninstall:
	@packaging/install --remove

# scripts/setup may have put the SDK in kiln's own folder of tools.
$(BUILD)/obj/task/Kiln.Build.dll: $(wildcard packaging/task/*)
	@PATH="$$PATH:$${XDG_DATA_HOME:-$$HOME/.local/share}/kiln/bin" dotnet build packaging/task -c Release -v:quiet \
	    --nologo --disable-build-servers --artifacts-path $(@D)/work -o $(@D) -getTargetResult:Build >/dev/null
	@touch $@

package: all $(DESCRIBE) $(BUILD)/obj/task/Kiln.Build.dll
	@packaging/pack $(BUILD) $(HOST_RID) $(LLVM_VERSION) $(ZIP_LEVEL)
