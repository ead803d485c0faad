// needs source:musl musl-dev
// check --volatile atomic -- -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// The lock that the library uses for itself.
#include "../exclusion.h"
#include <__lock.c>

struct __libc __libc = {.need_locks = 1};
static volatile int lock;

static void set_up(void) {}
static void enter(int thread) { __lock(&lock); }
static void leave(int thread) { __unlock(&lock); }
