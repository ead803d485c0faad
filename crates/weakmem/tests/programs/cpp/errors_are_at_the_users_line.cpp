// check -- -std=c++17 -DRACE => data-race "line.cpp:19" "line.cpp:20"
// check -- -std=c++17 -DSTALE => use-after-free "line.cpp:25" "value"
// check -- -std=c++17 -DTHROW => assertion "`std::out_of_range` ends the program: vector" "line.cpp:28"
// check -- -std=c++17 -DUNJOINED => assertion "std::terminate is called"
// check -- -std=c++17 -DMISSING => refused "store::fetch(int)" "line.cpp:33"
// check -- -std=c++17 -DEXIT => refused "pthread_exit in a C++ program"
#include <genmc.h>
#include <thread>
#include <vector>

namespace store {
struct Item { int key, value; };
int fetch(int);
} // namespace store

int main() {
    std::vector<int> items;
#if RACE
    std::thread other([&] { items.push_back(1); });
    items.push_back(2);
    other.join();
#elif STALE
    auto *item = new store::Item{1, 2};
    delete item;
    return item->value;
#elif THROW
    std::thread([&] {
        items.at(3) = 1;
    }).join();
#elif UNJOINED
    std::thread other([] {});
#elif MISSING
    return store::fetch(__VERIFIER_nondet_int());
#elif EXIT
    pthread_exit(nullptr);
#endif
}
