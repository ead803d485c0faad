// check -- -DWAITS => livelock
// check -- -DUPDATES => assertion
// check -- -DLOADS -DOWN_LOAD => assertion
// check -- -DLOADS => assertion
// check -- -DCLEARS => assertion
// check -- -DSPENDS => assertion
#include "../test.h"

bool __VERIFIER_nondet_bool(void);

atomic_int word, idle;
bool is_late;

#if defined CLEARS
THREAD(one) { word &= ~1; }
THREAD(two) { word &= ~2; }
#elif defined LOADS || defined SPENDS
THREAD(one) { ADD(&word, 1, relaxed); }
THREAD(two) { ADD(&word, 2, relaxed); }
#else
THREAD(one) { STORE(&word, 1, relaxed); }
THREAD(two) { STORE(&word, 2, relaxed); }
#endif

// It can see the update of `adder`, though another access to the word is added between the two.
THREAD(watcher)
{
    assert(LOAD(&word, relaxed) == 3);
#ifndef OWN_LOAD
    ADD(&word, 1, relaxed);
#endif
}

THREAD(adder)
{
    LOAD(&idle, relaxed);
#ifdef OWN_LOAD
    LOAD(&word, relaxed);
#endif
    ADD(&word, 4, relaxed);
}

THREAD(clearer) { while (!LOAD(&idle, relaxed)) word &= ~4; }
THREAD(stopper) { STORE(&idle, 1, relaxed); }

// One increment makes up for only one decrement.
THREAD(tester) { assert(ADD(&word, -1, relaxed) != 2); }
THREAD(spender) { ADD(&word, 1, relaxed); ADD(&word, -1, relaxed); ADD(&word, -1, relaxed); }

int main(void)
{
    // The plan is made long before the search comes to these choices.
    int matches = 0;
    for (int i = 0; i < 11; i++)
        matches += __VERIFIER_nondet_bool() == (i != 9);
    is_late = matches == 11;
#ifdef CLEARS
    word = 7;
#endif
    RUN(one, two);
    if (!is_late)
        return 0;
#if defined WAITS
    // It waits for good if the store that the search adds first is the last in `co`.
    while ((LOAD(&word, relaxed) == 1) & !LOAD(&idle, relaxed))
        ;
#elif defined UPDATES
    ADD(&word, 4, relaxed);
    assert(LOAD(&word, relaxed) < 4);
#elif defined CLEARS
    // An iteration that clears a bit is no wait.
    RUN(clearer, stopper);
    assert(word == 4);
#elif defined SPENDS
    RUN(tester, spender);
#else
    RUN(watcher, adder);
#endif
}
