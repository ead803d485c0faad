// check -- -DXOR => assertion
// check -- -DSUBTRACT => assertion
// check -- -DORDER => assertion
// check -- -DWIDE => assertion
// check -- -DBYTES => assertion
// check -- -DPACK => assertion
// check -- -DMASK => assertion
// check -- -DNARROW => assertion
// check -- -DMULTIPLY => assertion
// check -- -DDIVIDE => assertion
// check -- -DKEY => assertion
// check -- -DNEGATIVE => assertion
// check -- -DFLOAT => assertion
// check -- -DTEXT => assertion
// check -- -DPIECES => assertion
// check -- -DASKEW => assertion
// check --model imm -- -DPIECES => assertion
#include "../test.h"

int main(void)
{
    void *first = malloc(8);
    uintptr_t old = (uintptr_t)first;
    free(first);
    uintptr_t new = (uintptr_t)malloc(8);
#if defined XOR
    assert(((old | 1) ^ new) > 1);
#elif defined SUBTRACT
    assert(old - new);
#elif defined ORDER
    assert(old < new || old > new);
#elif defined WIDE
    assert(((unsigned __int128)old << 64 | 1) != ((unsigned __int128)new << 64 | 1));
#elif defined BYTES
    assert(memcmp(&old, &new, sizeof old));
#elif defined PACK
    assert((old << 16 | 1) != (new << 16 | 1));
#elif defined MASK
    assert((old & 0xffffff) != (new & 0xffffff));
#elif defined NARROW
    assert((uint32_t)old != (uint32_t)new);
#elif defined MULTIPLY
    assert(old * 40503 != new * 40503);
#elif defined DIVIDE
    assert(old % 65521 != new % 65521);
#elif defined KEY
    assert((old ^ 0x6000000000) != (new ^ 0x6000000000));
#elif defined NEGATIVE
    assert(old + -new);
#elif defined FLOAT
    assert((double)old != (double)new);
#elif defined TEXT
    char texts[2][24];
    sprintf(texts[0], "%p", (void *)old);
    sprintf(texts[1], "%p", (void *)new);
    assert(strcmp(texts[0], texts[1]));
#elif defined PIECES
    assert(memcmp(&old, &new, 7));
#elif defined ASKEW
    char packed[2][16];
    memcpy(packed[0] + 3, &old, 8);
    memcpy(packed[1] + 3, &new, 8);
    assert(memcmp(packed[0] + 3, packed[1] + 3, 8));
#endif
}
