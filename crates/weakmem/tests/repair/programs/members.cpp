// Members, operators, and a template that is used twice. With -DWEAK, three orders are missing.
#include <atomic>
#include <cassert>
#include <thread>

#ifdef WEAK
constexpr auto kTake = std::memory_order_relaxed;
#else
constexpr auto kTake = std::memory_order_seq_cst;
#endif

template <class T> class Box {
    std::atomic<bool> full{false};
    T value{};

public:
    void store(T given) {
        value = given;
#ifdef WEAK
        full.store(true, std::memory_order_relaxed);
#else
        full = true;
#endif
    }
    T load() { return full.load(kTake) ? value : T(1); }
};

struct Lock {
    std::atomic<int> word{0};
    void lock(std::memory_order order = kTake) {
        for (int free = 0; !word.compare_exchange_strong(free, 1, order);) free = 0;
    }
    void unlock() { word.store(0); }
};

Box<int> number;
Box<char> letter;
Lock lock;
std::atomic<int> visits{0}, *pointer = &visits;
int total;

void visit() {
    lock.lock();
    total++;
    lock.unlock();
    ++*pointer;
}

int main() {
    std::thread other([] {
        number.store(1);
        letter.store(1);
        visit();
    });
    assert(number.load() == 1 && letter.load() == 1);
    visit();
    other.join();
    int two = visits;
    assert(visits.compare_exchange_strong(two, 0) && two == 2);
}
