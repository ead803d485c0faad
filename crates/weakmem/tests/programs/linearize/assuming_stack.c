// An assumption may stand for a wait or a retry. One that keeps a call from returning for good, where the
// specification would not, leaves the answer open.
// linearize --spec stack --ops 4 => ok "Bound: assumption"
// linearize --spec stack --ops 4 -- -DLOCKED => ok
// linearize --spec stack --ops 4 -- -DROOM=1 => inconclusive "assuming_stack.c:47" "all of up to 3 calls pass"
// linearize --spec stack --ops 4 -- -DLOCKED -DROOM=1 => inconclusive "Stopped in: push(1) || push(2)"
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

void __VERIFIER_assume(int);

#ifndef ROOM
#define ROOM 4
#endif

#ifdef LOCKED
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int items[ROOM], count;

void push(int value) {
    pthread_mutex_lock(&lock);
    __VERIFIER_assume(count < ROOM);
    items[count++] = value;
    pthread_mutex_unlock(&lock);
}

bool pop(int *value) {
    pthread_mutex_lock(&lock);
    *value = count ? items[--count] : 0;
    pthread_mutex_unlock(&lock);
    __VERIFIER_assume(*value);
    return true;
}
#else
// Four bits to an item. Those that have no room are lost.
static atomic_uint items;

void push(int value) {
    unsigned old = items, new = (old << 4 | value) & ((1 << 4 * ROOM) - 1);
    __VERIFIER_assume(atomic_compare_exchange_strong(&items, &old, new));
}

bool pop(int *value) {
    unsigned old = items;
    *value = old & 15;
    __VERIFIER_assume(old != 0);
    __VERIFIER_assume(atomic_compare_exchange_strong(&items, &old, old >> 4));
    return true;
}
#endif
