// A window between two twins' spawns (mode 0), and a twin's access to the same word (mode 2),
// are in different executions.
#include <pthread.h>
#include <stdatomic.h>
#define K 2
atomic_int choice, counter;
int mode, data, seen[64];
static void *chooser(void *a) { atomic_store(&choice, 1); atomic_store(&choice, 2); return 0; }
static void *twin(void *a) {
    int extra = mode == 2 ? data : 0;
    for (int i = 0; i < K; i++) seen[atomic_fetch_add(&counter, 1)] += 1 + extra;
    return 0;
}
int main(void) {
    pthread_t c, t[4];
    pthread_create(&c, 0, chooser, 0);
    mode = atomic_load(&choice);
    pthread_join(c, 0);
    for (int i = 0; i < 4; i++) { pthread_create(&t[i], 0, twin, 0); if (mode == 0 && i == 0) data = 1; }
    for (int i = 0; i < 4; i++) pthread_join(t[i], 0);
}
