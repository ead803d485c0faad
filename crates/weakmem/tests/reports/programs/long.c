// Three threads take 126 turns, and the last hand-over is too weak: a race after 500 events.
#include <pthread.h>
#include <stdatomic.h>

#ifndef ROUNDS
#define ROUNDS 42
#endif

enum { THREADS = 3 };
atomic_int turn, tally;
int last;

static void *player(void *argument) {
    int me = (int)(long)argument;
    for (int round = 0; round < ROUNDS; round++) {
        int mine = round * THREADS + me;
        while (atomic_load_explicit(&turn, memory_order_acquire) != mine) {}
        atomic_fetch_add_explicit(&tally, 1, memory_order_relaxed);
        last = mine;
        if (mine == ROUNDS * THREADS - 2)
            atomic_store_explicit(&turn, mine + 1, memory_order_relaxed);
        else
            atomic_store_explicit(&turn, mine + 1, memory_order_release);
    }
    return 0;
}

int main(void) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, player, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
}
