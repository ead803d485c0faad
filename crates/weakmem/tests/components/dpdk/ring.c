// needs libdpdk-dev
// check -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 -DRTE_USE_C11_MEM_MODEL => data-race "memory.ring.prod.tail"
// check --model tso -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 -DRTE_USE_C11_MEM_MODEL => ok
// check --volatile atomic --model tso -- -I$ROOT/usr/include/dpdk -I$ROOT/usr/include/x86_64-linux-gnu/dpdk -march=corei7 => ok
// In C11 a producer that awaits its turn at the tail with a relaxed load does not pass on the slots
// of the producer before it. Processors do.
#define SHARED
#include "../parcels.h"
#include <rte_ring.h>

// The slots follow the ring.
static struct { struct rte_ring ring; void *slots[4]; } memory;

// What `rte_ring_init` does for many producers and many consumers.
static void set_up(void)
{
    memory.ring.size = 4;
    memory.ring.mask = memory.ring.capacity = 3;
}

static void send_parcel(int number) { assert(rte_ring_mp_enqueue(&memory.ring, &contents[number]) == 0); }

static int receive_parcel(void)
{
    void *parcel;
    return rte_ring_mc_dequeue(&memory.ring, &parcel) == 0 ? (int *)parcel - contents : -1;
}
