// Runs `left` and `right` side by side.
#include <assert.h>
#include <pthread.h>

static void left(void), right(void);

static void *run_left(void *unused) { left(); return NULL; }

static void run_both(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_left, NULL);
    right();
    pthread_join(thread, NULL);
}
