// check => data-race
// check -- -DOWN => ok "Bound: migration"
#include "../test.h"
#include <sched.h>

atomic_int locks[4];
int shared, counts[4];

THREAD(counter)
{
    int processor;
    do
        processor = sched_getcpu();
    while (SWAP(&locks[processor], 1, acquire));
#ifdef OWN
    counts[processor]++;
#else
    shared++;
#endif
    STORE(&locks[processor], 0, release);
}

int main(void) { RUN(counter, counter); }
