// The elder twin would have to read a store that depends on the younger one.
// check -- -DREADS => assertion
// Stores that cross, as in 2+2W, have 4 executions. The twins double that, unless they are merged.
// check -- -DCROSSED => ok 8
// With no cycle they are: 2 orders at one word and 3! at the other.
// check => ok 12 "Reduced by: symmetry"
#include "../test.h"

atomic_int x, y, counter;
bool has_seen_one;

THREAD(twin)
{
#ifdef READS
    int seen = LOAD(&x, relaxed);
    if (seen == 2)
        STORE(&y, 1, relaxed);
    else if (seen == 1)
        has_seen_one = true;
#else
    SWAP(&counter, 1, relaxed);
#endif
}

#ifdef READS
THREAD(left) { STORE(&x, 2, relaxed); }
THREAD(right) { if (LOAD(&y, relaxed)) STORE(&x, 1, relaxed); }
#else
THREAD(left) { STORE(&x, 1, relaxed); STORE(&y, 1, relaxed); }
#ifdef CROSSED
THREAD(right) { STORE(&y, 2, relaxed); STORE(&x, 2, relaxed); }
#else
THREAD(right) { STORE(&x, 2, relaxed); STORE(&y, 2, relaxed); }
#endif
#endif

THREAD(middle)
{
#if !defined READS && !defined CROSSED
    STORE(&y, 2, relaxed);
#endif
}

int main(void)
{
    RUN(twin, twin, left, middle, right);
    // These plain reads keep the stores in order.
    int last_x = *(int *)&x, last_y = *(int *)&y;
    assert(last_x && last_y <= 2 && !(has_seen_one && last_x == 2));
}
