// check => ok
// check -- -DFOR_EVER => livelock
// check -- -DREQUEUE => refused
// check -- -DOPEN => refused
#include "futex.h"

atomic_int word;

static time_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec;
}

int main(void)
{
    assert(futex_wait(&word, 1) == -1 && errno == EAGAIN);
    assert(futex_wake((atomic_int *)((char *)&word + 1), 1) == -1 && errno == EINVAL);
    struct timespec wrong = {0, 1000000000}, minute = {60, 0};
    assert(syscall(SYS_futex, &word, FUTEX_WAIT, 0, &wrong) == -1 && errno == EINVAL);

    atomic_int *freed = malloc(sizeof *freed);
    free(freed);
    assert(futex_wake(freed, INT_MAX) == 0);

    time_t start = now();
    if (syscall(SYS_futex, &word, FUTEX_WAIT, 0, &minute) != 0)
        assert(errno == ETIMEDOUT && now() >= start + 60);
    struct timespec deadline = {now() + 3600, 0};
    if (syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, &deadline, NULL, -1) != 0)
        assert(errno == ETIMEDOUT && now() > deadline.tv_sec);

#if defined FOR_EVER
    while (!LOAD(&word, relaxed))
        syscall(SYS_futex, &word, FUTEX_WAIT, 0, &minute);
#elif defined REQUEUE
    syscall(SYS_futex, &word, FUTEX_REQUEUE, 1, 1, &word);
#elif defined OPEN
    syscall(SYS_openat, 0, "file", 0);
#endif
}
