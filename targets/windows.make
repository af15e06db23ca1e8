# What Windows' targets share. Executables start in src/platform/windows/start.c and import only what the .def files
# there list, so of mingw-w64 they need just the headers, which serve every processor.
MINGW_HEADERS := /usr/share/mingw-w64/include
ifeq ($(wildcard $(MINGW_HEADERS)),)
$(error the headers of mingw-w64 are missing; run `scripts/setup targets`)
endif

SYSTEM := windows
TARGET_FLAGS += -nostdlibinc -isystem $(MINGW_HEADERS) -Isrc/platform/windows/include -include c_library.h \
    -D_UCRT -D_CRTIMP= -D__USE_MINGW_ANSI_STDIO=0 -D__CRT__NO_INLINE -D_WIN32_WINNT=0x0A00
CFLAGS := $(filter-out -fPIE -fstack-clash-protection,$(CFLAGS))
EXCLUDED_SOURCES += src/corelib/waits.c src/host/library.c src/runtime/threads/wait_handle.c src/platform/$(PROCESSOR)/cpu_level.c

IMPORT_LIBRARIES := $(patsubst %.def,$(OBJ)/%.a,$(wildcard src/platform/windows/*.def))
$(BUILD)/lib/kiln/$(RID)/libkiln_runtime.a: $(IMPORT_LIBRARIES)

$(OBJ)/%.a: %.def
	@mkdir -p $(@D)
	@llvm-dlltool-$(LLVM_VERSION) -m $(DLLTOOL_MACHINE) -d $< -l $@
