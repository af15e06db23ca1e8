SYSTEM := linux
PROCESSOR := x64
TARGET_FLAGS := --target=x86_64-linux-musl -nostdlibinc -isystem /usr/include/x86_64-linux-musl
# musl comes without the kernel's headers.
BORROWED_HEADERS += /usr/include/linux /usr/include/asm-generic /usr/include/x86_64-linux-gnu/asm
LINK_FILES := $(ELF_FILES) libc.so
# Debian keeps musl where clang does not look.
LINK_FOLDERS := /usr/lib/x86_64-linux-musl
