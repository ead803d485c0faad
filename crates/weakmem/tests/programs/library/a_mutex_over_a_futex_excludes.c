// check => ok
// check -- -DRELAXED_UNLOCK => data-race
// check -- -DFORGETS_WAITERS => deadlock
// check -- -DNO_RETRY => data-race
#include "futex.h"

enum { FREE, HELD, CONTENDED };
atomic_int state;
int count;

static bool take(void)
{
    int expected = FREE;
    return atomic_compare_exchange_strong_explicit(&state, &expected, HELD, memory_order_acquire,
                                                   memory_order_relaxed);
}

static void lock(void)
{
    if (take())
        return;
    while (SWAP(&state, CONTENDED, acquire) != FREE) {
        futex_wait(&state, CONTENDED);
#if defined FORGETS_WAITERS
        if (take())
            return;
#elif defined NO_RETRY
        return;
#endif
    }
}

static void unlock(void)
{
#ifdef RELAXED_UNLOCK
    int old = SWAP(&state, FREE, relaxed);
#else
    int old = SWAP(&state, FREE, release);
#endif
    if (old == CONTENDED)
        futex_wake(&state, 1);
}

THREAD(worker)
{
    lock();
    count++;
    unlock();
}

int main(void)
{
    RUN(worker, worker, worker);
    assert(count == 3);
}
