SYSTEM := linux
PROCESSOR := arm64
# C must mean what it means on x64, and the unwinder cannot follow outlined code.
TARGET_FLAGS := --target=aarch64-linux-gnu -fsigned-char -ffp-contract=off -mno-outline
LINK_FILES := $(ELF_FILES) $(GLIBC_FILES) ld-linux-aarch64.so.1
