// needs libboost1.81-dev
// check -- -I$ROOT/usr/include -w -DKIND=queue => data-race
// check -- -I$ROOT/usr/include -w -DKIND=stack => data-race
// Two producers and a consumer. The free list keeps its link in a node's first word, and reads and
// writes that plainly while a thread with a stale pointer may use it.
#include "../letters.h"
#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/stack.hpp>

int main() {
    boost::lockfree::KIND<Letter *> box(2);
    int sum = 0;
    auto take = [&] {
        Letter *letter;
        if (box.pop(letter)) sum += opened(letter);
    };
    together([&] { box.push(written(1)); }, [&] { box.push(written(2)); }, take);
    take(), take();
    assert(sum == 3);
}
