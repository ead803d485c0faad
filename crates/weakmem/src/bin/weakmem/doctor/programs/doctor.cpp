#include <atomic>
#include <cassert>
#include <thread>

int main()
{
    std::atomic<int> count{0};
    std::thread thread([&] { count++; });
    count++;
    thread.join();
    assert(count == 2);
}
