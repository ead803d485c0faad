// check --model tso => ok 3
// check --model tso --engine stateful => ok
// check --model pso => ok 3
// check => assertion
// check --model tso -- -DMIXED => ok
// check --model tso -- -DLATE => assertion
// check --model tso -- -DTRYLOCK => ok
// check --model tso -- -DONCE => assertion
// check --model tso --engine stateful -- -DONCE => assertion
// check --model pso -- -DONCE => assertion
// check --model tso -- -DCMPXCHG => ok
// check --model tso -- -DADD_UNLESS => assertion
// check --model tso -- -DSPIN_TRYLOCK => assertion
// check --engine stateful -- -DCMPXCHG => ok
// check --engine stateful -- -DADD_UNLESS => assertion
// check --engine stateful -- -DSPIN_TRYLOCK => assertion
// check --model tso -- -DTRYRDLOCK => assertion
// check --engine stateful -- -DTRYRDLOCK => assertion
#include "../test.h"
#include <lkmm.h>

atomic_int x, y;
int a, b;

union { int whole; char part; } word;
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_once_t control = PTHREAD_ONCE_INIT;
atomic_t count;
spinlock_t lock;
pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;

static void nothing(void) {}

/* Each of these fails. On x86 the last four then only load. */
static void attempt(void) {
#if defined TRYLOCK
  pthread_mutex_trylock(&mutex);
#elif defined CMPXCHG
  cmpxchg(&word.whole, 1, 2);
#elif defined ONCE
  pthread_once(&control, nothing);
#elif defined ADD_UNLESS
  atomic_add_unless(&count, 1, 0);
#elif defined SPIN_TRYLOCK
  spin_trylock(&lock);
#elif defined TRYRDLOCK
  pthread_rwlock_tryrdlock(&shared);
#else
  int expected = 1;
  __atomic_compare_exchange_n(&word.whole, &expected, 2, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
#endif
}

THREAD(left) {
  STORE(&x, 1, relaxed);
  attempt();
  a = LOAD(&y, relaxed);
}

THREAD(right) {
#ifdef LATE
  attempt();
  STORE(&y, 1, relaxed);
#else
  STORE(&y, 1, relaxed);
  attempt();
#endif
  b = LOAD(&x, relaxed);
}

int main(void) {
#if defined MIXED
  __atomic_store_n(&word.part, 0, __ATOMIC_RELAXED);
#elif defined TRYLOCK
  pthread_mutex_lock(&mutex);
#elif defined ONCE
  pthread_once(&control, nothing);
#elif defined SPIN_TRYLOCK
  spin_lock(&lock);
#elif defined TRYRDLOCK
  pthread_rwlock_wrlock(&shared);
#endif
  RUN(left, right);
  assert(a || b);
}
