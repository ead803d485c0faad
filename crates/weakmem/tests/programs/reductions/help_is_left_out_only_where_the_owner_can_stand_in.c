// check => ok 2 "Reduced by: helping"
// check -- -DSET_TWICE => ok 2
// The first executions have no helper. Of the 16,384 choices only one starts it.
// check -- -DLATE => ok 16385
// Each count from here on is that of `--no-reductions`.
// check -- -DUNSYNCHRONISED => ok 3
// check -- -DSC_WORD => ok 3
// check -- -DNO_GLANCE => ok 3
// check -- -DCOMES_BACK => ok 3
// check -- -DSC_LOOK => ok 3
// check -- -DRIVAL_STORES => ok 6
// check -- -DRIVAL_LOAD => ok 6
// check -- -DUNACQUIRED => ok 11
#include "../test.h"

bool __VERIFIER_nondet_bool(void);

atomic_int word, linked, is_set;

#ifdef SC_WORD
// The announcement is weaker than these.
#define GLANCE() atomic_load(&word)
#define MOVE(from, to) atomic_compare_exchange_strong(&word, &(int){from}, to)
#else
#define GLANCE() LOAD(&word, relaxed)
#define MOVE(from, to)                                                         \
    atomic_compare_exchange_strong_explicit(&word, &(int){from}, to,           \
                                            memory_order_acq_rel, memory_order_relaxed)
#endif

THREAD(owner)
{
#ifdef UNACQUIRED
    // It reads a release, which only its compare-and-swap would acquire.
    if (!LOAD(&is_set, relaxed))
        return;
#endif
#ifndef NO_GLANCE
    GLANCE();
#endif
    STORE(&linked, 1, release);
    MOVE(0, 1);
}

THREAD(helper)
{
#ifdef UNSYNCHRONISED
    if (LOAD(&linked, relaxed))
#else
    if (LOAD(&linked, acquire))
#endif
        MOVE(0, 1);
}

THREAD(setter) { STORE(&word, 0, relaxed); }
THREAD(other_setter) { STORE(&word, 0, relaxed); }
THREAD(looker) { GLANCE(); }

THREAD(releaser)
{
    MOVE(5, 0);
    FENCE(release);
    STORE(&is_set, 1, relaxed);
}

int main(void)
{
#if defined LATE
    int matches = 0;
    for (int i = 0; i < 14; i++)
        matches += __VERIFIER_nondet_bool();
    if (matches < 14) {
        RUN(owner);
        return 0;
    }
#elif defined SET_TWICE
    STORE(&word, 5, relaxed);
    STORE(&word, 0, relaxed);
#elif defined RIVAL_STORES
    RUN(setter, other_setter);
#elif defined RIVAL_LOAD
    RUN(setter, looker);
#endif
#ifdef UNACQUIRED
    STORE(&word, 5, relaxed);
    RUN(releaser, owner, helper);
#else
    RUN(owner, helper);
#endif
#if defined COMES_BACK
    MOVE(1, 0);
#elif defined SC_LOOK
    atomic_load(&word);
#endif
}
