// check -- -DORDER => ok 3
// check -- -DREVISIT => ok 4
// check --model ../models/old-sequences.cat -- -DSEQUENCE => ok 3
#include "../test.h"

static union {
    uint64_t whole;
    uint32_t half[2];
} word;

atomic_int flag, idle;
int seen = 1;

THREAD(wide)
{
    // This lets `early` go first.
    LOAD(&idle, relaxed);
#ifdef REVISIT
    __atomic_fetch_add(&word.whole, 0x100000001, __ATOMIC_RELAXED);
#else
    __atomic_store_n(&word.whole, 0x100000001, __ATOMIC_SEQ_CST);
#endif
#ifdef SEQUENCE
    __atomic_store_n(&word.half[0], 3, __ATOMIC_RELAXED);
#endif
}

THREAD(early) { LOAD(&flag, relaxed); }

THREAD(narrow)
{
#if defined ORDER
    // No SC access falls between the halves.
    __atomic_store_n(&word.half[0], 2, __ATOMIC_SEQ_CST);
    seen = __atomic_load_n(&word.half[1], __ATOMIC_SEQ_CST);
#elif defined REVISIT
    // A revisit that keeps one half keeps the other.
    __atomic_load_n(&word.half[0], __ATOMIC_RELAXED);
    STORE(&flag, 1, relaxed);
#else
    // A release sequence at one half tells of the other.
    if (__atomic_load_n(&word.half[0], __ATOMIC_ACQUIRE) == 3)
        assert(__atomic_load_n(&word.half[1], __ATOMIC_RELAXED));
#endif
}

int main(void)
{
    RUN(early, wide, narrow);
    assert(word.half[1] == 1 && (seen || word.half[0] == 1));
#ifdef REVISIT
    assert(word.half[0] == 1);
#endif
}
