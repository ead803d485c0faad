// check --engine stateful => assertion "ABA"
// check --engine stateful --no-reductions => assertion "ABA"
// check --engine stateful -- -DSHARED => assertion "ABA"
// check --engine stateful -- -DKEPT => ok
#include "common.h"

// The block is freed between a load and an allocation, which the search makes in one move.
static int *_Atomic current, *_Atomic other;

static void compare(void)
{
    int *old = current, *new = malloc(sizeof(int));
#ifdef SHARED
    other = new;
#endif
    assert(new != old);
}

static void take(void)
{
    int *old = atomic_exchange(&current, NULL);
#ifndef KEPT
    free(old);
#endif
}

int main(void)
{
    current = malloc(sizeof(int));
    both(compare, take);
}
