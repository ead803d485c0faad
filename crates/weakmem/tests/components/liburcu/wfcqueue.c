// needs liburcu-dev
// check --volatile atomic --model tso -- -I$ROOT/usr/include/x86_64-linux-gnu => ok
// check --volatile atomic -- -I$ROOT/usr/include/x86_64-linux-gnu => data-race "would have to be acquire"
// It relies on a dependency to order the reads of a node, which processors honour and C11 does not.
#define _LGPL_SOURCE
#define SHARED
#include "../parcels.h"
#include <urcu/wfcqueue.h>

static struct cds_wfcq_head head;
static struct cds_wfcq_tail tail;
static struct cds_wfcq_node nodes[3];

static void set_up(void) { cds_wfcq_init(&head, &tail); }

static void send_parcel(int number)
{
    cds_wfcq_node_init(&nodes[number]);
    cds_wfcq_enqueue(&head, &tail, &nodes[number]);
}

static int receive_parcel(void)
{
    struct cds_wfcq_node *node = cds_wfcq_dequeue_blocking(&head, &tail);
    return node ? node - nodes : -1;
}
