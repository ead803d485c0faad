// check => assertion
#include <cassert>
#include <condition_variable>

int main()
{
    std::mutex mutex;
    std::condition_variable never;
    std::unique_lock lock(mutex);
    assert(never.wait_for(lock, std::chrono::hours(1)) != std::cv_status::timeout);
}
