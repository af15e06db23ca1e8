PROCESSOR := arm64
# C must mean what it means on x64, and the unwinder cannot follow outlined code.
TARGET_FLAGS := --target=aarch64-w64-windows-gnu -ffp-contract=off -mno-outline
DLLTOOL_MACHINE := arm64
include targets/windows.make
