// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => ok
#include "../readers.h"
#include <ck_pflock.h>

static ck_pflock_t lock;

static void enter(int writes) { writes ? ck_pflock_write_lock(&lock) : ck_pflock_read_lock(&lock); }
static void leave(int writes) { writes ? ck_pflock_write_unlock(&lock) : ck_pflock_read_unlock(&lock); }
