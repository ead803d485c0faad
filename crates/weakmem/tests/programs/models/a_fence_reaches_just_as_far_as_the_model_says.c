// check -- -DINHERITED => data-race
// check -- -DFAR => ok 2
// check -- -DUNDONE => ok 6
// check --model tso -- -DSPAWN => ok 3
#include "../test.h"

bool __VERIFIER_nondet_bool(void);

atomic_int x, y;
int data, a = 1, b = 1;

#if defined INHERITED
// A release fence does nothing for the stores of a thread that is started after it.
THREAD(child) { STORE(&x, 1, relaxed); }

THREAD(left)
{
    data = 1;
    FENCE(release);
    RUN(child);
}

THREAD(right) { if (LOAD(&x, acquire)) b = data; }
#elif defined FAR
// An acquire fence looks back past other fences, and past loads that acquire.
THREAD(left) { data = 1; STORE(&x, 1, release); }

THREAD(right)
{
    int is_set = LOAD(&x, relaxed);
    FENCE(release);
    LOAD(&y, acquire);
    FENCE(acquire);
    if (is_set)
        b = data;
}
#else
THREAD(idle) {}

THREAD(left)
{
    STORE(&x, 1, relaxed);
#ifdef SPAWN
    // Starting a thread drains the buffer.
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
#else
    // It still counts after the search has taken back the weaker one below.
    FENCE(seq_cst);
#endif
    a = LOAD(&y, relaxed);
#ifdef UNDONE
    __VERIFIER_nondet_bool();
    FENCE(release);
#endif
}

THREAD(right)
{
    STORE(&y, 1, relaxed);
    FENCE(seq_cst);
    b = LOAD(&x, relaxed);
}
#endif

int main(void) { RUN(left, right); assert(a || b); }
