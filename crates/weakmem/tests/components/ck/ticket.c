// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => ok
#include "../exclusion.h"
#include <ck_spinlock.h>

static ck_spinlock_ticket_t lock;

static void set_up(void) { ck_spinlock_ticket_init(&lock); }
static void enter(int thread) { ck_spinlock_ticket_lock(&lock); }
static void leave(int thread) { ck_spinlock_ticket_unlock(&lock); }
