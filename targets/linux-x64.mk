SYSTEM := linux
PROCESSOR := x64
TARGET_FLAGS := --target=x86_64-linux-gnu
