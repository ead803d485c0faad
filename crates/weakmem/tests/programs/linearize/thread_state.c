// Ways in which a store is lost because of what its thread has done before.
// linearize --spec register --ops 3 -- -DERRNO => not-linearizable "in every way"
// linearize --spec register --ops 3 -- -DSELF => not-linearizable "in every way"
// linearize --spec register --ops 3 -- -DLOCK => not-linearizable "in every way"
// linearize --spec register --ops 2 -- -DKEY => not-linearizable "in every way"
//
// To read `errno` after a failure is none.
// linearize --spec register --ops 3 => ok 14
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>

static atomic_int word;
static sem_t empty;
static pthread_key_t key;

static void publish(void *value) {
    word = (long)value;
}

void init(void) {
    sem_init(&empty, 0, 0);
    pthread_key_create(&key, publish);
}

static bool is_lost(long value) {
#if defined ERRNO
    return errno == EAGAIN || sem_trywait(&empty) == 0;
#elif defined SELF
    static pthread_t (*volatile identify)(void) = pthread_self;
    static _Atomic pthread_t last;
    return atomic_exchange(&last, identify()) == identify();
#elif defined LOCK
    static pthread_mutex_t kept = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    static int depth;
    return pthread_mutex_trylock(&kept) == 0 && depth++;
#elif defined KEY
    return pthread_setspecific(key, (void *)value) == 0;
#else
    return sem_trywait(&empty) == 0 || errno != EAGAIN;
#endif
}

void store(int value) {
    if (!is_lost(value))
        word = value;
}

int load(void) {
    return word;
}
