// check --model lkmm -- --target=aarch64-linux-gnu -DBETWEEN=LOAD => trap
// check --model lkmm -- --target=aarch64-linux-gnu -DBETWEEN=STORE => trap
// check --model lkmm -- --target=aarch64-linux-gnu -DBETWEEN=EXCLUSIVE => trap
// check --model lkmm -- --target=aarch64-linux-gnu -DBETWEEN=FAILING => trap
// check --model lkmm -- --target=aarch64-linux-gnu -DBETWEEN=SWAP => ok
// check -- --target=aarch64-linux-gnu -DBETWEEN=NO_RESULT => ok "Bound: no-return"
// check -- --target=aarch64-linux-gnu -DBETWEEN=AFTER_HASH => ok
// Store buffering, with instructions on another word between each store and its load.
int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);

#define LOAD "ldar w0, %0"
#define STORE "stlr wzr, %0"
#define EXCLUSIVE "1: ldaxr w0, %0; stlxr w1, w0, %0; cbnz w1, 1b"
#define FAILING "mov w0, #7; casal w0, w0, %0"
#define SWAP "swpal wzr, w0, %0"
#define NO_RESULT "stadd wzr, %0; dmb ish"
#define AFTER_HASH "isb #15; dmb ish"

int flags[2], words[2], seen[2];

void *run(void *argument)
{
    long side = (long)argument;
    __asm__ volatile("str %w1, %0" : "=Q"(flags[side]) : "rZ"(1) : "memory");
    __asm__ volatile(BETWEEN : "+Q"(words[side]) : : "x0", "x1", "memory");
    __asm__ volatile("ldr %w0, %1" : "=r"(seen[side]) : "Q"(flags[!side]) : "memory");
    return 0;
}

int main(void)
{
    unsigned long thread;
    pthread_create(&thread, 0, run, (void *)1);
    run(0);
    pthread_join(thread, 0);
    if (!seen[0] && !seen[1])
        __builtin_trap();
}
