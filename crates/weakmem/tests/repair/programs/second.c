#include <stdatomic.h>

void publish(atomic_int *flag) { atomic_fetch_or_explicit(flag, 1, memory_order_relaxed); }
