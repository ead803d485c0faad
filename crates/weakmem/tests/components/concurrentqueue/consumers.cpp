// needs libconcurrentqueue-dev
// check -- -I$ROOT/usr/include => data-race "elementsCompletelyDequeued"
// check -- -I$ROOT/usr/include -DTOKEN => ok
// Two consumers empty a block, into which the producer's third letter may go. Without a token, the
// consumer that frees the block has not acquired the other's read of its slot.
#include "small.h"

int main() {
    Producer producer;
    int one, other;
    together([&] { one = take(); }, [&] { other = take(); },
             [&] { producer.put(1), producer.put(2), producer.put(3); });
    assert(one + other + rest() == 6);
}
