// check => deadlock
// check --model imm => deadlock
// check --engine stateful => deadlock
// check --model imm -- -DUPDATE => assertion
// check --engine stateful -- -DUPDATE => assertion
#include "../test.h"
#include <unistd.h>

atomic_int x;

THREAD(sleeper) {
#ifdef UPDATE
  atomic_fetch_add(&x, 1);
  pause();
#else
  if (LOAD(&x, relaxed))
    pause();
#endif
}

THREAD(blinker) {
#ifdef UPDATE
  assert(!LOAD(&x, relaxed));
  exit(0);
#else
  STORE(&x, 1, relaxed);
  STORE(&x, 0, relaxed);
#endif
}

int main(void) { RUN(sleeper, blinker); }
