// needs libboost1.81-dev
// check -- -I$ROOT/usr/include -w -DKIND=queue => ok
// check -- -I$ROOT/usr/include -w -DKIND=stack => ok
// Two letters go to a thread that passes one on. With one producer and one consumer at each
// container, no pointer is stale. The second letter may get the node that the first has left.
#include "../letters.h"
#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/stack.hpp>

using Box = boost::lockfree::KIND<Letter *>;

static Letter *take(Box &box) {
    Letter *letter;
    while (!box.pop(letter)) {}
    return letter;
}

int main() {
    Box first(1), second(1);
    int sum = 0;
    together([&] { first.push(written(1)), first.push(written(2)); },
             [&] { second.push(take(first)); }, [&] { sum = opened(take(second)); });
    assert(sum + opened(take(first)) == 3);
}
