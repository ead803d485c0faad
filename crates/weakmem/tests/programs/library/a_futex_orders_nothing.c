// check -- -DPUBLISH=release => ok
// check -- -DPUBLISH=relaxed => data-race
#include "futex.h"

#define STORE_AS(p, v, order) STORE(p, v, order)

atomic_int flag;
int data;

// Only a thread that was really woken looks at the data.
atomic_int woken;

THREAD(reader)
{
    while (!LOAD(&flag, acquire))
        futex_wait(&flag, 0);
    while (!LOAD(&woken, relaxed))
        futex_wait(&woken, 0);
    assert(data == 1);
}

THREAD(writer)
{
    data = 1;
    STORE_AS(&flag, 1, PUBLISH);
    if (futex_wake(&flag, 1) == 1) {
        STORE(&woken, 1, relaxed);
        futex_wake(&woken, 1);
    }
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, reader, NULL);
    writer(NULL);
}
