// A queue in one word, four bits to an item. It gives the right values whatever the orders.
// linearize --spec queue --ops 4 -- -DORDER=memory_order_acq_rel => ok
// linearize --spec queue --ops 4 => not-linearizable "does not happen after the beginning of `enqueue(1)`"
// linearize --spec specification.inc.c --ops 4 => not-linearizable "a release or an acquire is missing"
// linearize --spec specification.inc.c --ops 4 -- -DPROMISES_NOTHING => ok
// linearize --spec specification.inc.c --ops 4 -- -DORDER=memory_order_acq_rel -DORDERS_DEQUEUES => ok
// linearize --spec specification.inc.c --ops 4 -- -DORDER=memory_order_acq_rel -DORDERS_DEQUEUES -DTAKE=memory_order_acquire => not-linearizable "beginning of `dequeue()"
// linearize --spec specification.inc.c --ops 4 -- -DASSUMES => not-linearizable "gives `dequeue() = empty`"
// linearize --spec queue --ops 2 -- -DORDER=memory_order_acq_rel -DSET=+= => not-linearizable "dequeue() = 1000000001"
// linearize --spec queue --ops 2 -- -DORDER=memory_order_acq_rel -DSET=&= => not-linearizable "dequeue() = 0"
//
// linearize --spec specification.inc.c --ops 4 -- -DSPAWNS => refused "itself concurrent" "Expected sequential code"
// linearize --spec specification.inc.c --ops 4 -- -DHANGS => refused "never returns from `dequeue`" "Expected each operation to return"
// linearize --spec specification.inc.c --ops 4 -- -DCOUNTS_FOR_EVER => refused "never returns from `dequeue`"
// linearize --spec specification.inc.c --ops 4 -- -DSPINS => refused "never returns from `dequeue`"
// linearize --spec specification.inc.c --ops 4 -- -DPROMISES_NOTHING -DHANGS_LATER => refused "never returns from `enqueue`"
// linearize --spec specification.inc.c --ops 4 -- -DPROMISES_NOTHING -DFAILS_LATER => refused "the specification itself fails"
// linearize --spec specification.inc.c --ops 4 -- -DLACKS_DEQUEUE => refused "`dequeue` is missing from the specification"
// linearize --spec specification.inc.c --ops 4 -- -DTAKES_A_DOUBLE => refused "`void scale(double)` of the specification cannot be an operation"
// linearize --spec queue --ops 4 -- -DITEM=long => refused "`bool dequeue(long *)` has the wrong type: expected `bool dequeue(int *)`"
#include <stdatomic.h>
#include <stdbool.h>

#ifndef ORDER
#define ORDER memory_order_relaxed
#endif
#ifndef TAKE
#define TAKE ORDER
#endif
#ifndef SET
#define SET =
#endif
#ifndef ITEM
#define ITEM int
#endif

static atomic_uint word;

void enqueue(int value) {
    unsigned old = atomic_load_explicit(&word, memory_order_relaxed), shift;
    do {
        for (shift = 0; old >> shift; shift += 4) {}
    } while (!atomic_compare_exchange_strong_explicit(&word, &old, old | (unsigned)value << shift,
                                                      ORDER, memory_order_relaxed));
}

bool dequeue(ITEM *value) {
    unsigned old = atomic_load_explicit(&word, memory_order_relaxed);
    while (old && !atomic_compare_exchange_strong_explicit(&word, &old, old >> 4, TAKE,
                                                           memory_order_relaxed)) {}
    *value SET old & 15;
    return old;
}
