// The futex calls, for the test programs.
#include "../test.h"
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long futex_wait(atomic_int *word, int value)
{
    return syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
}

static long futex_wake(atomic_int *word, int most)
{
    return syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, most);
}
