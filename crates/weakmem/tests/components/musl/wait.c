// needs source:musl musl-dev
// check --volatile atomic --engine stateful -- -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// A lock made of `__wait` and `__wake`, with a count of the waiters.
#include "../exclusion.h"
#include <__wait.c>

static volatile int taken, waiters;

static void set_up(void) {}

static void enter(int thread)
{
    while (a_swap(&taken, 1))
        __wait(&taken, &waiters, 1, 1);
}

static void leave(int thread)
{
    a_store(&taken, 0);
    if (waiters)
        __wake(&taken, 1, 1);
}
