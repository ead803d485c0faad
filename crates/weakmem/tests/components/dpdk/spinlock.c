// needs libdpdk-dev
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 => ok
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 -DRTE_FORCE_INTRINSICS => ok
#include "../exclusion.h"
#include <rte_spinlock.h>

static rte_spinlock_t lock;

static void set_up(void) { rte_spinlock_init(&lock); }
static void enter(int thread) { rte_spinlock_lock(&lock); }
static void leave(int thread) { rte_spinlock_unlock(&lock); }
