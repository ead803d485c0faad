// Three threads, for the clients in C.
#include <assert.h>
#include <pthread.h>

static void work(int thread);

static void *start(void *thread) { work((int)(long)thread); return 0; }

// Runs `work(0)`, `work(1)` and `work(2)`, and waits for them.
static void run_three(void)
{
    pthread_t threads[3];
    for (long t = 0; t < 3; t++)
        pthread_create(&threads[t], 0, start, (void *)t);
    for (int t = 0; t < 3; t++)
        pthread_join(threads[t], 0);
}
