// check => ok
// check --engine stateful => ok
// check -- -DASLEEP => deadlock
#include "../test.h"

static long futex(int *word, long operation, long value)
{
    long result;
    register long timeout __asm__("r10") = 0;
    __asm__ volatile("syscall" : "=a"(result) : "a"(202L), "D"(word), "S"(operation), "d"(value), "r"(timeout)
                     : "rcx", "r11", "memory");
    return result;
}

static long *own_block(void)
{
    long *block;
    __asm__("mov %%fs:0, %0" : "=r"(block));
    return block;
}

static uint64_t cycles(void)
{
    unsigned low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}

int ready;

THREAD(sleeper)
{
    own_block()[6] = 1;
    while (!__atomic_load_n(&ready, __ATOMIC_RELAXED)) {
        long result = futex(&ready, 0, 0);
        assert(result == 0 || result == -EAGAIN);
    }
    assert(own_block()[6] == 1 && errno == 0);
}

THREAD(waker)
{
    own_block()[6] = 2;
    uint64_t start = cycles();
    assert(cycles() > start);
    __atomic_store_n(&ready, 1, __ATOMIC_RELAXED);
#ifndef ASLEEP
    futex(&ready, 1, 1);
#endif
}

int main(void) { RUN(sleeper, waker); }
