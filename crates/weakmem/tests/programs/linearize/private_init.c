// A `static` function is the library's own business, whatever its name.
// linearize --spec register --ops 2 => ok
// linearize --spec register --ops 2 -- -DUNGUARDED => data-race
// linearize --spec register --ops 2 -- -DHIDDEN=static => refused "`store` is missing"
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#ifndef HIDDEN
#define HIDDEN
#endif

static atomic_int word;
static int starts;

static void init(void) {
    assert(starts++ == 0);
}

static void start(void) {
#ifdef UNGUARDED
    if (!starts)
        init();
#else
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init);
#endif
}

HIDDEN void store(int value) {
    start();
    word = value;
}

int load(void) {
    start();
    return word;
}

void (*setter)(int) = store;
