// needs libdpdk-dev
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 => ok
#include "../exclusion.h"
#include <rte_mcslock.h>

static rte_mcslock_t *lock, nodes[3];

static void set_up(void) {}
static void enter(int thread) { rte_mcslock_lock(&lock, &nodes[thread]); }
static void leave(int thread) { rte_mcslock_unlock(&lock, &nodes[thread]); }
