// needs source:musl musl-dev
// check --volatile atomic --engine stateful -- -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// check --volatile atomic --engine stateful -- -DTIMED -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// check --volatile atomic --engine stateful -- -DTYPE=PTHREAD_MUTEX_ERRORCHECK -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// check --volatile atomic --unroll 4 -- -nostdinc -w -D_XOPEN_SOURCE=700 -I$ROOT/usr/src/musl/arch/x86_64 -I$ROOT/usr/src/musl/src/include -I$ROOT/usr/src/musl/src/internal -I$ROOT/usr/src/musl/src/thread -I$ROOT/usr/src/musl/include -I$ROOT/usr/include/x86_64-linux-musl => ok
// Only the stateless engine finds races. It needs --unroll for the spin of 100, and then no thread sleeps.
// One thread first tries the lock, and with TIMED one first waits for it with a deadline. The threads
// are weakmem's, so each fills in what musl's `pthread_create` would have.
#include "../exclusion.h"
#include <__syscall_cp.c>
#include <__timedwait.c>
#include <pthread_mutex_lock.c>
#include <pthread_mutex_timedlock.c>
#include <pthread_mutex_trylock.c>
#include <pthread_mutex_unlock.c>
#include <pthread_setcancelstate.c>

int __clock_gettime(clockid_t clock, struct timespec *time) { return clock_gettime(clock, time); }

static pthread_mutex_t mutex;

static void set_up(void)
{
#ifdef TYPE
    mutex._m_type = TYPE;
#endif
}

static void enter(int thread)
{
    pthread_t self = __pthread_self();
    self->tid = 1 + thread;
    self->robust_list.head = &self->robust_list.head;
    struct timespec deadline = {1L << 40};
    if (thread == 1 && pthread_mutex_trylock(&mutex) == 0)
        return;
#ifdef TIMED
    if (thread == 2 && pthread_mutex_timedlock(&mutex, &deadline) == 0)
        return;
#endif
    assert(pthread_mutex_lock(&mutex) == 0);
}

static void leave(int thread) { assert(pthread_mutex_unlock(&mutex) == 0); }
