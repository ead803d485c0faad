// One order is kept in a struct, one is chosen by a condition, and one is in another file.
#include <stdatomic.h>
#include "pair.h"

void publish(atomic_int *flag);

struct policy { memory_order on_write; };

static atomic_int a, b;
static int data[2], is_careful;

static void raise_flag(const struct policy *policy) {
    atomic_store_explicit(&a, 1, policy->on_write);
}

static void left(void) {
    struct policy policy;
    policy.on_write = memory_order_relaxed;
    data[0] = 1;
    raise_flag(&policy);
    data[1] = 1;
    publish(&b);
}

static void right(void) {
    if (atomic_load_explicit(&a, memory_order_acquire)) assert(data[0]);
    if (atomic_load_explicit(&b, is_careful ? memory_order_seq_cst : memory_order_relaxed))
        assert(data[1]);
}

int main(void) { run_both(); }
