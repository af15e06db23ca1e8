# `make install`, included by the Makefile. The scripts take paths from the environment, where they stay text.
PREFIX := /usr/local
export PREFIX DESTDIR

DESCRIBE := $(BUILD)/obj/describe
MANUALS := $(BUILD)/share/man/man1/kiln.1 $(BUILD)/share/bash-completion/completions/kiln

.PHONY: install uninstall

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
