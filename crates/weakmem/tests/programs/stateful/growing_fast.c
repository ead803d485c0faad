// check --engine stateful --memory 200 => inconclusive "memory limit" "`hits` keeps growing"
// check --engine stateful --memory 64 -- -DTWO => inconclusive "`hits` keeps growing"
#include "common.h"

// Alone, a thread counts far in one move. Two fill their buffers, and the search does not get deep.
static unsigned long hits;

static void count(void)
{
    for (;;)
        hits++;
}

int main(void)
{
#ifdef TWO
    both(count, count);
#endif
    count();
}
