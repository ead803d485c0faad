// Plain data for the clients of queues. A queue carries only a letter's address, so one that lacks
// an order shows as a race on the letter.
#pragma once
#include <cassert>
#include <thread>

struct Letter {
    int text;
    int readers;
};

inline Letter letters[8];

inline Letter *written(int number) {
    letters[number].text = number + 100;
    return &letters[number];
}

// Gives its number. No letter may be read twice.
inline int opened(Letter *letter) {
    assert(letter->text == letter - letters + 100 && letter->readers++ == 0);
    return letter->text - 100;
}

// Runs three functions side by side, the last in this thread.
template <class First, class Second, class Third> void together(First first, Second second, Third third) {
    std::thread one(first), other(second);
    third();
    one.join();
    other.join();
}
