/* The report may run on a thread that faulted inside malloc or the loader. So it uses static memory, a second fault
 * ends it at once, and so does a timer if it blocks. */
#include "runtime/exceptions/fatal.h"

#include "platform/fault.h"
#include "platform/thread.h"
#include "runtime/exceptions/frames.h"
#include "runtime/image.h"
#include "types/name.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    REPORT_SECONDS = 10,
    MOST_FRAMES = 1 << 20, /* that are examined */
    MOST_LINES = 100,      /* of frames that are shown */
    LONGEST_CYCLE = 32,
    FEWEST_REPEATS = 3,
    LONGEST_NAME = 1 << 16,
    /* How far from the end of the stack an access may be, and still count as its overflow. */
    GUARD_REACH = 1 << 20,
};

typedef struct Report {
    Method **methods;
    size_t count;
} Report;

_Thread_local const char *runtime_first_cause;

/* Only one thread reports, and only once. */
static void begin_report(void) {
    static _Thread_local bool is_reporting;
    static uint32_t is_taken;
    if (is_reporting)
        fault_abort();
    is_reporting = true;
    if (__atomic_exchange_n(&is_taken, 1, __ATOMIC_ACQ_REL)) {
        for (;;)
            thread_wait(&is_taken, 1, NO_DEADLINE);
    }
    fault_abort_after(REPORT_SECONDS);
    if (runtime_first_cause) {
        fault_write(runtime_first_cause);
        fault_write("\nA second failure followed while that was being described:\n");
    }
}

static bool collect(void *context, StackFrame frame) {
    Report *report = context;
    report->methods[report->count++] = frame.method;
    return report->count < MOST_FRAMES;
}

static void write_frames(Method *const *methods, size_t count) {
    static char buffer[LONGEST_NAME];
    for (size_t i = 0; i < count; i++) {
        Text line = {.data = buffer, .capacity = sizeof buffer};
        text_append(&line, "   at ");
        method_write_name(&line, methods[i]);
        text_append_char(&line, '\n');
        fault_write(text_string(&line));
    }
}

/* How often the first `length` frames occur in a row. */
static size_t count_repeats(Method *const *methods, size_t count, size_t length) {
    size_t end = length;
    while (end < count && methods[end] == methods[end - length])
        end++;
    return end / length;
}

/* Writes one frame, or one cycle of them. Returns how many frames that stands for. */
static size_t write_run(Method *const *methods, size_t count, size_t *lines) {
    static const char rule[] = "--------------------------------\n";
    for (size_t length = 1; length <= LONGEST_CYCLE; length++) {
        size_t repeats = count_repeats(methods, count, length);
        if (repeats < FEWEST_REPEATS)
            continue;
        char heading[48];
        snprintf(heading, sizeof heading, "Repeated %zu times:\n", repeats);
        fault_write(heading);
        fault_write(rule);
        write_frames(methods, length);
        fault_write(rule);
        *lines += length;
        return repeats * length;
    }
    write_frames(methods, 1);
    *lines += 1;
    return 1;
}

/* `innermost` is a method whose frame `state` leaves out, or NULL. */
static _Noreturn void end_report(const MachineState *state, Method *innermost) {
    Report report = {.methods = fault_allocate(MOST_FRAMES * sizeof(Method *))};
    if (innermost)
        report.methods[report.count++] = innermost;
    frames_walk(state, collect, &report);
    size_t done = 0;
    for (size_t lines = 0; done < report.count && lines < MOST_LINES;)
        done += write_run(report.methods + done, report.count - done, &lines);
    if (done < report.count)
        fault_write("   ...\n");
    fault_abort();
}

void runtime_die(const char *message) {
    begin_report();
    fault_write(message);
    MachineState state;
    machine_capture(&state);
    end_report(&state, NULL);
}

void runtime_fatal(const char *format, ...) {
    char problem[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    char message[sizeof problem + 32];
    snprintf(message, sizeof message, "Fatal error.\n%s\n", problem);
    runtime_die(message);
}

/* A stack that cannot grow faults just beside the stack pointer, wherever its limit was thought to be. */
static bool is_stack_overflow(const Fault *fault) {
    uintptr_t distance = (uintptr_t)fault->address - (uintptr_t)fault->state.stack;
    return fault->is_memory_access && distance + GUARD_REACH < 2UL * GUARD_REACH &&
           fault->address < (void *)thread_stack_bounds().high;
}

static const char *describe_fault(const Fault *fault) {
    if (!fault->is_memory_access)
        return "Fatal error.\nThe processor refused an instruction.\n";
    if (is_stack_overflow(fault))
        return "Stack overflow.\n";
    return "Fatal error.\nSystem.AccessViolationException: Attempted to read or write protected memory. This is often "
           "an indication that other memory is corrupt.\n";
}

/* For a function that has no frame, or none yet: the nearest caller that can be found. */
static MachineState guess_caller(const Fault *fault) {
    if (fault->caller.address)
        return fault->caller;
    MachineFrame *frame = fault->state.frame;
    bool is_frame_sound = (void *)frame >= fault->state.stack && (uint8_t *)(frame + 1) <= thread_stack_bounds().high &&
                          (uintptr_t)frame % sizeof(void *) == 0;
    if (!is_frame_sound)
        return (MachineState){0};
    if (!is_stack_overflow(fault) && return_site_find(*fault->leaf_return))
        return (MachineState){.frame = frame, .address = *fault->leaf_return};
    return (MachineState){.frame = frame->caller, .address = frame->return_address};
}

static void report_fault(const Fault *fault) {
    begin_report();
    fault_write(describe_fault(fault));
    /* A walk starts from a return address, which lies after its instruction. */
    MachineState state = fault->state;
    state.address = (const uint8_t *)state.address + 1;
    if (return_site_find(state.address))
        end_report(&state, NULL);
    state = guess_caller(fault);
    end_report(&state, image_method_at(return_site_function(fault->state.address)));
}

void runtime_catch_fatal_signals(void) {
    fault_set_handler(report_fault);
}
