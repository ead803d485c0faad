// check -- -DDELAY=10 => ok 1
// check -- -DDELAY=-1 => refused "`poll`"
#include "../test.h"
#include <poll.h>

atomic_int ready;

static void doze(int milliseconds) { poll(NULL, 0, milliseconds); }

THREAD(waiter)
{
    for (int tries = 0; !LOAD(&ready, relaxed);)
        if (++tries >= 10)
            doze(DELAY), tries = 0;
}

THREAD(setter) { STORE(&ready, 1, relaxed); }

int main(void) { RUN(waiter, setter); }
