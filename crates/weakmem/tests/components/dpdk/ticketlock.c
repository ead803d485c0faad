// needs libdpdk-dev
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 => ok
#include "../exclusion.h"
#include <rte_ticketlock.h>

static rte_ticketlock_t lock;

static void set_up(void) { rte_ticketlock_init(&lock); }
static void enter(int thread) { rte_ticketlock_lock(&lock); }
static void leave(int thread) { rte_ticketlock_unlock(&lock); }
