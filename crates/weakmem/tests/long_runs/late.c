// The assertion fails only if the three threads take strict turns, which few executions have.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef TURNS
#define TURNS 5
#endif
#define THREADS 3

static atomic_int ticket;
static int in_turn[THREADS];

static void *take(void *argument)
{
    long id = (long)argument;
    for (int turn = 0; turn < TURNS; turn++)
        in_turn[id] += atomic_fetch_add(&ticket, 1) == turn * THREADS + (THREADS - 1 - id);
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    for (long id = 0; id < THREADS; id++)
        pthread_create(&threads[id], NULL, take, (void *)id);
    for (int id = 0; id < THREADS; id++)
        pthread_join(threads[id], NULL);
#ifndef FIXED
    assert(in_turn[0] + in_turn[1] + in_turn[2] < THREADS * TURNS);
#endif
}
