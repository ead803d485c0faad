// check => ok
// check --model ra => ok
// check --model tso => ok
// check --model sc => ok
// check -- -DNARROW => ok
// check -- -DMOST=1 => deadlock
// check -- -DMOST=-1 => deadlock
// check -- -DEARLY => deadlock
// check -- -DSHARED => deadlock
#include "futex.h"

#ifndef MOST
#define MOST 2
#endif

atomic_int flag;

THREAD(waiter)
{
    while (!LOAD(&flag, relaxed))
        futex_wait(&flag, 0);
}

THREAD(setter)
{
#if defined EARLY
    futex_wake(&flag, MOST);
    STORE(&flag, 1, relaxed);
#elif defined SHARED
    STORE(&flag, 1, relaxed);
    syscall(SYS_futex, &flag, FUTEX_WAKE, MOST);
#elif defined NARROW
    STORE((atomic_char *)&flag, 1, relaxed);
    futex_wake(&flag, MOST);
#else
    STORE(&flag, 1, relaxed);
    futex_wake(&flag, MOST);
#endif
}

int main(void) { RUN(waiter, waiter, setter); }
