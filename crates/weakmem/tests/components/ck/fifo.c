// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => data-race "ck_pr_md_load_ptr"
// check --engine stateful -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS => ok
// The builtins load a pointer as `volatile void *const`, so that access itself is plain.
#include "../parcels.h"
#include <ck_fifo.h>

#ifdef CK_F_FIFO_MPMC
static ck_fifo_mpmc_t fifo;
static ck_fifo_mpmc_entry_t entries[4];

static void set_up(void) { ck_fifo_mpmc_init(&fifo, &entries[3]); }
static void send_parcel(int number) { ck_fifo_mpmc_enqueue(&fifo, &entries[number], &contents[number]); }

static int receive_parcel(void)
{
    ck_fifo_mpmc_entry_t *garbage;
    int *parcel;
    return ck_fifo_mpmc_dequeue(&fifo, &parcel, &garbage) ? parcel - contents : -1;
}
#else
// The builtins have no compare-and-swap of two words, so the senders share one end under its lock.
static ck_fifo_spsc_t fifo;
static ck_fifo_spsc_entry_t entries[4];

static void set_up(void) { ck_fifo_spsc_init(&fifo, &entries[3]); }

static void send_parcel(int number)
{
    ck_fifo_spsc_enqueue_lock(&fifo);
    ck_fifo_spsc_enqueue(&fifo, &entries[number], &contents[number]);
    ck_fifo_spsc_enqueue_unlock(&fifo);
}

static int receive_parcel(void)
{
    int *parcel;
    return ck_fifo_spsc_dequeue(&fifo, &parcel) ? parcel - contents : -1;
}
#endif
