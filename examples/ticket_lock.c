// A ticket lock in which every access is seq_cst. `weakmem repair --relax` finds the two that need
// an order at all.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef THREADS
#define THREADS 3
#endif

static atomic_uint next, owner;
static int entries;

static void lock(void) {
    unsigned ticket = atomic_fetch_add(&next, 1);
    while (atomic_load(&owner) != ticket) {}
}

static void unlock(void) {
    atomic_store(&owner, atomic_load(&owner) + 1);
}

static void *enter(void *unused) {
    lock();
    entries++;
    unlock();
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, enter, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(entries == THREADS);
}
