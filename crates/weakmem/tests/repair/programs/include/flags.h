#include <stdatomic.h>

#define LAZY memory_order_relaxed
#define PEEK(flag) \
    atomic_load_explicit(&(flag), memory_order_relaxed)
#define RAISE(flag, order) atomic_store_explicit(&(flag), 1, order)

static inline int get(atomic_int *flag, memory_order order) {
    return atomic_load_explicit(flag, order);
}
