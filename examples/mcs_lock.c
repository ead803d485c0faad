// The queue lock of Mellor-Crummey and Scott, in which every access is seq_cst.
// `weakmem repair --relax` weakens them.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#ifndef THREADS
#define THREADS 3
#endif

struct node {
    _Atomic(struct node *) next;
    atomic_bool waits;
};

static _Atomic(struct node *) tail;
static struct node nodes[THREADS];
static int entries;

static void lock(struct node *own) {
    atomic_store(&own->next, NULL);
    atomic_store(&own->waits, true);
    struct node *before = atomic_exchange(&tail, own);
    if (before) {
        atomic_store(&before->next, own);
        while (atomic_load(&own->waits)) {}
    }
}

static void unlock(struct node *own) {
    struct node *after = atomic_load(&own->next);
    if (!after) {
        struct node *last = own;
        if (atomic_compare_exchange_strong(&tail, &last, NULL)) return;
        while (!(after = atomic_load(&own->next))) {}
    }
    atomic_store(&after->waits, false);
}

static void *enter(void *own) {
    lock(own);
    entries++;
    unlock(own);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, enter, &nodes[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    assert(entries == THREADS);
}
