#include "runtime/recorder.h"

#include "platform/file.h"
#include "platform/system.h"
#include "platform/termination.h"
#include "platform/thread.h"
#include "profile/formats/kiln_format.h"
#include "runtime/binding.h"
#include "runtime/image.h"
#include "runtime/method.h"
#include "types/lifetime.h"
#include "types/name.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

BIND_FIELD(code_pointer, "System.Delegate", "_methodPtr");
BIND_FIELD(auxiliary_pointer, "System.Delegate", "_methodPtrAux");

static Recording recording; /* has no output unless it has started */
static Counters *latest;    /* of the methods that have run, linked back to the first */
static uint32_t ending_signal;

static Lock writing_lock;
static bool is_written;

static Lock counters_lock;
static Map interpreted_counters;

bool recorder_parse_duration(const char *text, uint64_t *nanoseconds) {
    const double most_seconds = 1e9;
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds > 0 && seconds <= most_seconds))
        return false;
    *nanoseconds = (uint64_t)(seconds * 1e9) + 1;
    return true;
}

Counters *recorder_counters(Method *method) {
    lock_acquire(&counters_lock);
    Counters *counters = map_get(&interpreted_counters, POINTER_KEY(method));
    if (!counters) {
        counters = memory_allocate(probes_counters_size(method));
        counters->method = method;
        map_put(&interpreted_counters, POINTER_KEY(method), counters);
    }
    lock_release(&counters_lock);
    return counters;
}

static Method *counted_method(const Counters *counters) {
    return counters->method ? counters->method : image_method_of_counters(counters);
}

static void collect(Profile *profile) {
    ARRAY(const Counters *) ran = {0};
    for (const Counters *counters = LOAD_ACQUIRE(latest); counters; counters = counters->earlier)
        ARRAY_PUSH(NULL, &ran, counters);
    while (ran.count) {
        const Counters *counters = ARRAY_POP(&ran);
        Method *method = counted_method(counters);
        if (method)
            probes_add_to_profile(profile, method, counters);
    }
    ARRAY_FREE(&ran);
}

static void write_profile(void) {
    Profile profile = {0};
    Text file = {0};
    Error error;
    collect(&profile);
    profile_write_kiln_format(&profile, &file);
    if (!file_write(recording.output, text_bytes(&file), FILE_PLAIN, &error))
        fprintf(stderr, "kiln: the profile is lost: %s\n", error.message);
    text_free(&file);
    profile_free(&profile);
}

/* Returns once the profile is written, and says whether this call did that. */
static bool stop(void) {
    lock_acquire(&writing_lock);
    bool is_first = !is_written;
    if (is_first)
        write_profile();
    STORE_RELEASE(is_written, true);
    lock_release(&writing_lock);
    return is_first;
}

/* The program runs on while the profile is written, so it may get here after a signal that should have ended it. */
void recorder_finish(void) {
    if (!recording.output)
        return;
    if (stop() && recording.stop_at)
        fprintf(stderr, "kiln: no method named '%s' ran, so the profile covers the whole run\n", recording.stop_at);
    if (LOAD_ACQUIRE(ending_signal))
        termination_complete((int)ending_signal);
}

static void note_signal(int number) {
    STORE_RELEASE(ending_signal, (uint32_t)number);
    thread_wake(&ending_signal, 1);
}

/* The thread that a signal interrupts may hold any lock, so this one writes for it. */
static void *watch(UNUSED void *argument) {
    uint64_t deadline = recording.duration ? clock_now() + recording.duration : NO_DEADLINE;
    while (!LOAD_ACQUIRE(ending_signal)) {
        if (!thread_wait(&ending_signal, 0, deadline)) {
            stop();
            deadline = NO_DEADLINE;
        }
    }
    recorder_finish();
    return NULL;
}

/* The program may change its directory. NULL on failure. */
static const char *prepare_output(const char *path, Error *error) {
    static Arena arena;
    const char *directory = path_directory(&arena, path);
    if (!file_make_directories(directory, error))
        return NULL;
    const char *absolute = path_resolve(&arena, directory);
    const char *output = path_join(&arena, absolute ? absolute : directory, path_name(path));
    if (file_is_directory(output)) {
        error_set(error, ERROR_IO, "cannot write '%s': it is a folder", path);
        return NULL;
    }
    const char *trial = file_temporary_name(&arena, output);
    bool is_writable = file_write(trial, (Bytes){0}, FILE_PLAIN, error);
    file_remove(trial);
    return is_writable ? output : NULL;
}

