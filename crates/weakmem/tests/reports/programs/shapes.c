// Executions that no interleaving has, each asserted not to occur. SHAPE picks one.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#define GET(x) atomic_load_explicit(&x, memory_order_relaxed)
#define SET(x, v) atomic_store_explicit(&x, v, memory_order_relaxed)

atomic_int x, y, *_Atomic pointer;
int a, b, c, d;
union { atomic_int whole; atomic_short half; } mixed;

#if SHAPE == 1 // Store buffering, with fences that are too weak and with values that repeat.
void one(void) { SET(x, 1); SET(x, 1); atomic_thread_fence(memory_order_acq_rel); a = GET(y); }
void two(void) { SET(y, 1); atomic_thread_fence(memory_order_acq_rel); b = GET(x); }
#define OUTCOME a == 0 && b == 0
#elif SHAPE == 2 // Only coherence tells this one.
void one(void) { SET(x, 1); SET(y, 2); }
void two(void) { SET(y, 1); SET(x, 2); }
#define OUTCOME GET(x) == 1 && GET(y) == 1
#elif SHAPE == 3 // Load buffering.
void one(void) { a = GET(x); SET(y, 1); }
void two(void) { b = GET(y); SET(x, 1); }
#define OUTCOME a == 1 && b == 1
#elif SHAPE == 4 // Message passing, through a pointer and an update.
void one(void) { SET(x, 1); SET(pointer, &x); }
void two(void) { a = atomic_exchange_explicit(&pointer, 0, memory_order_relaxed) != 0; b = GET(x); }
#define OUTCOME a == 1 && b == 0
#elif SHAPE == 5 // Store buffering with plain accesses, for the stateful engine.
void one(void) { c = 1; a = d; }
void two(void) { d = 1; b = c; }
#define OUTCOME a == 0 && b == 0
#elif SHAPE == 6 // No test can state this.
void one(void) { SET(mixed.whole, 1); }
void two(void) { a = GET(mixed.half); }
#define OUTCOME a == 1
#endif

static void *first(void *unused) { one(); return unused; }
static void *second(void *unused) { two(); return unused; }

int main(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], 0, first, 0);
    pthread_create(&threads[1], 0, second, 0);
    pthread_join(threads[0], 0);
    pthread_join(threads[1], 0);
    assert(!(OUTCOME));
}
