// Each way to give an order in C. After `// =` stands the same line with its order written out.
#include "../include/pair.h"
#include <stdatomic.h>

#define PUT(at, order) atomic_store_explicit(at, 1, memory_order_##order)

static atomic_int flag[4], side[2], lock, uses = 2, idle;
static int datum[4], old_lock, guarded[2], seen[2], shared = 1;

static int get(atomic_int *at, memory_order order) { return atomic_load_explicit(at, order); }
static int get_acquire(atomic_int *at) { return get(at, memory_order_acquire); }
static int is_set(atomic_int *at) { return atomic_load_explicit(at, memory_order_acquire) != 0; }
static void full_fence(void) { __asm__ volatile("mfence" ::: "memory"); }

static void any_fence(int order) {
    if (order == __ATOMIC_SEQ_CST) full_fence();
    else __atomic_thread_fence(order);
}

static void publish(int index, memory_order order) {
    datum[index] = 1;
    atomic_store_explicit(&flag[index], 1, order);
}

static void called_by_pointer(void) {
    atomic_thread_fence(memory_order_release);
}

static void locked(void) {
    int free = 0;
    while (!atomic_compare_exchange_weak_explicit(&lock, &free, 1, memory_order_acquire, memory_order_acquire))
        free = 0;
    guarded[0]++;
    atomic_store_explicit(&lock, 0, memory_order_release);
}

static void let_go(void) {
    assert(shared);
    if (atomic_fetch_sub_explicit(&uses, 1, memory_order_acq_rel) == 1) shared = 0;
}

static void left(void) {
#if PART == 1
    publish(0, memory_order_release);
    publish(1, memory_order_seq_cst);
    datum[2] = 1;
    PUT(&flag[2], release);
    datum[3] = 1;
    void (*volatile fence)(void) = called_by_pointer;
    fence();
    atomic_store_explicit(&flag[3], 1, memory_order_relaxed);
    called_by_pointer(); // = atomic_thread_fence(memory_order_release);
#else
    atomic_store_explicit(&side[0], 1, memory_order_relaxed);
    any_fence(memory_order_seq_cst);
    seen[0] = atomic_load_explicit(&side[1], memory_order_relaxed);
    locked();
    let_go();
    while (__sync_lock_test_and_set(&old_lock, 1)) {} // = while (__atomic_exchange_n(&old_lock, 1, memory_order_seq_cst)) {}
    guarded[1]++;
    __sync_lock_release(&old_lock); // = __atomic_store_n(&old_lock, 0, memory_order_release);
#endif
}

static void right(void) {
#if PART == 1
    if (get(&flag[0], memory_order_acquire)) assert(datum[0]);
    if (get_acquire(&flag[1])) assert(datum[1]); // = if (get(&flag[1], memory_order_acquire)) assert(datum[1]);
    if (flag[2]) assert(datum[2]); // = if (get(&flag[2], memory_order_seq_cst)) assert(datum[2]);
    if (atomic_load_explicit(&flag[3], memory_order_relaxed)) {
        any_fence(memory_order_acquire);
        assert(datum[3]);
    }
    if (is_set(&idle) || is_set(&idle))
        atomic_store_explicit(&idle, 0, memory_order_seq_cst);
#else
    atomic_store_explicit(&side[1], 1, memory_order_relaxed);
    full_fence(); // = atomic_thread_fence(memory_order_seq_cst);
    seen[1] = atomic_load_explicit(&side[0], memory_order_relaxed);
    locked();
    let_go();
    while (__atomic_exchange_n(&old_lock, 1, memory_order_acquire)) {}
    guarded[1]++;
    __atomic_store_n(&old_lock, 0, memory_order_release);
#endif
}

int main(void) {
    run_both();
    assert(PART == 1 || seen[0] || seen[1]);
}
