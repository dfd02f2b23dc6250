#pragma once

#include <chika/jobs/job_allocator.hpp>

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <new>

namespace chika::jobs::test {

// The default allocator while it lives. It fails the test if memory is not given back, or not as it was asked for.
class CountingAllocator {
public:
    CountingAllocator() { SetDefaultAllocator({Allocate, Free, this}); }
    CountingAllocator(const CountingAllocator&) = delete;
    CountingAllocator& operator=(const CountingAllocator&) = delete;
    ~CountingAllocator() {
        SetDefaultAllocator({});
        EXPECT_EQ(bytesHeld, 0);
    }

    // True while this thread is in one of its calls, which use the global heap.
    static inline thread_local bool isInside = false;

    std::atomic<int64_t> calls = 0;
    std::atomic<int64_t> bytesHeld = 0;
    // The calls with these numbers, counted from 0, are refused.
    std::atomic<int64_t> firstRefused = INT64_MAX;
    std::atomic<int64_t> lastRefused = INT64_MAX;

private:
    static void* Allocate(void* user, size_t bytes, size_t alignment) {
        auto& self = *static_cast<CountingAllocator*>(user);
        const int64_t call = self.calls++;
        if (call >= self.firstRefused && call <= self.lastRefused) return nullptr;
        self.bytesHeld += static_cast<int64_t>(bytes + alignment);
        isInside = true;
        void* memory = ::operator new(bytes, std::align_val_t{alignment});
        isInside = false;
        return std::memset(memory, 0xA5, bytes);
    }

    static void Free(void* user, void* memory, size_t bytes, size_t alignment) {
        static_cast<CountingAllocator*>(user)->bytesHeld -= static_cast<int64_t>(bytes + alignment);
        ::operator delete(memory, std::align_val_t{alignment});
    }
};

}  // namespace chika::jobs::test
