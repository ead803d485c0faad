// check => ok
// check --engine stateful => ok
// check -- -DFORGETS => livelock
// check -- -DLOOSE => data-race
// Without the clobber `memory`, the compiler may move `total++` out of the section.
#include "../test.h"

#ifdef LOOSE
#define CLOBBERS "cc"
#else
#define CLOBBERS "memory"
#endif

int lock, total;

THREAD(worker)
{
    int old;
    __asm__ volatile("jmp 2f\n"
                     "1: rep; nop\n cmpl $0, %1\n jne 1b\n"
                     "2: mov $1, %0\n xchg %0, %1\n test %0, %0\n jnz 1b"
                     : "=&r"(old), "+m"(lock) : : CLOBBERS);
    total++;
#ifndef FORGETS
    __asm__ volatile("movl %1, %0" : "=m"(lock) : "ir"(0) : CLOBBERS);
#endif
}

int main(void) { RUN(worker, worker, worker); assert(total == 3); }
