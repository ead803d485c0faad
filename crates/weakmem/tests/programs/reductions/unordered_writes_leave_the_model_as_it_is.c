// Store buffering, with writes to a third word in between. Its 3 outcomes need no order of those.
// check --model tso -- -DUPDATES => ok 3 "Reduced by: writes"
// check --model sc -- -DSTORES => ok 3
// Nor do those of a cycle that passes through a load of that word.
// check --model sc -- -DMESSAGE => ok 5
// check --model sc -- -DCHAIN => ok 11
// Where the search meets an outcome that `sc` lacks, the order comes back, and the count is that of
// `--no-reductions`.
// check --model tso -- -DSTORES => ok 8
// check --model tso -- -DSTORES -DFORWARDED => ok 12
// check -- -DUPDATES -DFENCES => ok 12
// check -- -DSC => ok 9
#include "../test.h"

atomic_int x, y, word;

static void between(int value)
{
#ifdef FENCES
    FENCE(release);
#endif
#if defined UPDATES
    ADD(&word, value, relaxed);
#elif defined STORES
    STORE(&word, value, relaxed);
#endif
#ifdef FORWARDED
    LOAD(&word, relaxed);
#endif
#ifdef FENCES
    FENCE(acquire);
#endif
}

#if defined MESSAGE
THREAD(left) { STORE(&x, 1, relaxed); STORE(&word, 1, relaxed); }
THREAD(right) { LOAD(&word, relaxed); LOAD(&x, relaxed); }
THREAD(third) { STORE(&word, 2, relaxed); }
#elif defined CHAIN
THREAD(left) { STORE(&x, 1, relaxed); STORE(&word, 1, relaxed); }
THREAD(right) { LOAD(&word, relaxed); LOAD(&y, relaxed); }
THREAD(third) { STORE(&word, 2, relaxed); }
THREAD(fourth) { STORE(&y, 1, relaxed); LOAD(&x, relaxed); }
#elif defined SC
// Here the unordered word is itself part of the cycle.
THREAD(left) { word = 1; (void)atomic_load(&y); }
THREAD(right) { y = 1; (void)atomic_load(&word); }
THREAD(third) { word = 2; }
#else
THREAD(left) { STORE(&x, 1, relaxed); between(1); LOAD(&y, relaxed); }
THREAD(right) { STORE(&y, 1, relaxed); between(2); LOAD(&x, relaxed); }

THREAD(third)
{
#ifdef FENCES
    ADD(&word, 3, relaxed);
#endif
}
#endif

int main(void)
{
#ifdef CHAIN
    RUN(left, right, third, fourth);
#else
    RUN(left, right, third);
#endif
}
