// Two threads each add UP and then take DOWN away, and compare what that reads with MARK.
// With 2 and 1 it reads 2, 3 or 4; with 1 and 2 it reads 0, 1 or 2; with 1 and 1 it reads 1 or 2.
// check -- -DUP=2 -DDOWN=1 -DMARK=1 => ok 1 "Reduced by: writes"
// check -- -DUP=2 -DDOWN=1 -DMARK=2 => ok 6
// check -- -DUP=2 -DDOWN=1 -DMARK=4 => ok 6
// check -- -DUP=2 -DDOWN=1 -DMARK=5 => ok 1
// check -- -DUP=1 -DDOWN=2 -DMARK=-1 => ok 1
// check -- -DUP=1 -DDOWN=2 -DMARK=0 => ok 6
// check -- -DUP=1 -DDOWN=2 -DMARK=3 => ok 1
// check -- -DUP=1 -DDOWN=1 -DMARK=0 => ok 1
// check -- -DUP=4096 -DDOWN=4096 -DMARK=0 => ok 1
// check -- -DUP=4096 -DDOWN=4096 -DMARK=8192 => ok 6
#define N 2
#include "../sections/team.h"

atomic_int count;
int is_marked[N];

static void member(int me)
{
    ADD(&count, UP, relaxed);
    if (ADD(&count, -DOWN, relaxed) == MARK)
        is_marked[me] = 1;
}

int main(void)
{
    start_team();
    join_team();
}
