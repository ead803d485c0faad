// One thread fills N words and publishes them. Another reads them all.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef N
#define N 262144
#endif

static int table[N];
static atomic_int ready;

static void *fill(void *unused) {
    for (int i = 0; i < N; i++)
        table[i] = i;
    atomic_store_explicit(&ready, 1, memory_order_release);
    return unused;
}

int main(void) {
    pthread_t filler;
    pthread_create(&filler, NULL, fill, NULL);
    if (atomic_load_explicit(&ready, memory_order_acquire))
        for (int i = 0; i < N; i++)
            assert(table[i] == i);
    pthread_join(filler, NULL);
}
