// linearize --spec register --ops 3 --model sc --volatile atomic => ok "Volatile: aligned"
// linearize --spec register --ops 4 --model sc --volatile atomic -- -DBLOCK => not-linearizable "in every way"
// linearize --spec register --ops 2 --model sc --volatile atomic -- -DNUMBER => ok "in every way"
// linearize --spec register --ops 2 => data-race
// A register in a `volatile` word. Assembly can tell it which thread it is in.
static volatile int word;

void store(int value) {
    word = value;
}

int load(void) {
#if defined BLOCK
    int *cache;
    __asm__("mov %%fs:0, %0" : "=r"(cache));
    return *cache ? *cache : (*cache = word);
#elif defined NUMBER
    long number = 186;
    __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11");
#endif
    return word;
}
