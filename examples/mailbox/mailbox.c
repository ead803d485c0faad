// The first bug of docs/tutorial.md: the receiver may see the flag, and still miss the message.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

static int message;
static atomic_bool ready;

static void *sender(void *unused)
{
    message = 42;
    atomic_store_explicit(&ready, true, memory_order_relaxed);
    return NULL;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sender, NULL);
    while (!atomic_load_explicit(&ready, memory_order_acquire))
        continue;
    assert(message == 42);
    pthread_join(thread, NULL);
}
