// check -- -DSTRDUP => assertion
// check -- -DSTRNDUP => assertion
// check -- -DMMAP => assertion
// check -- -DSTRNDUP -DKEPT => ok
// check -- -DMMAP -DKEPT => ok
#include "../test.h"
#include <sys/mman.h>

#if defined STRDUP
#define MAKE() strdup("abc")
#elif defined STRNDUP
#define MAKE() strndup("abcdef", 3)
#else
#define MAKE() mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
#endif

#ifdef MMAP
#define DROP(block) munmap(block, 100)
#define TEXT ""
#else
#define DROP(block) free(block)
#define TEXT "abc"
#endif

int main(void)
{
    char *kept = MAKE(), *dropped = MAKE();
    dropped[0] = 'x';
    DROP(dropped);
    char *made = MAKE();
    assert(!strcmp(made, TEXT));
#ifdef KEPT
    assert(made != kept);
#else
    assert(made != dropped);
#endif
}
