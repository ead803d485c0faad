// check -- -DCONDITION => assertion
// check -- -DFUTEX => assertion
// check -- -DSEMAPHORE => assertion
// check -- -DSPIN => assertion
// check -- -DCOUNTED => assertion
// check -- -DDRAWS => assertion
// check --model imm -- -DSPIN => assertion
// check --engine stateful -- -DCONDITION => assertion
// check -- -DCONDITION -DLIMIT=LONG_MAX => ok
// check -- -DSPIN -DLIMIT=LONG_MAX => ok
// check -- -DNO_WAIT => ok
#include "../test.h"
#include <limits.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#ifndef LIMIT
#define LIMIT 60
#endif

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
sem_t posted;
atomic_int ready;

THREAD(waiter)
{
#ifndef DRAWS
    time_t start = time(NULL);
    struct timespec deadline = {start + 60, 0}, second = {1, 0};
#endif
#if defined CONDITION
    pthread_mutex_lock(&lock);
    while (!ready)
        pthread_cond_timedwait(&changed, &lock, &deadline);
    pthread_mutex_unlock(&lock);
#elif defined FUTEX
    while (!ready)
        syscall(SYS_futex, &ready, FUTEX_WAIT_PRIVATE, 0, &second, NULL, 0);
#elif defined SEMAPHORE
    sem_timedwait(&posted, &deadline);
#elif defined SPIN
    while (!ready)
        usleep(1000);
#elif defined COUNTED
    for (int tries = 0; tries < 1000 && !ready; tries++)
        usleep(100000);
#elif defined DRAWS
    srand(1);
    rand();
    int second_draw = rand();
    srand(1);
    while (!ready)
        usleep(rand() % 100);
    assert(rand() != second_draw);
#endif
#ifndef DRAWS
    assert(time(NULL) - start < LIMIT);
#endif
}

THREAD(waker)
{
    pthread_mutex_lock(&lock);
    ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    syscall(SYS_futex, &ready, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
    sem_post(&posted);
}

int main(void)
{
    sem_init(&posted, 0, 0);
    RUN(waiter, waker);
}
