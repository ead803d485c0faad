// check => ok 1
// check -- -DEXPECTED=0 => assertion
#include "../test.h"

#ifndef EXPECTED
#define EXPECTED 231231
#endif

int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));

long digits;

static void note(void *digit)
{
    digits = 10 * digits + (long)digit;
    if ((long)digit == 2)
        __cxa_thread_atexit_impl(note, (void *)3, NULL);
}

THREAD(worker)
{
    __cxa_thread_atexit_impl(note, (void *)1, NULL);
    __cxa_thread_atexit_impl(note, (void *)2, NULL);
}

static void at_exit(void) { assert(digits == EXPECTED); }

int main(void)
{
    RUN(worker);
    assert(digits == 231);
    worker(NULL);
    atexit(at_exit);
}
