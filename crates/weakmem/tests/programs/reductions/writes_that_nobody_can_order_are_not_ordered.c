// check -- -DADDS => ok 1 "Reduced by: writes"
// check -- -DBITS => ok 1
// check -- -DEQUAL => ok 1
// check -- -DDISTINCT => ok 8
// check -- -DDISTINCT -DEXPECTED=7 => assertion
// check -- -DADDS -DPEEKS => assertion
// check --no-reductions -- -DEQUAL -DN=4 => ok 24
// check --leaks -- -DDISTINCT -DN=3 => ok 6
// check -- -DSWAPS -DN=3 => ok 6
#ifndef N
#define N 8
#endif
#include "../sections/team.h"

atomic_int word;

static void member(int me)
{
#if defined(ADDS)
    for (int i = 0; i < 20; i++)
        word += me + 1;
#elif defined(BITS)
    word |= 1 << me;
#elif defined(SWAPS)
    SWAP(&word, me, relaxed);
#elif defined(EQUAL)
    word = 1;
#else
    word = me;
#endif
}

int main(void)
{
    start_team();
#ifdef PEEKS
    assert(word != N);
#endif
    join_team();
#if defined(ADDS)
    assert(word == 10 * N * (N + 1));
#elif defined(BITS)
    assert(word == (1 << N) - 1);
#elif defined(EXPECTED)
    assert(word == EXPECTED);
#else
    assert(word < N);
#endif
}
