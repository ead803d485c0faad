// Each instruction of x86-64 that inline assembly may have, on operands at the edges of each width.
#include <stdint.h>
#include <stdio.h>

// At each width these are nearly the least and the greatest number.
#define LEAST 0x8000000080008080
#define MOST 0x7fffffff7fff7f7f

static const uint64_t PAIRS[][2] = {{0, 0}, {1, -1}, {-1, 0}, {2, 3}, {LEAST, LEAST}, {LEAST, 1}, {MOST, MOST}, {MOST, LEAST}};
static uint64_t digest;

static void note(uint64_t value) { digest = digest * 1000003 + value + (digest >> 40); }

#define FLAGS "=@ccz"(z), "=@ccs"(s), "=@ccc"(c), "=@cco"(o)

// `code` has a word in memory as %0, a register as %1, an input as %2, and the accumulator.
#define CASE(name, type, code)                                                         \
    static void name(uint64_t left, uint64_t right)                                    \
    {                                                                                  \
        type word = left, other = right;                                               \
        uint64_t accumulator = left & 1 ? left : right;                                \
        char z, s, c, o;                                                               \
        __asm__ volatile("cmp %[w], %[r];" code                                        \
                         : [w] "+m"(word), [r] "+&r"(other), "+&a"(accumulator), FLAGS \
                         : [i] "r"((type)(right + 1))                                  \
                         : "memory");                                                  \
        note(word), note(other), note(accumulator), note(z | s << 1 | c << 2 | o << 3); \
    }

// After one of these, some flags are undefined.
#define ONLY_ZERO "; setz %%al; test %%al, %%al"
#define ONLY_CARRY "; setc %%al; test %%al, %%al"

#define NARROW(X, w, type)                                            \
    X(add##w, type, "lock add" #w " %[r], %[w]; add %[w], %[r]")      \
    X(sub##w, type, "lock; sub" #w " %[r], %[w]")                     \
    X(logic##w, type, "lock or %[r], %[w]; xor %[i], %[w]; lock and %[i], %[w]; lock xor %[r], %[w]") \
    X(inc##w, type, "lock inc" #w " %[w]")                            \
    X(dec##w, type, "dec" #w " %[w]")                                 \
    X(neg##w, type, "not %[r]; lock neg" #w " %[w]")                  \
    X(adc##w, type, "adc %[w], %[r]")                                 \
    X(sbb##w, type, "sbb %[r], %[w]")                                 \
    X(xchg##w, type, "xchg %[w], %[r]; add" #w " $-3, %[w]")          \
    X(xadd##w, type, "lock xadd %[r], %[w]")                          \
    X(cas##w, type, "lock cmpxchg %[i], %[w]")                        \
    X(loose##w, type, "cmpxchg %[i], %[w]")                           \
    X(shift##w, type, "sar $3, %[r]; shl" #w " %[w]; shr" #w " $9, %[w]" ONLY_ZERO) \
    X(order##w, type, "setl %%al; setbe %b[r]; jg 1f; inc" #w " %[w]; 1: test %[i], %[r]")

#define WIDE(X, w, type)                                              \
    X(bts##w, type, "and $15, %[r]; lock bts %[r], %[w]" ONLY_CARRY)  \
    X(btr##w, type, "lock btr" #w " $7, %[w]" ONLY_CARRY)             \
    X(btc##w, type, "btc %[i], %[r]; bt" #w " $15, %[w]" ONLY_CARRY)  \
    X(scan##w, type, "or $64, %[r]; bsr %[r], %[r]; add %[r], %[w]; or" #w " $256, %[w]; bsf %[w], %[r]" ONLY_ZERO) \
    X(cmov##w, type, "cmovle %[i], %[r]")

#define ALL(X)                                                                              \
    NARROW(X, b, uint8_t) NARROW(X, l, uint32_t) NARROW(X, q, uint64_t) WIDE(X, w, uint16_t) \
    WIDE(X, q, uint64_t)                                                                    \
    X(parts, uint64_t, "movb %b[i], %%al; movw %w[r], %w[w]; movl %k[i], %k[r]")            \
    X(extend, uint64_t, "movsbq %[w], %[r]; movzwl %w[i], %%eax; bswap %[r]")               \
    X(address, uint64_t, "lea -8(%[r],%[i],4), %%rax")                                      \
    X(loop, uint64_t, "and $7, %[r]; .Lagain%=: addq %[r], %[w]; dec %[r]; jns .Lagain%=")

ALL(CASE)

static int has_bit(unsigned *bits, int number)
{
    __asm__ goto("lock btsl %1, %0; jc %l[set]" : : "m"(*bits), "r"(number) : "memory" : set);
    return 0;
set:
    return 1;
}

static void pairs(void)
{
    _Alignas(16) uint64_t pair[2] = {1, 2};
    uint64_t low = 1, high = 3;
    for (int try = 0; try < 2; try++) {
        _Bool stored;
        __asm__ volatile("lock cmpxchg16b %0; sete %1"
                         : "+m"(pair), "=qm"(stored), "+a"(low), "+d"(high) : "b"(5L), "c"(6L) : "memory");
        printf("%d %lu %lu %lu %lu\n", stored, low, high, pair[0], pair[1]);
    }
    __asm__ volatile("mov %%rdx, %%rcx; mov %%rax, %%rbx; lock cmpxchg16b %2"
                     : "=&a"(low), "=&d"(high) : "m"(pair) : "rbx", "rcx", "memory");
    printf("%lu %lu\n", low, high);
    unsigned a = 5, d = 0;
    __asm__ volatile("lock cmpxchg8b (%2)" : "+a"(a), "+d"(d) : "S"(pair), "b"(7), "c"(8) : "memory");
    printf("%u %u %lx\n", a, d, pair[0]);
}

int main(void)
{
#define RUN(name, type, code) {#name, name},
    static const struct { const char *name; void (*run)(uint64_t, uint64_t); } cases[] = {ALL(RUN)};
    for (unsigned at = 0; at < sizeof cases / sizeof *cases; at++) {
        digest = 0;
        for (unsigned pair = 0; pair < sizeof PAIRS / sizeof *PAIRS; pair++)
            cases[at].run(PAIRS[pair][0], PAIRS[pair][1]);
        printf("%s %lx\n", cases[at].name, digest);
    }
    unsigned bits[3] = {0};
    for (int try = 0; try < 4; try++)
        printf("%d ", has_bit(&bits[1], try % 2 ? 33 : -2));
    __asm__ volatile("lock btsl %1, %0" : "+m"(bits) : "Ir"(40) : "memory");
    printf("%x %x %x\n", bits[0], bits[1], bits[2]);
    pairs();

    long result;
    register long timeout __asm__("r10") = 0;
    __asm__ volatile("syscall" : "=a"(result) : "0"(202L), "D"(bits), "S"(128L), "d"(1L), "r"(timeout)
                     : "rcx", "r11", "memory");
    printf("futex %ld\n", result);
}
