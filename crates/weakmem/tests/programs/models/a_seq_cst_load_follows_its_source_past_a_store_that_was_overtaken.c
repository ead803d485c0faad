// check --no-reductions => ok
// The search adds the store of 2 after that of 1, and may put it first in `co`.
#include "../test.h"

atomic_int x, y, weak;
int a, b, c;

THREAD(first) { x = 1; }
THREAD(second) { x = 2; a = x; b = y; }
THREAD(third) { y = 1; c = x; }

int main(void)
{
    STORE(&weak, 1, relaxed);
    RUN(first, second, third);
    assert(!(a == 1 && b == 0 && c == 2));
}
