// check --model imm -- -DSLEEP => deadlock
// check --model pso -- -DSPIN => livelock
// check --model pso -- -DPULSE => assertion
// check --model pso -- -DLAG => assertion
// check --model imm => ok
#include "../test.h"
#include <semaphore.h>

int plain, is_waiting;
atomic_int flag, is_over;
sem_t bell;

#if defined SLEEP
// The stale read before the wait is no part of it.
THREAD(one) { if (!plain) is_waiting = 1, sem_wait(&bell); }
THREAD(other) { plain = 1; if (is_waiting) sem_post(&bell); }
#elif defined SPIN
THREAD(one) { if (!plain) while (!LOAD(&flag, relaxed)) {} }
THREAD(other) { plain = 1; }
#elif defined PULSE || defined LAG
THREAD(one)
{
    plain = 0;
    FENCE(release);
    while (!LOAD(&flag, relaxed))
        plain = 1, plain = 0;
    STORE(&is_over, 1, relaxed);
}

THREAD(other)
{
#ifdef PULSE
    assert(!plain);
#endif
    STORE(&flag, 1, relaxed);
    assert(!LOAD(&is_over, acquire) || !plain);
}
#else
// This one is.
THREAD(one) { while (!plain && !LOAD(&flag, relaxed)) {} }
THREAD(other) { plain = 1; }
#endif

int main(void)
{
    sem_init(&bell, 0, 0);
    RUN(one, other);
}
