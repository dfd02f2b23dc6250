#include <gtest/gtest.h>

#include <atomic>

#include "engines/locked_pool.hpp"
#include "engines/outside_threads.hpp"

namespace chika::bench {
namespace {

TEST(LockedPool, EndsItsWorkersEveryTime) {
    constexpr uint32_t kLifetimes = 1000;  // enough to hang if a wake-up is lost now and then, as with MinGW
    std::atomic<uint32_t> ran = 0;
    for (uint32_t i = 0; i < kLifetimes; ++i) {
        LockedPool pool(4);
        LockedPool::Group group(4);
        for (int task = 0; task < 4; ++task) pool.Push(group, [&] { ++ran; });
        pool.Wait(group);
    }
    EXPECT_EQ(ran, 4 * kLifetimes);
}

TEST(OutsideThreads, SubmitWhatWasPostedBeforeTheyEnd) {
    constexpr uint32_t kLifetimes = 100;
    std::atomic<uint32_t> submitted = 0;
    for (uint32_t i = 0; i < kLifetimes; ++i)
        OutsideThreads(4).Post(10, [&](uint32_t begin, uint32_t end) { submitted += end - begin; });
    EXPECT_EQ(submitted, 10 * kLifetimes);
}

}  // namespace
}  // namespace chika::bench
