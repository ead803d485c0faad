// check -- -DCLAIM=count<=2 => ok
// check -- -DCLAIM=count!=0 => assertion
// check -- -DCLAIM=count!=1 => assertion
// check -- -DCLAIM=count!=2 => assertion
// check -- -DSTARVED=0 => deadlock
// check -- -DSTARVED=1 => deadlock
#include "futex.h"

atomic_int word;

#ifdef STARVED
// One wake for two sleepers, of which only one matters.
static void *waiter(void *unused)
{
    futex_wait(&word, 0);
    return NULL;
}

int main(void)
{
    pthread_t threads[2];
    for (int t = 0; t < 2; t++)
        pthread_create(&threads[t], NULL, waiter, NULL);
    STORE(&word, 1, relaxed);
    futex_wake(&word, 1);
    pthread_join(threads[STARVED], NULL);
}
#else
THREAD(waiter)
{
    while (!LOAD(&word, relaxed))
        futex_wait(&word, 0);
}

int main(void)
{
    pthread_t thread;
    for (int t = 0; t < 3; t++)
        pthread_create(&thread, NULL, waiter, NULL);
    STORE(&word, 1, relaxed);
    long count = futex_wake(&word, 2);
    assert(CLAIM);
}
#endif
