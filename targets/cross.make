# What building a runtime for another target adds to the Makefile. targets/RID.mk has set:
#   SYSTEM, PROCESSOR  its folders under src/platform/
#   TARGET_FLAGS       what makes clang compile for it
#   LINK_FILES         what an executable links besides the runtime, from LINK_FOLDERS or where clang looks
# and perhaps EXTRA_FOLDERS and EXCLUDED_SOURCES, and BORROWED_HEADERS, which are the host's but serve any target.
SOURCES := $(or $(XDG_DATA_HOME),$(HOME)/.local/share)/kiln/sources
ifeq ($(wildcard $(SOURCES)/libzstd),)
$(error the libraries that the runtime bundles are missing; run `scripts/setup targets`)
endif

BORROWED_HEADERS += /usr/include/xxhash.h
CPPFLAGS += $(TARGET_FLAGS) $(addprefix -isystem ,$(OBJ)/include $(addprefix $(SOURCES)/,zlib libmd/include libzstd/lib))

# Only the halves that decompress.
BUNDLED_SOURCES := $(addprefix zlib/,adler32 crc32 inffast inflate inftrees zutil) libmd/src/sha1 \
    $(addprefix libzstd/lib/common/,entropy_common error_private fse_decompress xxhash zstd_common) \
    $(addprefix libzstd/lib/decompress/,huf_decompress zstd_ddict zstd_decompress zstd_decompress_block)
RUNTIME_BUNDLED := $(BUNDLED_SOURCES:%=$(OBJ)/bundled/%.o)

$(RUNTIME_OBJECTS) $(RUNTIME_BUNDLED): | $(OBJ)/include/config.h

# libmd wants a configuration, and needs nothing from it.
$(OBJ)/include/config.h:
	@mkdir -p $(@D)
	@ln -sf $(BORROWED_HEADERS) $(@D)
	@touch $@

$(OBJ)/bundled/%.o: $(SOURCES)/%.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -w -g0 -DZSTD_DISABLE_ASM -DZSTD_TRACE=0 -c $< -o $@
