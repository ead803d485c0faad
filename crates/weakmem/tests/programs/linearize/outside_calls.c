// A thread of the library may sleep for good. One of the client must get through its calls, and end.
// linearize --spec register --ops 2 => ok
// linearize --spec register --ops 2 -- -DKEEPS_TURN => deadlock
// linearize --spec register --ops 2 -- -DEXITS => trap "ends the thread that has called it"
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

static atomic_int word;
static pthread_key_t key;
static sem_t turn, work;

static void *serve(void *unused) {
    sem_wait(&work);
    return unused;
}

static void *retire(void *unused) {
    pthread_exit(unused);
}

static void leave(void *unused) {
    sem_wait(&turn);
#ifndef KEEPS_TURN
    sem_post(&turn);
#endif
}

void init(void) {
    pthread_t threads[2];
    sem_init(&turn, 0, 1);
    sem_init(&work, 0, 0);
    pthread_key_create(&key, leave);
    pthread_create(&threads[0], 0, serve, 0);
    pthread_create(&threads[1], 0, retire, 0);
}

void store(int value) {
    pthread_setspecific(key, &key);
    word = value;
}

int load(void) {
#ifdef EXITS
    pthread_exit(0);
#endif
    return word;
}
