// check --model tso => assertion
// check --model tso --engine stateful => assertion
// check --model tso -- -DALWAYS => ok
// check --model tso --engine stateful -- -DALWAYS => ok
// check --model tso -- -DCOUNTED => ok
#include "../test.h"

atomic_int x, y, flag;
int a, b;

/* It never succeeds, and gives what it saw. */
static int attempt(void) {
  int expected = 7;
  atomic_compare_exchange_strong_explicit(&flag, &expected, 8, memory_order_relaxed, memory_order_relaxed);
  return expected;
}

THREAD(left) {
  STORE(&x, 1, relaxed);
#if defined ALWAYS
  while (!attempt()) {}
#elif defined COUNTED
  for (int tries = 0; tries < 100 && !attempt(); tries++) {}
#else
  while (!LOAD(&flag, relaxed)) attempt();
#endif
  a = LOAD(&y, relaxed);
}

THREAD(right) {
  STORE(&flag, 1, relaxed);
  STORE(&y, 1, seq_cst);
  b = LOAD(&x, relaxed);
}

int main(void) { RUN(left, right); assert(a || b); }
