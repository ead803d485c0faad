// The values of different operations compare in every way, and so do those of one thread.
// linearize --spec gauge.inc.c --ops 3 => ok
// linearize --spec gauge.inc.c --ops 3 -- -DCLOGGED => not-linearizable "fill(2)"
// linearize --spec gauge.inc.c --ops 3 --no-reductions -- -DCLOGGED => not-linearizable
// linearize --spec register --ops 3 => not-linearizable "gives `load() = 2`"
#include <stdatomic.h>

static atomic_int level;

void fill(int value) {
    int old = level;
    while (!atomic_compare_exchange_strong(&level, &old, value > old ? value : old)) {}
}

void drain(int value) {
#ifndef CLOGGED
    int old = level;
    while (!atomic_compare_exchange_strong(&level, &old, value < old ? value : old)) {}
#endif
}

int gauge(void) {
    return level;
}

void store(int value) {
    static _Thread_local int highest;
    level = highest = value > highest ? value : highest;
}

int load(void) {
    return level;
}
