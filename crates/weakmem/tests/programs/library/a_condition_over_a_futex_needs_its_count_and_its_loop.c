// check => ok
// check -- -DREADS_LATE => deadlock
// check -- -DNO_COUNT => deadlock
// check -- -DNO_LOOP => assertion
#include "futex.h"

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
atomic_int signals;
bool ready;

static void await(void)
{
    int seen = LOAD(&signals, relaxed);
    pthread_mutex_unlock(&lock);
#ifdef READS_LATE
    seen = LOAD(&signals, relaxed);
#endif
    futex_wait(&signals, seen);
    pthread_mutex_lock(&lock);
}

THREAD(waiter)
{
    pthread_mutex_lock(&lock);
#ifdef NO_LOOP
    if (!ready)
#else
    while (!ready)
#endif
        await();
    assert(ready);
    pthread_mutex_unlock(&lock);
}

THREAD(setter)
{
    pthread_mutex_lock(&lock);
    ready = true;
    pthread_mutex_unlock(&lock);
#ifndef NO_COUNT
    ADD(&signals, 1, relaxed);
#endif
    futex_wake(&signals, 1);
}

int main(void) { RUN(waiter, setter); }
