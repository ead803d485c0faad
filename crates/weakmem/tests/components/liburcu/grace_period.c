// needs source:liburcu liburcu-dev
// check $ROOT/usr/src/liburcu/src/urcu.c --volatile atomic --model tso -- -I$ROOT/usr/include/x86_64-linux-gnu -w -DRCU_MB => ok
// An updater replaces a block and frees the old one after a grace period, beside two readers.
#define _LGPL_SOURCE
#include "../three.h"
#include <stdlib.h>
#include <urcu/urcu-mb.h>

static int *current;

static int *block(int value)
{
    int *block = malloc(sizeof *block);
    *block = value;
    return block;
}

static void work(int thread)
{
    if (thread == 0) {
        int *old = rcu_xchg_pointer(&current, block(2));
        urcu_mb_synchronize_rcu();
        free(old);
        return;
    }
    urcu_mb_register_thread();
    urcu_mb_read_lock();
    assert(*rcu_dereference(current) > 0);
    urcu_mb_read_unlock();
    urcu_mb_unregister_thread();
}

int main(void)
{
    current = block(1);
    run_three();
}
