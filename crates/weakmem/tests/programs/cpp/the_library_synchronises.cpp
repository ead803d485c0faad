// check => ok
#include <atomic>
#include <barrier>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <future>
#include <iostream>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <vector>

extern "C" bool __VERIFIER_nondet_bool();

using namespace std::chrono_literals;

void both(auto one, auto two) {
    std::thread other(one);
    two();
    other.join();
}

void queue() {
    std::mutex mutex;
    std::condition_variable filled;
    std::vector<std::shared_ptr<int>> items;
    both([&] {
        auto item = std::make_shared<int>(7);
        std::lock_guard lock(mutex);
        items.push_back(item);
        filled.notify_one();
    }, [&] {
        std::unique_lock lock(mutex);
        filled.wait(lock, [&] { return !items.empty(); });
        auto item = std::move(items.back());
        lock.unlock();
        assert(*item == 7);
    });
}

void local_static() {
    auto use = [] {
        static std::vector<int> table(3, 5);
        assert(table[2] == 5);
        std::cout << "read " << table[0] << std::endl;
    };
    both(use, use);
}

void once_that_throws() {
    std::once_flag flag;
    int tries = 0;
    auto use = [&] {
        try {
            std::call_once(flag, [&] { if (++tries == 1) throw 1; });
            assert(tries == 2);
        } catch (int) {}
    };
    both(use, use);
    assert(tries == 2);
}

void readers_and_writer() {
    std::shared_mutex mutex;
    int data = 0;
    both([&] { std::unique_lock lock(mutex); data++, data++; },
         [&] { std::shared_lock lock(mutex); assert(data != 1); });
}

void wait_and_notify() {
    int data = 0, flag = 0;
    std::atomic_ref ready(flag);
    both([&] { data = 1, ready.store(1, std::memory_order_release), ready.notify_one(); },
         [&] { ready.wait(0, std::memory_order_acquire); assert(data); });
}

void latch() {
    std::latch done(1);
    int data = 0;
    both([&] { data = 1, done.count_down(); }, [&] { done.wait(); assert(data); });
}

void barrier() {
    std::barrier meeting(2);
    int data = 0;
    both([&] { data = 1, (void)meeting.arrive(); }, [&] { meeting.arrive_and_wait(); assert(data); });
}

void semaphore() {
    std::counting_semaphore<2> tokens(0);
    int data = 0;
    both([&] { data = 1, tokens.release(); }, [&] { tokens.acquire(); assert(data); });
}

void semaphore_as_lock() {
    std::binary_semaphore lock(1);
    int count = 0;
    auto add = [&] { lock.acquire(), count++, lock.release(); };
    both(add, add);
    assert(count == 2);
}

void stop_request() {
    bool stopped = false;
    {
        std::jthread worker([&](std::stop_token token) {
            while (!token.stop_requested()) std::this_thread::yield();
            stopped = true;
        });
    }
    assert(stopped);
}

void futures() {
    int data = 0;
    auto result = std::async(std::launch::async, [&] { data = 1; throw std::range_error("far"); });
    try {
        result.get();
        assert(false);
    } catch (const std::range_error &error) {
        assert(data && error.what()[0] == 'f');
    }
    std::promise<int> promise;
    auto future = promise.get_future();
    assert(future.wait_for(1ms) == std::future_status::timeout);
    promise = {};
    try {
        future.get();
        assert(false);
    } catch (const std::future_error &error) {
        assert(error.code() == std::future_errc::broken_promise);
    }
}

void timeout() {
    std::mutex mutex;
    std::condition_variable never;
    std::unique_lock lock(mutex);
    auto start = std::chrono::steady_clock::now();
    assert(!never.wait_for(lock, 10ms, [] { return false; }));
    std::this_thread::sleep_for(1ms);
    assert(std::chrono::steady_clock::now() - start >= 10ms);
}

int main() {
    for (auto scene : {queue, local_static, once_that_throws, readers_and_writer, wait_and_notify,
                       latch, barrier, semaphore, semaphore_as_lock, stop_request, futures, timeout})
        if (__VERIFIER_nondet_bool()) return scene(), 0;
}
