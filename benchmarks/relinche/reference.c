// For GenMC: the specifications that `weakmem linearize` has built in as `queue` and `stack`.
// Its partial lock makes the calls run one at a time, and gives a client no order.
#include <genmc.h>
#include <stdatomic.h>
#include <stdbool.h>

static __VERIFIER_plock_t lock;
static atomic_int items[32];
static int front, back;

void enqueue(int value) {
    __VERIFIER_plock_lock(&lock);
    atomic_store_explicit(&items[back++], value, memory_order_release);
    __VERIFIER_plock_unlock(&lock);
}

static bool take(int *value, bool is_last) {
    __VERIFIER_plock_lock(&lock);
    bool has_value = front != back;
    if (has_value)
        *value = atomic_load_explicit(&items[is_last ? --back : front++], memory_order_acquire);
    __VERIFIER_plock_unlock(&lock);
    return has_value;
}

bool dequeue(int *value) { return take(value, false); }

void push(int value) { enqueue(value); }

bool pop(int *value) { return take(value, true); }
