// check -- -DHELPED => data-race
// check -- -DHELPED -DIN_LOOP => data-race
// check -- -DPARTLY_WRITTEN => assertion
// check --unroll 20 -- -DIDEMPOTENT => livelock
// check -- -DIDEMPOTENT -DDECLARED => livelock
#include "../test.h"

bool __VERIFIER_nondet_bool(void);
void __VERIFIER_loop_begin(void), __VERIFIER_spin_start(void), __VERIFIER_spin_end(bool);

atomic_int word, linked, helped, is_late;
int seen;

#if defined HELPED
static void advance(void)
{
    int old = 0;
    atomic_compare_exchange_strong_explicit(&word, &old, 1, memory_order_release,
                                            memory_order_relaxed);
}

// Its plain read races only with a helper that succeeds.
THREAD(first)
{
    seen = LOAD(&word, acquire);
    STORE(&linked, 1, release);
    advance();
#ifdef IN_LOOP
    if (!LOAD(&helped, relaxed))
        return;
#endif
    if (LOAD(&is_late, relaxed))
        seen = *(int *)&word;
}

THREAD(second)
{
#ifdef IN_LOOP
    while (LOAD(&linked, acquire) && !LOAD(&word, relaxed))
        advance();
    STORE(&helped, 1, relaxed);
#else
    if (LOAD(&linked, acquire))
        advance();
#endif
}
#elif defined PARTLY_WRITTEN
THREAD(first) { STORE(&word, 1, relaxed); }
THREAD(second) { STORE(&word, 2, relaxed); }
#else
THREAD(first) { atomic_fetch_or(&word, 2); }

THREAD(second)
{
#ifdef DECLARED
    word |= 1;
    __VERIFIER_loop_begin();
#endif
    for (bool stays = true; stays;) {
#ifdef DECLARED
        __VERIFIER_spin_start();
#endif
        word |= 1;
        stays = is_late;
#ifdef DECLARED
        __VERIFIER_spin_end(!stays);
#endif
    }
}
#endif

int main(void)
{
    // The plan is made long before the search comes to these choices.
    int matches = 0;
    for (int i = 0; i < 11; i++)
        matches += __VERIFIER_nondet_bool() == (i != 9);
    is_late = matches == 11;
    RUN(first, second);
#ifdef PARTLY_WRITTEN
    if (is_late) {
        ((char *)&word)[2] = 0;
        assert(word != 1);
    }
#endif
}
