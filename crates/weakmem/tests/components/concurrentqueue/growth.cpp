// needs libconcurrentqueue-dev
// check -- -I$ROOT/usr/include => ok
// check -- -I$ROOT/usr/include -DTOKEN => ok
// The producer's index of blocks grows while one thread looks a block up in it, and another counts.
#include "small.h"

int main() {
    Producer producer;
    for (int number = 1; number <= 4; number++) producer.put(number);
    int first;
    together([&] { first = take(); }, [] { assert(queue.size_approx() <= 5); }, [&] { producer.put(5); });
    assert(first + rest() == 15);
}
