// Some executions have a lock that counts its tries in and out, so the check needs the search with
// reversals. The others make that search long.
#include <pthread.h>
#include <stdatomic.h>

static atomic_int inside, counter, flag;
static int data, seen[64];

static void *enter(void *argument)
{
    while (inside++ >= 1)
        inside--;
    data++;
    inside--;
    return argument;
}

static void *count(void *argument)
{
    for (int i = 0; i < 4; i++)
        seen[counter++] = (int)(long)argument;
    return NULL;
}

static void *raise_flag(void *argument)
{
    flag = 1;
    return argument;
}

int main(void)
{
    pthread_t threads[3];
    pthread_create(threads, NULL, raise_flag, NULL);
    int was_raised = flag;
    pthread_join(threads[0], NULL);
    for (long i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, was_raised ? count : enter, (void *)i);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}
