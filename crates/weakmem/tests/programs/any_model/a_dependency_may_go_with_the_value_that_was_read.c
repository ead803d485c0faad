// check --model lkmm -- -DDATA => assertion "load buffering"
// check --model lkmm -- -DFLAG => assertion "load buffering"
// check --model lkmm -- -DLOOP => assertion "load buffering"
// check --model lkmm -- -DEXCHANGE => assertion "load buffering"
// check --model imm -- -DLENGTH => assertion "load buffering"
// check --model lkmm => ok
// check --model imm -- -DDATA => ok
// The last store follows the load in each execution without load buffering, but not in the one with it.
#include "../test.h"
#include <lkmm.h>

int x, y, other, seen, flag;

THREAD(left)
{
    seen = READ_ONCE(x);
#if defined DATA
    int value = 1;
    if (!seen) {
        WRITE_ONCE(other, 1);
        value = seen + 1;
    }
    WRITE_ONCE(y, value);
#elif defined FLAG
    if (!seen) {
        WRITE_ONCE(other, 1);
        flag = 1;
    }
    if (flag)
        smp_store_release(&y, 1);
    else
        WRITE_ONCE(y, 1);
#elif defined EXCHANGE
    static int relay = 1;
    cmpxchg(&relay, seen + 1, seen + 1);
    WRITE_ONCE(y, READ_ONCE(relay));
#elif defined LENGTH
    int value = 1, next = seen + 1;
    memcpy(&value, &next, sizeof next * (1 - seen));
    WRITE_ONCE(y, value);
#elif defined LOOP
    for (int round = 0; round < seen; round++)
        WRITE_ONCE(other, 1);
    WRITE_ONCE(y, 1);
#else
    if (!seen)
        WRITE_ONCE(other, 1);
    WRITE_ONCE(y, seen * 0 + 1);
#endif
}

THREAD(right) { WRITE_ONCE(x, READ_ONCE(y)); }

int main(void)
{
    RUN(left, right);
    assert(!seen);
}
