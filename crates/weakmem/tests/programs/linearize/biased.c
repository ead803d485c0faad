// The thread that has called `init` takes a path of its own, so it has to make calls too.
// linearize --spec register --ops 3 => ok "and to `main`"
// linearize --spec register --ops 3 -- -DORDER=memory_order_relaxed => not-linearizable "main       load() = 1"
// linearize --spec register --ops 3 -- -DSTALE => not-linearizable "main       load() = 0"
#include <pthread.h>
#include <stdatomic.h>

#ifndef ORDER
#define ORDER memory_order_seq_cst
#endif

static atomic_int word;
static pthread_t owner;

void init(void) {
    owner = pthread_self();
}

void store(int value) {
    word = value;
}

int load(void) {
    if (!pthread_equal(owner, pthread_self()))
        return word;
#ifdef STALE
    return 0;
#else
    return atomic_load_explicit(&word, ORDER);
#endif
}
