// Peterson's lock, through wrappers that look at their orders.
#include <stdatomic.h>
#include "pair.h"

static atomic_int wants[2], turn;
static int inside;

static int get(atomic_int *at, memory_order order) {
    assert(order != memory_order_release);
    return atomic_load_explicit(at, order);
}

static void put(atomic_int *at, int value, memory_order order) {
    assert(order != memory_order_acquire);
    atomic_store_explicit(at, value, order);
}

static void left(void) {
    put(&wants[0], 1, memory_order_relaxed);
    put(&turn, 1, memory_order_relaxed);
    while (get(&wants[1], memory_order_relaxed) && get(&turn, memory_order_relaxed) == 1) {}
    inside++;
    put(&wants[0], 0, memory_order_relaxed);
}

static void right(void) {
    put(&wants[1], 1, memory_order_relaxed);
    put(&turn, 0, memory_order_relaxed);
    while (get(&wants[0], memory_order_relaxed) && get(&turn, memory_order_relaxed) == 0) {}
    inside++;
    put(&wants[1], 0, memory_order_relaxed);
}

int main(void) { run_both(); }
