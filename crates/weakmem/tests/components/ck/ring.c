// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => ok
#define SHARED
#include "../parcels.h"
#include <ck_ring.h>

static ck_ring_t ring;
static ck_ring_buffer_t buffer[4];

static void set_up(void) { ck_ring_init(&ring, 4); }
static void send_parcel(int number) { assert(ck_ring_enqueue_mpmc(&ring, buffer, &contents[number])); }

static int receive_parcel(void)
{
    int *parcel;
    return ck_ring_dequeue_mpmc(&ring, buffer, &parcel) ? parcel - contents : -1;
}
