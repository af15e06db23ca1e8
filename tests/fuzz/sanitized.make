# `make sanitized`, included by the Makefile: the unit tests and the fuzzers, with ASan and UBSan in all that reads
# input. The collector and the engines scan and switch stacks, which ASan forbids, so they are linked as they are.
SANITIZED := $(BUILD)/sanitized
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_OBJECTS := $(patsubst %,$(SANITIZED)/obj/%.o,$(call sources,support metadata types ir opt profile project trim))
SANITIZED_LIBRARY := $(SANITIZED)/libkiln.a
FUZZERS := $(patsubst %.c,$(SANITIZED)/%,$(wildcard tests/fuzz/*_fuzz.c))
SANITIZED_LINKED := $(SANITIZED_LIBRARY) $(UNIT_LIBRARY) $(TOOLS) $(RUNTIME)

.PHONY: sanitized fuzzers
sanitized: fuzzers $(UNIT_TESTS:$(BUILD)/%=$(SANITIZED)/%)
fuzzers: $(FUZZERS)

SANITIZED_FLAGS := -O1 -gline-tables-only $(SANITIZERS) -fsanitize=fuzzer-no-link -fsanitize-address-use-after-return=never
# Tracing comparisons finds magic numbers, and elsewhere only takes a third of the time.
$(foreach folder,support types ir opt,$(SANITIZED)/obj/src/$(folder)/%.o): SANITIZED_FLAGS += -fno-sanitize-coverage=trace-cmp
$(SANITIZED)/obj/src/types/target.c.o: CPPFLAGS += -DKILN_RID='"$(RID)"'
$(SANITIZED)/obj/%.o: %
	@mkdir -p $(@D)
	@echo "CC $< (sanitized)"
	@$(CC) $(CPPFLAGS) $(CFLAGS) $(SANITIZED_FLAGS) -MMD -MP -c $< -o $@

$(SANITIZED_LIBRARY): $(SANITIZED_OBJECTS)
	@rm -f $@
	@$(AR) qcsDT $@ $^

$(SANITIZED)/tests/unit/%: $(BUILD)/obj/tests/unit/%.c.o $(SANITIZED_LINKED)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(SANITIZERS) $^ -lcmocka $(LDLIBS) $(LLVM_LIBS) -o $@

$(SANITIZED)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.c.o $(BUILD)/obj/tests/fuzz/fuzz.c.o $(SANITIZED_LINKED)
	@mkdir -p $(@D)
	$(CC) $(LDFLAGS) $(SANITIZERS) -fsanitize=fuzzer $^ -lcmocka $(LDLIBS) -o $@

-include $(SANITIZED_OBJECTS:.o=.d)
