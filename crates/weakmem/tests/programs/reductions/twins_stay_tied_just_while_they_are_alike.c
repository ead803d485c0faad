// Three twins take a first step, and then draw a number. While they are tied, they draw in one order.
// check -- -DLOADS => ok 1
// check -- -DPRIVATE => ok 1
// check -- -DMEETS => ok 1
// check -- -DADDS => ok 1
// Somebody may see any number of the additions, which are then in order and end the tie: 4 times 3!.
// check -- -DADDS -DWATCHED => ok 24
// A word that moves with its twin keeps the order of its updates.
// check -- -DOWN_WORD => ok 2
#define N 3
#include "twins.h"

atomic_int word, counter, *blocks[N];
pthread_barrier_t barrier;

THREAD(twin)
{
    atomic_int *own = calloc(1, sizeof *own);
#if defined LOADS
    LOAD(&word, relaxed);
#elif defined PRIVATE
    STORE(own, 1, relaxed);
#elif defined MEETS
    pthread_barrier_wait(&barrier);
#elif defined ADDS
    ADD(&word, 1, relaxed);
#endif
    blocks[ADD(&counter, 1, relaxed)] = own;
}

THREAD(one) { ADD(blocks[0], 1, relaxed); }
THREAD(two) { ADD(blocks[0], 2, relaxed); }

int main(void)
{
    pthread_barrier_init(&barrier, NULL, N);
    start_twins(twin);
#ifdef WATCHED
    LOAD(&word, relaxed);
#endif
    join_twins();
#ifdef OWN_WORD
    RUN(one, two);
#endif
}
