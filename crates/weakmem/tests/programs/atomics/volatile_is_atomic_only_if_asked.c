// check --model tso => data-race "--volatile atomic"
// check --volatile atomic --model tso => ok 1 "Volatile: aligned scalars are taken as relaxed atomics"
// check --volatile atomic => data-race "the relaxed write to flag.ready"
// check --volatile atomic -- -DFENCED => ok 1
// check --volatile atomic -- -DFENCED -DLOCAL => ok 1
// check --volatile atomic --model tso -- -DPACKED => data-race
#include "../test.h"

struct
#ifdef PACKED
    __attribute__((packed))
#endif
    flag { char first; volatile int ready; };

#ifdef FENCED
#define ORDER() FENCE(acq_rel)
#else
#define ORDER()
#endif

int data;

void *sender(void *flag)
{
    // No other thread knows this counter, so the loop has no events, and no bound.
    for (volatile int delay = 0; delay < 3000; delay = delay + 1) {}
    data = 1;
    ORDER();
    ((struct flag *)flag)->ready = 1;
    return NULL;
}

int main(void)
{
#ifndef LOCAL
    static
#endif
    struct flag flag = {0};
    pthread_t thread;
    pthread_create(&thread, NULL, sender, &flag);
    while (!flag.ready) {}
    ORDER();
    assert(data == 1);
    pthread_join(thread, NULL);
}
