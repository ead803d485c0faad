// check => ok "Bound: store-barrier"
// check -- -DUNLOCKS => ok "Bound: store-barrier"
// check -- --target=aarch64-linux-gnu -DBUILT_IN => ok "Bound: store-barrier"
// check --model imm => ok "Bound: store-barrier"
// check --model lkmm => ok
// check --model lkmm -- -DUNLOCKS => data-race
// `dmb ishst` is enough to pass a message. It does not keep a load inside a critical section.
int pthread_create(unsigned long *, void *, void *(*)(void *), void *);

int data, flag;

void *first(void *unused)
{
#ifdef UNLOCKS
    long seen = data;
#else
    long seen = data = 1;
#endif
#ifdef BUILT_IN
    __builtin_arm_dmb(10);
#else
    __asm__ volatile("dmb ishst" : : : "memory");
#endif
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
    return (void *)seen;
}

int main(void)
{
    unsigned long thread;
    pthread_create(&thread, 0, first, 0);
    if (!__atomic_load_n(&flag, __ATOMIC_RELAXED))
        return 0;
#ifdef UNLOCKS
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    data = 2;
#else
    __asm__ volatile("dmb ishld" : : : "memory");
    if (data != 1)
        __builtin_trap();
#endif
}
