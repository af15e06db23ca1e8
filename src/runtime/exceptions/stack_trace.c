/* A trace is a long[] of RawFrames or, once more have been added, an object[] of the earlier trace and such an array.
 * In place of the array there may be the keeper of a collectible method. */
#include "runtime/exceptions/stack_trace.h"

#include "metadata/pdb.h"
#include "platform/file.h"
#include "runtime/binding.h"
#include "runtime/collectible.h"
#include "support/map.h"

#include <string.h>

BIND_FIELD(trace_field, "System.Exception", "_stackTrace");
BIND_FIELD(trace_text_field, "System.Exception", "_stackTraceString");

/* Kinds of RawFrame beyond FrameKind, which stand where a throw has gone on with an earlier trace. */
enum { MARK_RETHROW = 0x100, MARK_FOREIGN };

enum { PAIR_EARLIER, PAIR_FRAMES, PAIR_LENGTH };

static Type *vector_of(KnownType element, Type **cache) {
    Type *type = LOAD_ACQUIRE(*cache);
    if (!type) {
        Error error;
        type = type_make(TYPE_VECTOR, runtime_known(element), 1, &error);
        ASSERT(type && type_load(type, &error));
        STORE_RELEASE(*cache, type);
    }
    return type;
}

static Type *frames_type(void) {
    static Type *cache;
    return vector_of(KNOWN_INT64, &cache);
}

static Type *pair_type(void) {
    static Type *cache;
    return vector_of(KNOWN_OBJECT, &cache);
}

/* Of either type; NULL when memory is exhausted. */
static Array *try_allocate(Type *type, size_t size) {
    return (Array *)gc_allocate_sequence(type, ARRAY_DATA_OFFSET + size, size / sizeof(uint64_t));
}

Object *stack_trace_of(Object *exception) {
    return FIELD_OF(Object *, exception, trace_field);
}

void stack_trace_start(TraceBuilder *builder, Object *exception, TraceStart start) {
    builder->exception = exception;
    builder->keeps_machine_frames = runtime.program && runtime.program->image;
    builder->count = 0;
    if (start == TRACE_ANEW) {
        FIELD_OF(Object *, exception, trace_field) = NULL;
        FIELD_OF(Object *, exception, trace_text_field) = NULL;
    } else if (stack_trace_of(exception)) {
        builder->frames[builder->count++] =
            (RawFrame){.kind = start == TRACE_AFTER_RETHROW ? MARK_RETHROW : MARK_FOREIGN};
    }
}

void stack_trace_add(TraceBuilder *builder, const FrameCursor *cursor) {
    if (cursor->kind != FRAME_INTERPRETED && (cursor->kind != FRAME_MACHINE || !builder->keeps_machine_frames))
        return;
    if (builder->count == TRACE_BUILDER_CAPACITY)
        stack_trace_flush(builder);
    builder->frames[builder->count++] = frame_raw(cursor);
}

static void append_part(Object *exception, Object *part) {
    Object *earlier = stack_trace_of(exception);
    if (earlier) {
        Array *pair = try_allocate(pair_type(), PAIR_LENGTH * sizeof(Object *));
        if (!pair)
            return;
        gc_store((Object **)pair->data + PAIR_EARLIER, earlier);
        gc_store((Object **)pair->data + PAIR_FRAMES, part);
        part = (Object *)pair;
    }
    gc_store(bound_place(&trace_field, exception), part);
}

/* Reflection can reach a method through a trace, so the trace keeps it loaded. */
static void append_keepers(Object *exception, const RawFrame *frames, size_t count) {
    const Lifetime *previous = NULL;
    for (size_t i = 0; i < count; i++) {
        const Lifetime *lifetime = frames[i].kind == FRAME_INTERPRETED ? method_lifetime(frames[i].subject) : NULL;
        Object *keeper = lifetime && lifetime != previous ? gc_group_keeper(lifetime->group, NULL) : NULL;
        if (keeper) {
            append_part(exception, keeper);
            previous = lifetime;
        }
    }
}

void stack_trace_flush(TraceBuilder *builder) {
    size_t count = builder->count;
    builder->count = 0;
    Array *trace = count ? try_allocate(frames_type(), count * sizeof(RawFrame)) : NULL;
    if (!trace)
        return;
    memcpy(trace->data, builder->frames, count * sizeof(RawFrame));
    append_part(builder->exception, (Object *)trace);
    append_keepers(builder->exception, builder->frames, count);
}

