// check -- -DSTRDUP => assertion
// check -- -DSTRNDUP => assertion
// check -- -DMMAP => assertion
// check -- -DASPRINTF => assertion
// check -- -DVASPRINTF => assertion
// check -- -DGETCWD => assertion
// check -- -DASPRINTF -DKEPT => ok
// check -- -DVASPRINTF -DKEPT => ok
// check -- -DGETCWD -DKEPT => ok
// check -- -DSTRNDUP -DKEPT => ok
// check -- -DMMAP -DKEPT => ok
#include "../test.h"
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined STRDUP
#define MAKE() strdup("abc")
#elif defined STRNDUP
#define MAKE() strndup("abcdef", 3)
#elif defined ASPRINTF
#define MAKE() ({ char *text; assert(asprintf(&text, "%c%s", 'a', "bc") == 3); text; })
#elif defined VASPRINTF
static char *printed(const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    assert(vasprintf(&text, format, values) == 3);
    va_end(values);
    return text;
}
#define MAKE() printed("%c%s", 'a', "bc")
#elif defined GETCWD
#define MAKE() getcwd(NULL, 0)
#else
#define MAKE() mmap(NULL, 100, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
#endif

#ifdef MMAP
#define DROP(block) munmap(block, 100)
#define TEXT ""
#elif defined GETCWD
#define DROP(block) free(block)
#define TEXT "/"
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
