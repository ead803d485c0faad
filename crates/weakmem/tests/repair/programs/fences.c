// One fence is too weak and one too strong. With -DSTRONG, both are too strong.
#include <stdatomic.h>
#include "pair.h"

static atomic_int x, y, z;
static int data[2];

static void left(void) {
    data[0] = data[1] = 1;
#ifdef STRONG
    atomic_thread_fence(memory_order_seq_cst);
#else
    atomic_thread_fence(memory_order_acquire);
#endif
    atomic_store_explicit(&x, 1, memory_order_relaxed);
    atomic_store_explicit(&y, 1, memory_order_relaxed);
    atomic_store_explicit(&z, 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_seq_cst);
}

static void right(void) {
    int seen = atomic_load_explicit(&x, memory_order_acquire);
    seen |= atomic_load_explicit(&y, memory_order_acquire);
    seen |= atomic_load_explicit(&z, memory_order_acquire);
    if (seen) assert(data[0] && data[1]);
}

static void never_called(void) { atomic_store(&x, 2); }
void (*keep)(void) = never_called;

int main(void) { run_both(); }