typedef struct TraceDecoder {
    TracedFrames frames;
    bool skips_next;
} TraceDecoder;

static void decode_frames(TraceDecoder *decoder, const Array *array) {
    if (array->type != frames_type())
        return;
    const RawFrame *raw = (const RawFrame *)array->data;
    for (size_t i = 0; i < array->length * sizeof(uint64_t) / sizeof *raw; i++) {
        StackFrame frame;
        if (raw[i].kind == MARK_RETHROW) {
            decoder->skips_next = true;
        } else if (raw[i].kind == MARK_FOREIGN) {
            if (decoder->frames.count)
                ARRAY_LAST(&decoder->frames).ends_foreign_trace = true;
        } else if (frame_decode(raw[i], &frame)) {
            /* When C code caught the exception and throws it again, the next frame is a new one. */
            bool repeats = decoder->frames.count && ARRAY_LAST(&decoder->frames).frame.method == frame.method;
            if (!decoder->skips_next || !repeats)
                ARRAY_PUSH(NULL, &decoder->frames, (TracedFrame){.frame = frame});
            decoder->skips_next = false;
        }
    }
}

/* The trace stays in a local meanwhile, which keeps its parts alive. */
TracedFrames stack_trace_decode(Object *trace) {
    ARRAY(const Array *) parts = {0};
    const Array *part = (const Array *)trace;
    for (; part && part->type == pair_type(); part = ((const Array *const *)part->data)[PAIR_EARLIER])
        ARRAY_PUSH(NULL, &parts, ((const Array *const *)part->data)[PAIR_FRAMES]);
    TraceDecoder decoder = {0};
    if (part)
        decode_frames(&decoder, part);
    while (parts.count)
        decode_frames(&decoder, ARRAY_POP(&parts));
    ARRAY_FREE(&parts);
    gc_keep_alive(trace);
    return decoder.frames;
}

static bool collect_frame(void *frames, StackFrame frame) {
    ARRAY_PUSH(NULL, (TracedFrames *)frames, (TracedFrame){.frame = frame});
    return true;
}

TracedFrames stack_trace_of_thread(void) {
    TracedFrames frames = {0};
    runtime_walk_stack(collect_frame, &frames);
    return frames;
}

static void release_pdb(void *pdb) {
    md_pdb_close(pdb);
}

static void release_file(void *file) {
    file_unmap(*(const Bytes *)file);
}

static MdPdb *open_pdb(Module *module) {
    const MdImage *image = module_metadata(module);
    MdPdb *pdb = !module->symbols.size ? md_pdb_open_embedded(image)
                 : module->is_packed   ? md_pdb_open_packed(image, module->symbols.data)
                                       : md_pdb_open(image, module->symbols);
    if (pdb || !module->path)
        return pdb;
    Arena arena = {0};
    Bytes *file = runtime_allocate(module->lifetime, sizeof *file);
    Error error;
    if (file_map(path_symbols(&arena, module->path), file, &error)) {
        pdb = md_pdb_open(image, *file);
        if (pdb)
            lifetime_adopt(module->lifetime, file, 0, release_file);
        else
            file_unmap(*file);
    }
    arena_free(&arena);
    return pdb;
}

static const MdPdb *find_pdb(Module *module) {
    static Lock lock;
    static Map pdbs; /* a module that has none maps to itself */
    lock_acquire(&lock);
    void *known = map_get(&pdbs, POINTER_KEY(module));
    if (!known) {
        MdPdb *pdb = open_pdb(module);
        known = pdb ? (void *)pdb : (void *)module;
        map_put(&pdbs, POINTER_KEY(module), known);
        runtime_adopt_entry(module->lifetime, &lock, &pdbs, (MapEntry){POINTER_KEY(module), known});
        if (pdb)
            lifetime_adopt(module->lifetime, pdb, 0, release_pdb);
    }
    lock_release(&lock);
    return known == module ? NULL : known;
}

bool stack_trace_find_source(StackFrame frame, Text *path, SourcePosition *position) {
    if (frame.il_offset == UINT32_MAX || frame.method->kind != METHOD_DECLARED)
        return false;
    const MdPdb *pdb = find_pdb(method_module(frame.method));
    MdSequencePoint point;
    if (!pdb || !md_pdb_find_point(pdb, frame.method->token, frame.il_offset, &point))
        return false;
    md_pdb_append_document(pdb, point.document, path);
    *position = (SourcePosition){point.line, point.column};
    return true;
}
