// needs libconcurrentqueue-dev
// check -- -I$ROOT/usr/include => ok
// check -- -I$ROOT/usr/include -DTOKEN => ok
// Two producers join the queue while a consumer tries it. One may get the other's used token.
#include "small.h"

int main() {
    int first;
    together([] { Producer().put(1); }, [] { Producer().put(2); }, [&] { first = take(); });
    assert(first + rest() == 3);
}
