// check -- -DUPDATE=__atomic_fetch_and -DOPERAND=~(1<<(20+me)) -DSTART=7<<20 -DEND=0 => ok 1
// check -- -DUPDATE=__atomic_fetch_min -DOPERAND=5+me -DSTART=9 -DEND=5 => ok 1
// check -- -DUPDATE=__atomic_fetch_max -DOPERAND=-5-me -DSTART=-9 -DEND=-5 => ok 1
// check -- -DUPDATE=__atomic_fetch_add -DOPERAND=me+1 -DSTART=0 -DEND=540 -DTIMES=90 => ok 1
// An update that changes nothing may be part of a wait, and keeps its order.
// check -- -DUPDATE=__atomic_fetch_add -DOPERAND=me/3 -DSTART=1 -DEND=1 => ok 6
#ifndef TIMES
#define TIMES 1
#endif
#define N 3
#include "../sections/team.h"

int word = START;

static void member(int me)
{
    for (int i = 0; i < TIMES; i++)
        UPDATE(&word, OPERAND, __ATOMIC_RELAXED);
}

int main(void)
{
    start_team();
    join_team();
    assert(word == END);
}
