// Stores of 1 and 2 both happen before a load. With 2 ways for `early`, that gives:
// check => ok 4 "Reduced by: writes"
// check -- -DEQUAL => ok 2
// check --model sc -- -DEQUAL => ok 2
// A second load must agree with the first, unless its thread stores in between.
// check -- -DTWICE => ok 4
// check -- -DOWN -DTWICE => ok 4
// check -- -DOWN -DTWICE -DEQUAL => ok 2
// Loads in two threads must agree too.
// check -- -DTWO_READERS => ok 4
// check -- -DTWO_READERS -DKEPT => ok 8
// check -- -DOLDER_READER => ok 4
// A load of equal stores orders none: two loads that know of neither have 7 pairs of sources.
// check -- -DEQUAL -DOBSERVED => ok 8
// Two loads in one thread and three in another, of three stores in any order.
// check -- -DCHAIN => ok 406
// A third store, of 3, is concurrent with the load, which then has 3 sources, or 2 if 1 and 2 are equal.
// check -- -DTHIRD => ok 6
// check -- -DTHIRD -DEQUAL => ok 4
// A word may have 62 accesses. With one more, the equal stores have their 2 orders.
// check -- -DEQUAL -DMORE=59 => ok 2
// check -- -DEQUAL -DMORE=60 => ok 4
#include "../test.h"

#ifndef MORE
#define MORE 0
#endif

atomic_int word, flag, idle;

THREAD(one) { STORE(&word, 1, relaxed); }

THREAD(two)
{
#ifdef EQUAL
    STORE(&word, 1, relaxed);
#else
    STORE(&word, 2, relaxed);
#endif
}

THREAD(three) { STORE(&word, 3, relaxed); }
THREAD(early) { LOAD(&flag, relaxed); }

THREAD(reader)
{
    LOAD(&word, relaxed);
#ifdef OWN
    STORE(&word, 4, relaxed);
#endif
#ifdef TWICE
    LOAD(&word, relaxed);
#endif
#ifdef OBSERVED
    STORE(&flag, 1, relaxed);
#endif
}

THREAD(other_reader)
{
    LOAD(&word, relaxed);
#ifdef KEPT
    STORE(&idle, 1, relaxed);
#endif
}

// Its store revisits `early`, which deletes the loads that it does not depend on.
THREAD(late)
{
    LOAD(&idle, relaxed);
    STORE(&flag, 1, relaxed);
}

THREAD(observer)
{
#ifdef OBSERVED
    if (!LOAD(&flag, relaxed))
        return;
#endif
    LOAD(&word, relaxed);
    LOAD(&word, relaxed);
}

THREAD(longer_observer) { LOAD(&word, relaxed); observer_body(); }

int main(void)
{
#if defined CHAIN
    RUN(one, two, three, observer, longer_observer);
    return 0;
#elif defined OBSERVED
    pthread_t thread;
    pthread_create(&thread, NULL, observer, NULL);
#endif
    for (int i = 0; i < MORE; i++)
        LOAD(&word, relaxed);
    RUN(one, two);
#if defined TWO_READERS
    RUN(early, other_reader, reader, late);
#elif defined OLDER_READER
    RUN(other_reader, early, reader, late);
#elif defined OBSERVED
    RUN(reader);
#elif defined THIRD
    RUN(early, reader, three, late);
#else
    RUN(early, reader, late);
#endif
}
