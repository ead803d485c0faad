// needs libconcurrentqueue-dev
// check -- -I$ROOT/usr/include => ok
// A consumer empties a block, and two producers each want one.
#include "small.h"

int main() {
    Producer first;
    first.put(1), first.put(2);
    int sum;
    together([&] { sum = take() + take(); }, [] { Producer().put(3); }, [&] { first.put(4); });
    assert(sum + rest() == 10);
}
