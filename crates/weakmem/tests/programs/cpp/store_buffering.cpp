// check -- -DSTORE=std::memory_order_seq_cst -DLOAD=std::memory_order_seq_cst => ok 3
// check -- -std=c++17 -DSTORE=std::memory_order_release -DLOAD=std::memory_order_acquire => assertion "store_buffering.cpp:13"
#include <atomic>
#include <cassert>
#include <thread>

std::atomic<int> x, y;
int main() {
    int a, b;
    std::thread one([&] { x.store(1, STORE); a = y.load(LOAD); });
    std::thread two([&] { y.store(1, STORE); b = x.load(LOAD); });
    one.join(), two.join();
    assert(a || b);
}
