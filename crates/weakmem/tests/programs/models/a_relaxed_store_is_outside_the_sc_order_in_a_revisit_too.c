// check --no-reductions => ok 12
// The writes to `x` have 3! orders, and those to `y` 2.
#include "../test.h"

atomic_int x, y;

THREAD(adder) { ADD(&x, 4, relaxed); }
THREAD(left) { STORE(&x, 1, relaxed); y = 1; }
THREAD(right) { y = 2; SWAP(&x, 2, seq_cst); }

int main(void) { RUN(left, adder, right); }
