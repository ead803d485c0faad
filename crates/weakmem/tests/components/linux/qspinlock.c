// needs linux-source-6.1
// check --volatile atomic --model tso -- -DAGAIN -w -nostdinc -Iinclude -I$ROOT/usr/src/linux-source-6.1/arch/x86/include -I$ROOT/usr/src/linux-source-6.1/include -I$ROOT/usr/src/linux-source-6.1/arch/x86/include/uapi -I$ROOT/usr/src/linux-source-6.1/include/uapi -I$ROOT/usr/src/linux-source-6.1/kernel/locking => ok
// The queued spin lock, with x86's own atomics and barriers. Each thread is a processor.
// Two can be in the queue only if one comes again.
#include <kernel.h>
#include <qspinlock.c>
#include "../exclusion.h"

static struct qspinlock lock;

static void set_up(void) {}
static void enter(int thread) { processor = thread; queued_spin_lock(&lock); }
static void leave(int thread) { queued_spin_unlock(&lock); }
