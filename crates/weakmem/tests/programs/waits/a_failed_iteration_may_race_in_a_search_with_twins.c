// check => data-race
// check -- -DJOINED => data-race
// Ties between twins are no causes, so such a search finds by other means what follows the loop.
#include "../test.h"

atomic_int word, done;
int data, is_done;

THREAD(twin) {}
THREAD(watcher) { is_done = LOAD(&done, relaxed); }

THREAD(looper)
{
    while (!LOAD(&word, relaxed))
        if (data)
            return;
    STORE(&done, 1, relaxed);
}

THREAD(rival)
{
    STORE(&word, 1, relaxed);
#ifdef JOINED
    RUN(watcher);
#else
    is_done = LOAD(&done, relaxed);
#endif
    if (is_done)
        data = 1;
}

int main(void) { RUN(twin, twin, looper, rival); }
