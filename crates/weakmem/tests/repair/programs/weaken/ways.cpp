// Each way to give an order in C++. After `// =` stands the same line with its order written out.
#include <atomic>
#include <cassert>
#include <memory>
#include <thread>

using enum std::memory_order;

std::atomic<int> flag[5];
int datum[5];

enum class Own { acquire, release };

void fence(Own order) {
    switch (order) {
    case Own::acquire: std::atomic_thread_fence(acquire); break;
    case Own::release: std::atomic_thread_fence(release); break;
    default: assert(false);
    }
}

template <std::memory_order order> void put(std::atomic<int> &at, int value) { at.store(value, order); }

template <class Number> void publish(Number index) {
    datum[index] = 1;
    flag[index].store(1, release);
}

struct Reader {
    std::memory_order order;
    bool sees(int index) { return flag[index].load(order); } // = bool sees(int index) { return flag[index].load(acquire); }
};

int main() {
    static auto counted = std::make_shared<int>(1);
    std::thread other([copy = counted] {
        publish(0);
        publish(1L);
        datum[2] = 1;
        put<release>(flag[2], 1);
        datum[3] = 1;
        fence(Own::release);
        put<relaxed>(flag[3], 1);
        datum[4] = 1;
        flag[4] = 1; // = flag[4].store(1, seq_cst);
        flag[4].notify_one();
    });
    if (Reader{acquire}.sees(0)) assert(datum[0]);
    int expected = 0;
    if (!flag[2].compare_exchange_strong(expected, 2, acquire)) assert(datum[2]); // = if (!flag[2].compare_exchange_strong(expected, 2, acquire, acquire)) assert(datum[2]);
    if (flag[3].load(relaxed)) {
        fence(Own::acquire);
        assert(datum[3]);
    }
    flag[4].wait(0, acquire);
    assert(datum[4]);
    other.join();
}
