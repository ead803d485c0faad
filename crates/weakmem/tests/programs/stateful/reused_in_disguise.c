// check --engine stateful -- -DOLD=64 => assertion "ABA"
// check --engine stateful -- -DNEW=64 => assertion "ABA"
// check --engine stateful -- -DSHIFTED => assertion "ABA"
// check --engine stateful -- -DPIECES => assertion "ABA"
#include "common.h"

// A new block may get a freed one's address whatever their alignments, and however they are compared.
#ifndef OLD
#define OLD 16
#endif
#ifndef NEW
#define NEW 16
#endif

static union {
    void *block;
    unsigned halves[2];
} old, new;

int main(void)
{
    old.block = aligned_alloc(OLD, 64);
#ifdef PIECES
    // The tests of a low bit give the blocks fixed addresses before they are read in pieces.
    if ((uintptr_t)old.block & 16)
        FENCE();
#endif
    free(old.block);
    new.block = aligned_alloc(NEW, 64);
#if defined SHIFTED
    assert((uintptr_t)old.block << 16 != (uintptr_t)new.block << 16);
#elif defined PIECES
    if ((uintptr_t)new.block & 16)
        FENCE();
    assert(old.halves[0] != new.halves[0] || old.halves[1] != new.halves[1]);
#else
    assert(old.block != new.block);
#endif
}
