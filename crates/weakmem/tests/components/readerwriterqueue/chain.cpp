// needs libreaderwriterqueue-dev
// check -- -I$ROOT/usr/include => ok "Reduced by: reversals"
// Three letters pass through two queues, each of which starts with one slot and grows.
#include "../letters.h"
#include <readerwriterqueue/readerwriterqueue.h>

using Queue = moodycamel::ReaderWriterQueue<Letter *, 2>;

static Letter *take(Queue &queue) {
    Letter *letter;
    while (!queue.try_dequeue(letter)) {}
    return letter;
}

int main() {
    Queue first(1), second(1);
    together([&] { for (int i = 0; i < 3; i++) first.enqueue(written(i)); },
             [&] { for (int i = 0; i < 3; i++) second.enqueue(take(first)); },
             [&] { for (int i = 0; i < 3; i++) assert(opened(take(second)) == i); });
}
