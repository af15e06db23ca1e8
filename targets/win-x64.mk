PROCESSOR := x64
TARGET_FLAGS := --target=x86_64-w64-windows-gnu
DLLTOOL_MACHINE := i386:x86-64
EXCLUDED_SOURCES := src/platform/x64/call.S
include targets/windows.make
