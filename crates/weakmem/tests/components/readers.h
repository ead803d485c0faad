// Two writers keep two plain words equal under a read-write lock, and a reader compares them.
#include "three.h"

static void enter(int writes), leave(int writes);

static int left, right;

static void work(int thread)
{
    int writes = thread != 1;
    enter(writes);
    if (writes)
        left++, right++;
    assert(left == right);
    leave(writes);
}

int main(void)
{
    run_three();
    assert(left == 2 && right == 2);
}
