// check => ok "Bound: clock" "Bound: random"
// check --engine stateful => ok "Bound: clock"
// check -- -DHASTY => assertion
#include "../test.h"
#include <time.h>
#include <unistd.h>

atomic_int is_ready;

THREAD(starter) { STORE(&is_ready, 1, relaxed); }

int main(void)
{
    struct timespec span = {20, 0}, until = {time(NULL) + 100, 0};
    pthread_t thread;
    pthread_create(&thread, NULL, starter, NULL);
    time_t start = time(NULL);
    sleep(10);
    usleep(5000000);
    nanosleep(&span, NULL);
#ifdef HASTY
    assert(time(NULL) - start < 30);
#else
    assert(time(NULL) - start >= 35);
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, NULL);
    assert(time(NULL) >= until.tv_sec && rand() >= 0);
    // This count is still dead.
    for (unsigned tries = 0; !LOAD(&is_ready, relaxed); tries++)
        if (tries > 10)
            usleep(tries);
#endif
    pthread_join(thread, NULL);
}
