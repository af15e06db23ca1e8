SYSTEM := linux
PROCESSOR := x64
TARGET_FLAGS := --target=x86_64-linux-gnu
LINK_FILES := $(ELF_FILES) $(GLIBC_FILES) ld-linux-x86-64.so.2
