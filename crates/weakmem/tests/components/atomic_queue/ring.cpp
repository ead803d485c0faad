// needs libatomic-queue-dev
// check -- -I$ROOT/usr/include -DQUEUE=AtomicQueue2 => ok
// check -- -I$ROOT/usr/include -DQUEUE=AtomicQueue => data-race
// Two producers send three letters through two slots.
#include "../letters.h"
#include <atomic_queue/atomic_queue.h>

int main() {
    atomic_queue::QUEUE<Letter *, 2> queue;
    int sum = 0;
    together([&] { queue.push(written(1)), queue.push(written(2)); },
             [&] { while (!queue.try_push(written(3))) {} },
             [&] {
                 Letter *letter;
                 while (!queue.try_pop(letter)) {}
                 sum = opened(letter) + opened(queue.pop()) + opened(queue.pop());
             });
    assert(sum == 6);
}
