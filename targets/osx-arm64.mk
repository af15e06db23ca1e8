SYSTEM := macos
PROCESSOR := arm64
MACOS_HEADERS := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/kiln/macos-headers
ifeq ($(wildcard $(MACOS_HEADERS)),)
$(error the headers of macOS are missing; run `scripts/setup targets`)
endif
# C must mean what it means on x64, and the unwinder cannot follow outlined code.
TARGET_FLAGS := --target=arm64-apple-macosx14.0 -ffp-contract=off -mno-outline -nostdlibinc -idirafter $(MACOS_HEADERS) \
    -D_DARWIN_C_SOURCE -D_FORTIFY_SOURCE=0 -fno-stack-protector
# zlib takes these macros to mean classic Mac OS.
$(OBJ)/bundled/%.o: CFLAGS += -fno-define-target-os-macros
CFLAGS := $(filter-out -fstack-clash-protection,$(CFLAGS))
EXCLUDED_SOURCES := src/platform/arm64/cpu_level.c
LINK_FILES := libSystem.tbd
LINK_FOLDERS := src/platform/macos
