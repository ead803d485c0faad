// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => data-race "ck_pr_md_load_ptr"
// check --engine stateful -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS => ok
// The builtins load a pointer as `volatile void *const`, so that access itself is plain.
#define SHARED
#define STACK
#include "../parcels.h"
#include <ck_stack.h>

static ck_stack_t stack CK_CC_ALIGN(16);
static ck_stack_entry_t entries[3];

static void set_up(void) { ck_stack_init(&stack); }
static void send_parcel(int number) { ck_stack_push_mpmc(&stack, &entries[number]); }

static int receive_parcel(void)
{
    // The builtins have no compare-and-swap of two words.
#ifdef CK_F_STACK_POP_MPMC
    ck_stack_entry_t *entry = ck_stack_pop_mpmc(&stack);
#else
    ck_stack_entry_t *entry = ck_stack_pop_upmc(&stack);
#endif
    return entry ? entry - entries : -1;
}
