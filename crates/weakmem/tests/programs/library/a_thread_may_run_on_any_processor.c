// check => data-race
// check -- -DOWN => ok
#include "../test.h"
#include <sched.h>

pthread_mutex_t locks[4];
int shared, counts[4];

THREAD(counter)
{
    int processor = sched_getcpu();
    pthread_mutex_lock(&locks[processor]);
#ifdef OWN
    counts[processor]++;
#else
    shared++;
#endif
    pthread_mutex_unlock(&locks[processor]);
}

int main(void) { RUN(counter, counter); }
