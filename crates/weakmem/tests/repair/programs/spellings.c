// Each flag publishes one datum, and its orders are written in another way.
#include "flags.h"
#include "pair.h"

#ifdef NEVER
#define ON_READ memory_order_seq_cst
#else
#define ON_READ memory_order_relaxed
#endif
static const memory_order on_write = memory_order_relaxed;
enum { ON_SWAP = __ATOMIC_RELAXED };

static atomic_int a, b, c, d, e, hits;
static int raw, data[6];

static void left(void) {
    data[0] = 1; atomic_store_explicit(&a, 1, on_write);
    data[1] = 1; RAISE(b, memory_order_relaxed);
    RAISE(hits, memory_order_relaxed);
    data[2] = 1; atomic_store_explicit(&c, 1, LAZY);
    data[3] = 1; __atomic_exchange_n(&raw, 1, ON_SWAP);
    data[4] = 1; atomic_store_explicit(&d, 1, FROM_FLAG);
    data[5] = 1; atomic_store(&e, 1);
}

static void right(void) {
    int zero = 0;
    atomic_fetch_add_explicit(&hits, 1, LAZY);
    get(&hits, memory_order_relaxed);
    if (atomic_load_explicit(&a, ON_READ)) assert(data[0]);
    if (PEEK(b)) assert(data[1]);
    if (get(&c, memory_order_relaxed)) assert(data[2]);
    if (__atomic_load_n(&raw, 0)) assert(data[3]);
    assert(!atomic_load_explicit(&d, memory_order_relaxed) || data[4]);
    if (!atomic_compare_exchange_strong_explicit(&e, &zero, 2, memory_order_relaxed,
                                                 memory_order_relaxed)) assert(data[5]);
}

int main(void) { run_both(); }
