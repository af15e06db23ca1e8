#include "common/fixtures.h"
#include "platform/shared_mutex.h"
#include "platform/thread.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static char text[64];
static const SharedMutexName name = {.name = text, .is_user_only = true};

/* Returns once the child has created the mutex and holds it. */
static pid_t start_holder(void) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    bool was_created = false;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        shared_mutex_open(name, true, true, &was_created);
        if (write(ends[1], &was_created, 1) == 1)
            pause();
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &was_created, 1), 1);
    assert_true(was_created);
    close(ends[0]);
    return child;
}

static void end_holder(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void assert_absent(void) {
    bool was_created;
    assert_null(shared_mutex_open(name, false, false, &was_created));
    assert_int_equal(errno, ENOENT);
}

static void another_process_excludes_and_then_abandons(UNUSED void **state) {
    pid_t child = start_holder();
    bool was_created;
    SharedMutex *mutex = shared_mutex_open(name, true, true, &was_created);
    assert_false(was_created);
    assert_int_equal(shared_mutex_lock(mutex, clock_now()), SHARED_MUTEX_TIMED_OUT);
    end_holder(child);
    assert_int_equal(shared_mutex_lock(mutex, NO_DEADLINE), SHARED_MUTEX_ABANDONED);
    shared_mutex_unlock(mutex, false);
    assert_int_equal(shared_mutex_lock(mutex, NO_DEADLINE), SHARED_MUTEX_LOCKED);
    shared_mutex_unlock(mutex, false);
    shared_mutex_close(mutex);
    assert_absent();
}

static void what_a_killed_process_left_does_not_count(UNUSED void **state) {
    end_holder(start_holder());
    assert_absent();
}

int main(void) {
    snprintf(text, sizeof text, "kiln-test-%d", getpid());
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_process_excludes_and_then_abandons),
        cmocka_unit_test(what_a_killed_process_left_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
