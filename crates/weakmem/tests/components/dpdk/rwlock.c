// needs libdpdk-dev
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 => ok
#include "../readers.h"
#include <rte_rwlock.h>

static rte_rwlock_t lock;

static void enter(int writes) { writes ? rte_rwlock_write_lock(&lock) : rte_rwlock_read_lock(&lock); }
static void leave(int writes) { writes ? rte_rwlock_write_unlock(&lock) : rte_rwlock_read_unlock(&lock); }
