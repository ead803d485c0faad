// needs liburcu-dev
// check --volatile atomic --model tso -- -I$ROOT/usr/include/x86_64-linux-gnu => ok
// check --volatile atomic -- -I$ROOT/usr/include/x86_64-linux-gnu => data-race "would have to be acquire"
// It relies on a dependency to order the reads of a node, which processors honour and C11 does not.
#define _LGPL_SOURCE
#define SHARED
#define STACK
#include "../parcels.h"
#include <urcu/lfstack.h>

static struct cds_lfs_stack stack;
static struct cds_lfs_node nodes[3];

static void set_up(void) { cds_lfs_init(&stack); }

static void send_parcel(int number)
{
    cds_lfs_node_init(&nodes[number]);
    cds_lfs_push(&stack, &nodes[number]);
}

static int receive_parcel(void)
{
    struct cds_lfs_node *node = cds_lfs_pop_blocking(&stack);
    return node ? node - nodes : -1;
}
