// check --engine stateful -- -DSTORE => assertion
// check --engine stateful --model sc -- -DSTORE => assertion
// check --engine stateful -- -DLOAD => deadlock
// check --engine stateful => ok
#include "common.h"
#include <semaphore.h>

// A wait on memory that no other thread knows does not take back the access before it.
static atomic_int flag;

static void *sleeper(void *unused)
{
    sem_t never;
    sem_init(&never, 0, 0);
#ifdef STORE
    SET(flag, 2);
#else
    if (!GET(flag))
        return NULL;
#endif
    sem_wait(&never);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sleeper, NULL);
    assert(GET(flag) != 2);
#ifndef STORE
    SET(flag, 1);
    SET(flag, 0);
#endif
#ifdef LOAD
    pthread_join(thread, NULL);
#endif
}
