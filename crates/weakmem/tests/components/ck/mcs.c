// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => data-race "ck_pr_md_load_ptr"
// check --engine stateful -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS => ok
// The builtins load a pointer as `volatile void *const`, so that access itself is plain.
#include "../exclusion.h"
#include <ck_spinlock.h>

static ck_spinlock_mcs_t lock;
static ck_spinlock_mcs_context_t nodes[3];

static void set_up(void) { ck_spinlock_mcs_init(&lock); }
static void enter(int thread) { ck_spinlock_mcs_lock(&lock, &nodes[thread]); }
static void leave(int thread) { ck_spinlock_mcs_unlock(&lock, &nodes[thread]); }
