// check => data-race
// check -- -DFENCE_BETWEEN => data-race
// The racing access is made only on the long way, and its rival only after the ways have met.
#include "../test.h"

atomic_int word, other, done;
int data;

static bool spin(atomic_int *flag)
{
    for (int tries = 0; tries < 100; tries++)
        if (LOAD(flag, relaxed))
            return true;
    return false;
}

THREAD(spinner)
{
    do {
#ifdef FENCE_BETWEEN
        // The fence orders the first look at the data, and not the second.
        assert(data < 2);
        FENCE(release);
        if (!LOAD(&word, relaxed) && (data || !spin(&word)))
            return;
#else
        if (!LOAD(&word, relaxed) && (spin(&other) || !LOAD(&word, relaxed)))
            return;
#endif
        STORE(&done, 1, relaxed);
    } while (!LOAD(&done, relaxed));
}

THREAD(setter)
{
    STORE(&word, 1, relaxed);
#ifdef FENCE_BETWEEN
    if (LOAD(&done, acquire))
        data = 1;
#else
    if (LOAD(&done, relaxed))
        memset(&other, 0, sizeof other);
#endif
}

int main(void) { RUN(spinner, setter); }
