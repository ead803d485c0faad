// check -- --target=aarch64-linux-gnu -DLOAD=ldaxr -DUNLOCK=stlr => ok
// check -- --target=aarch64-linux-gnu -DLOAD=ldxr -DUNLOCK=stlr => data-race
// check -- --target=aarch64-linux-gnu -DLOAD=ldaxr -DUNLOCK=str => data-race
// check -- --target=aarch64-linux-gnu -DSWAP=swpa -DUNLOCK=stlr => ok
// check -- --target=aarch64-linux-gnu -DSWAP=swpl -DUNLOCK=stlr => data-race
int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);

#define QUOTED(word) #word
#define TEXT(word) QUOTED(word)
#define EXPECT(condition) ((condition) ? (void)0 : __builtin_trap())

int lock, total;

void *worker(void *unused)
{
    int old, failed;
#ifdef LOAD
    __asm__ volatile("1: " TEXT(LOAD) " %w0, %2\n cbnz %w0, 1b\n stxr %w1, %w3, %2\n cmp %w1, #0\n b.ne 1b"
                     : "=&r"(old), "=&r"(failed), "+Q"(lock) : "r"(1) : "memory", "cc");
#else
    do __asm__ volatile(TEXT(SWAP) " %w1, %w0, [%2]" : "=r"(old) : "r"(1), "r"(&lock) : "memory");
    while (old);
#endif
    total++;
    __asm__ volatile(TEXT(UNLOCK) " %w1, %0" : "=Q"(lock) : "rZ"(0) : "memory");
    return 0;
}

static void arithmetic(void)
{
    unsigned char byte = 0xf0;
    unsigned long old = 0xf0, below, carried;
    __asm__ volatile("casalb %w0, %w2, %1; stclrb %w3, %1; ldaddlb %w3, %w0, %1"
                     : "+&r"(old), "+Q"(byte) : "r"(0xff), "r"(3) : "memory");
    EXPECT(old == 0xfc && byte == 0xff);
    __asm__("cmp %2, #0xfd; cset %0, lo; cmn %2, %3; cset %1, cs"
            : "=&r"(below), "=r"(carried) : "r"(old), "r"(-1L) : "cc");
    EXPECT(below == 1 && carried == 1);

    _Alignas(16) unsigned long pair[2] = {1, 2};
    __asm__ volatile("1: ldaxp %0, %1, %3; stlxp %w2, %1, %0, %3; cbnz %w2, 1b"
                     : "=&r"(old), "=&r"(below), "=&r"(carried), "+Q"(pair) : : "memory");
    EXPECT(old == 1 && below == 2 && pair[0] == 2 && pair[1] == 1);
    __asm__ volatile("mov x0, #2; mov x1, #1; mov x2, #3; mov x3, #4; caspal x0, x1, x2, x3, %0; stumax x3, %0"
                     : "+Q"(pair) : : "x0", "x1", "x2", "x3", "memory");
    EXPECT(pair[0] == 4 && pair[1] == 4);
}

int main(void)
{
    unsigned long threads[2];
    arithmetic();
    for (int t = 0; t < 2; t++)
        pthread_create(&threads[t], 0, worker, 0);
    for (int t = 0; t < 2; t++)
        pthread_join(threads[t], 0);
    EXPECT(total == 2);
}