bool recorder_start(Recording wanted, Error *error) {
    wanted.output = prepare_output(wanted.output, error);
    if (!wanted.output)
        return false;
    recording = wanted;
    runtime.environment.instrument = probes_instrument;
    if (!thread_start(watch, NULL, 0))
        return error_set(error, ERROR_TOOL, "the thread that writes the profile cannot be started");
    if (!runtime.is_guest)
        termination_defer(note_signal);
    atexit(recorder_finish);
    return true;
}

/* Namespace.Outer.Inner.Method, with nothing of generics. */
static void write_plain_name(Text *plain, Method *method) {
    Text name = {0};
    type_write_name(&name, method_definition(method)->owner, NAME_NAMESPACE);
    for (const char *next = text_string(&name); *next && *next != '['; next++) {
        if (*next == '`') {
            while (isdigit((unsigned char)next[1]))
                next++;
        } else {
            text_append_char(plain, *next == '+' ? '.' : *next);
        }
    }
    text_format(plain, ".%s", method_name(method));
    text_free(&name);
}

/* Compares from the end, and takes `::` for a dot. */
static bool ends_with_name(const Text *name, const char *wanted) {
    size_t left = name->size;
    for (size_t i = strlen(wanted); i-- > 0; left--) {
        bool is_separator = i > 0 && wanted[i] == ':' && wanted[i - 1] == ':';
        if (!left || name->data[left - 1] != (is_separator ? '.' : wanted[i]))
            return false;
        i -= is_separator;
    }
    return !left || name->data[left - 1] == '.';
}

static bool is_last_method(Method *method) {
    if (!method || method->kind != METHOD_DECLARED)
        return false;
    Text name = {0};
    write_plain_name(&name, method);
    bool matches = ends_with_name(&name, recording.stop_at);
    text_free(&name);
    return matches;
}

void recorder_note_first_call(Counters *counters) {
    if (__atomic_exchange_n(&counters->is_listed, true, __ATOMIC_RELAXED))
        return;
    while (
        !__atomic_compare_exchange_n(&latest, &counters->earlier, counters, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
    int saved_error = last_error_get();
    if (recording.stop_at && !LOAD_ACQUIRE(is_written) && is_last_method(counted_method(counters)))
        stop();
    last_error_set(saved_error);
}

static COLD SiteCounts *add_site(Counter *counter) {
    int saved_error = last_error_get();
    SiteCounts *fresh = memory_allocate(sizeof *fresh), *site = PUBLISH_FIRST(counter->site, fresh);
    if (site != fresh)
        free(fresh);
    last_error_set(saved_error);
    return site;
}

/* Returns the place that `key` has just taken, for the caller to describe, or NULL. When all are taken, each newcomer
 * wears down the rarest target, so that those of start-up cannot keep out the ones that matter later. */
static SiteTarget *count_target(Counter *counter, const void *key) {
    SiteCounts *site = LOAD_ACQUIRE(counter->site);
    if (UNLIKELY(!site))
        site = add_site(counter);
    site->total++;
    SiteTarget *rarest = site->targets;
    for (SiteTarget *target = site->targets; target != site->targets + TARGETS_PER_SITE; target++) {
        if (target->key == key) {
            target->count++;
            return NULL;
        }
        rarest = target->count < rarest->count ? target : rarest;
    }
    uint64_t count = LOAD_ACQUIRE(rarest->count);
    if (count) {
        rarest->count = count - 1;
        return NULL;
    }
    *rarest = (SiteTarget){.key = key, .count = 1};
    return rarest;
}

void recorder_note_type(Counter *site, const Object *object) {
    SiteTarget *added = object ? count_target(site, object->type) : NULL;
    if (added && !type_lifetime(object->type))
        added->type = object->type;
}

/* See runtime/delegate.h: only a closed or an open delegate has the entry point of a method to give. */
void recorder_note_delegate(Counter *site, const Object *delegate) {
    if (!delegate)
        return;
    int saved_error = last_error_get();
    const void *entry = FIELD_OF(void *, delegate, auxiliary_pointer);
    if (!entry)
        entry = FIELD_OF(void *, delegate, code_pointer);
    SiteTarget *added = count_target(site, entry);
    Method *method = added ? runtime_method_from_entry(entry) : NULL;
    if (method && probes_can_count(method))
        added->method = type_is_array(method->owner) ? method : method_variant(method, METHOD_DECLARED);
    last_error_set(saved_error);
}
