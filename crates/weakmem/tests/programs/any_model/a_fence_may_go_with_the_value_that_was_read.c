// check --model lkmm -- -DBRANCH => assertion "load buffering"
// check --model lkmm -- -DFLAG => assertion "load buffering"
// check --model lkmm -- -DFLAG -DOBSERVE=READ_ONCE => assertion "load buffering"
// check --model lkmm -- -DARRAY => assertion "load buffering"
// check --model lkmm => ok
// check --model imm -- -DFLAG => ok
// The fence is there in each execution without load buffering, and missing in the one with it.
#include "../test.h"
#include <lkmm.h>

#ifndef OBSERVE
#define OBSERVE(x) smp_load_acquire(&(x))
#endif

int x, y, other, seen;

THREAD(left)
{
    int value = READ_ONCE(x), fences[2] = {0, 0}, is_fenced = 1;
#if defined BRANCH
    is_fenced = !value;
#elif defined ARRAY
    fences[value] = 1;
    is_fenced = fences[0];
#else
    if (value) {
        WRITE_ONCE(other, 1);
#ifdef FLAG
        is_fenced = 0;
#endif
    }
#endif
    if (is_fenced)
        smp_mb();
    WRITE_ONCE(y, 1);
    seen = value;
}

THREAD(right)
{
    if (OBSERVE(y))
        WRITE_ONCE(x, 1);
}

int main(void)
{
    RUN(left, right);
    assert(!seen);
}
