// check => ok "Reduced by: reversals"
// check -- -DRELAXED => data-race
// check -- -DNEVER => inconclusive
// check -- -DWATCHED => assertion
// check -- -DWATCHED -DLATE => inconclusive
#define N 2
#include "../sections/team.h"

#ifdef RELAXED
#define ORDER memory_order_relaxed
#else
#define ORDER memory_order_acquire
#endif

atomic_int inside, ready;
int data, last_seen;

static int is_ready(void)
{
    assert(!atomic_load_explicit(&inside, memory_order_relaxed));
    atomic_store_explicit(&inside, 1, memory_order_relaxed);
    last_seen = atomic_load_explicit(&ready, ORDER);
    atomic_store_explicit(&inside, 0, memory_order_relaxed);
    return last_seen;
}

static void member(int me)
{
    if (me == 0) {
        while (!is_ready())
            continue;
        assert(data == 1);
        return;
    }
#ifdef WATCHED
    // The guard is no longer private. With LATE, only a long wait shows an error.
    int changes = 0, goal = 2;
#ifdef LATE
    goal = 100;
#endif
    while (changes < goal && atomic_load_explicit(&inside, memory_order_relaxed) != changes % 2)
        changes++;
    assert(changes < goal);
#endif
    data = 1;
#ifndef NEVER
    atomic_store_explicit(&ready, 1, memory_order_release);
#endif
}

int main(void)
{
    start_team();
    join_team();
    assert(!inside);
}
