// check --engine stateful --timeout 1.5 -- -DGLOBAL => inconclusive "`stats.served` keeps growing"
// check --engine stateful --memory 100 -- -DLOCAL => inconclusive "memory limit" "the local `requests`"
// check --engine stateful --timeout 1.5 -- -DLIST => inconclusive "the number of blocks allocated at"
#include "common.h"

static atomic_int phase;
static struct {
    int limit;
    long served;
} stats;
static void *_Atomic list;
static int allowance = 1 << 30;

static void serve(void)
{
    for (long requests = 0; requests >= 0;) {
        while (GET(phase))
            ;
#if defined GLOBAL
        stats.served++;
#elif defined LOCAL
        // What counts down to zero is not named.
        requests++, allowance--;
#else
        void **node = malloc(sizeof *node);
        *node = list;
        list = node;
#endif
        SET(phase, 1);
    }
}

static void ask(void)
{
    for (;;) {
        while (!GET(phase))
            ;
        SET(phase, 0);
    }
}

int main(void) { both(serve, ask); }
