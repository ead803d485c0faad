// check -- -DPREFIX=lock -DUPDATE=1 => ok
// check -- -DPREFIX= -DUPDATE=1 => assertion
// check -- -DPREFIX=lock -DUPDATE=2 => ok
// check -- -DPREFIX= -DUPDATE=2 => assertion
// check -- -DPREFIX=lock -DUPDATE=3 => ok
// check --model sc -- -DPREFIX= -DUPDATE=3 => assertion
#include "../test.h"

#define TEXT(words) #words
#define PREFIXED(prefix, code) TEXT(prefix) " " code

int word = 1;

THREAD(update)
{
#if UPDATE == 1
    __asm__ volatile(PREFIXED(PREFIX, "xorl $2, %0") : "+m"(word) : : "memory");
#elif UPDATE == 2
    __asm__ volatile(PREFIXED(PREFIX, "negl %0") : "+m"(word) : : "memory");
#else
    for (int old = 1, stored = 0; !stored;)
        __asm__ volatile(PREFIXED(PREFIX, "cmpxchg %3, %0")
                         : "+m"(word), "+a"(old), "=@ccz"(stored) : "r"(old ^ 2) : "memory");
#endif
}

int main(void) { RUN(update, update); assert(word == 1); }
