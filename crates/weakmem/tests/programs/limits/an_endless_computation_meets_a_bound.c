// check --timeout 0.2 => inconclusive "time limit"
// check -- -DPADDED => inconclusive ".c:9 did not end" "--unroll N"
#include <stdio.h>

unsigned long state;

int main(void)
{
    for (;;) {
        state = state * 5 + 1;
#ifdef PADDED
        // Each character counts as an instruction. Arithmetic alone takes minutes in a build for tests.
        snprintf(NULL, 0, "%60000d", 0);
#endif
    }
}
