// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => data-race "ck_pr_md_load_ptr"
// check --engine stateful -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS => ok
// The builtins load a pointer as `volatile void *const`, so that access itself is plain.
#include "../exclusion.h"
#include <ck_spinlock.h>

static ck_spinlock_clh_t nodes[4], *lock, *own[3] = {&nodes[0], &nodes[1], &nodes[2]};

static void set_up(void) { ck_spinlock_clh_init(&lock, &nodes[3]); }
static void enter(int thread) { ck_spinlock_clh_lock(&lock, own[thread]); }
static void leave(int thread) { ck_spinlock_clh_unlock(&own[thread]); }
