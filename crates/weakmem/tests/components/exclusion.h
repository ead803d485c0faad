// Three threads take a lock, and change plain data under it. With AGAIN, thread 0 takes it twice.
#include "three.h"

static void set_up(void), enter(int thread), leave(int thread);

static int owner = -1, total;

static void work(int thread)
{
    enter(thread);
    assert(owner == -1);
    owner = thread;
    total += 1 << thread;
    owner = -1;
    leave(thread);
#ifdef AGAIN
    if (thread == 0) {
        enter(thread);
        assert(owner == -1 && total % 2 == 1);
        leave(thread);
    }
#endif
}

int main(void)
{
    set_up();
    run_three();
    assert(total == 7);
}
