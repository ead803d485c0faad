// check --model tso => ok "Bound: bookkeeping"
// check => assertion
#include "../test.h"

atomic_int x, y;
bool is_reused, has_missed_x, has_missed_y;

THREAD(left)
{
    void *old = malloc(8);
    STORE(&x, 1, relaxed);
    free(old);
    has_missed_y = !LOAD(&y, relaxed);
    is_reused = malloc(8) == old;
}

THREAD(right)
{
    STORE(&y, 1, seq_cst);
    has_missed_x = !LOAD(&x, seq_cst);
}

int main(void)
{
    RUN(left, right);
    assert(!(is_reused && has_missed_x && has_missed_y));
}
