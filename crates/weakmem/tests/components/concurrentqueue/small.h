// A queue whose blocks and indices have two entries, so that a few letters make it grow and recycle.
#pragma once
#include "../letters.h"
#include <concurrentqueue/concurrentqueue.h>

struct Small : moodycamel::ConcurrentQueueDefaultTraits {
    static const size_t BLOCK_SIZE = 2;
    static const size_t EXPLICIT_INITIAL_INDEX_SIZE = 2;
    static const size_t IMPLICIT_INITIAL_INDEX_SIZE = 2;
};

inline moodycamel::ConcurrentQueue<Letter *, Small> queue(2);

struct Producer {
#ifdef TOKEN
    moodycamel::ProducerToken token{queue};
    void put(int number) { queue.enqueue(token, written(number)); }
#else
    void put(int number) { queue.enqueue(written(number)); }
#endif
};

// A letter's number, or 0 if none was there.
inline int take() {
    Letter *letter;
    return queue.try_dequeue(letter) ? opened(letter) : 0;
}

inline int rest() {
    int number = take();
    return number ? number + rest() : 0;
}
