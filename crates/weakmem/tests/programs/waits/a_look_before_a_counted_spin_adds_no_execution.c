// check => ok 2
// check -- -DREMEMBERS => assertion
// check -- -DREADS => data-race
// The change is seen at the first look, or not at all, unless the way there leaves a trace.
#include "../test.h"

atomic_int word, done;
int data;

THREAD(spinner)
{
    int first = LOAD(&word, relaxed), seen = first;
    if (!seen) {
#ifdef READS
        assert(data < 2);
#endif
        for (int tries = 0; tries < 100; tries++)
            if ((seen = LOAD(&word, relaxed)))
                break;
    }
    STORE(&done, seen, relaxed);
#ifdef REMEMBERS
    assert(first == seen);
#endif
    // The rules look only where a loop lies ahead.
    while (!LOAD(&done, relaxed) && seen)
        ;
}

THREAD(setter)
{
    STORE(&word, 1, relaxed);
#ifdef READS
    if (LOAD(&done, relaxed))
        data = 1;
#endif
}

int main(void) { RUN(spinner, setter); }
