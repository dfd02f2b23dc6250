#pragma once

#include <chika/jobs/job_allocator.hpp>
#include <chika/jobs/job_observer.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <string>
#include <string_view>

namespace chika::jobs {

// One less than the CPUs that affinity and the cgroup quota allow, and at least 1.
constexpr uint32_t kAutoWorkerCount = UINT32_MAX;

// 1 MiB, or half of what the main thread's stack has free if that is less, but at least 256 KiB.
constexpr size_t kAutoStackSize = SIZE_MAX;
// The ThreadIndex of a thread that runs none of the system's jobs.
constexpr uint32_t kNoThreadIndex = UINT32_MAX;

constexpr uint32_t kMaximumWorkerCount = 1024;
constexpr uint32_t kMaximumBackgroundThreads = 256;
constexpr uint32_t kMaximumJobCapacity = 1U << 26;
constexpr size_t kMinimumStackSize = size_t{16} << 10;
constexpr size_t kMaximumStackSize = size_t{1} << 30;

// The CPUs that this thread's affinity and the process's cgroup quota allow, at least 1.
uint32_t AvailableCpuCount();

// Handlers may be called on any thread, several at once, and must not throw.
struct JobSystemCreateInfo {
    // With 0, every job runs on the main thread, in a repeatable order.
    uint32_t workerCount = kAutoWorkerCount;
    // This many unreleased handles always fit. Detached jobs do not count, unless the capacity is below 1,024: then it
    // is an exact limit on all jobs.
    uint32_t jobCapacity = 65536;

    // Every job starts with at least this many bytes of stack free.
    size_t stackSize = kAutoStackSize;
    // Each job that is parked in a Wait holds a stack. Beyond this many, threads slow their intake of new jobs.
    uint32_t maxStacks = 16384;
    // How many workers may start Low jobs at once, at least 1. By default a quarter of the workers are kept free, and
    // at least one if there are two.
    uint32_t maxLowPriorityWorkers = kAutoWorkerCount;
    // How many threads may be started for Background jobs, at least 1. Each starts only when all the others are busy.
    uint32_t maxBackgroundThreads = 16;

    // Gives each worker a logical core of its own from the allowed set, for as far as the set goes.
    bool pinWorkers = false;
    // Workers are called "<threadName> 1", "<threadName> 2" and so on, in debuggers and in traces.
    std::string threadName = "Worker";
    // Times every job rather than a sample, for exact statistics at three clock reads a job.
    bool measureTimes = false;

    // On the worker, whose number counts from 0. The start hooks have all returned when Initialize does.
    std::function<void(uint32_t worker)> onWorkerStart{};
    std::function<void(uint32_t worker)> onWorkerExit{};
    // The same, on each background thread, with its ThreadIndex.
    std::function<void(uint32_t threadIndex)> onBackgroundStart{};
    std::function<void(uint32_t threadIndex)> onBackgroundExit{};
    // A detached job failed or was refused, with no parent or dependent to take that on. By default, a line on stderr.
    std::function<void(std::string_view jobName, std::exception_ptr error)> onUnhandledFailure{};
    // The same, for programs without exceptions.
    std::function<void(std::string_view jobName, std::string_view reason)> onUnhandledReason{};
    // The first refusal for a full pool, with the commonest name among unreleased jobs. By default, a line on stderr.
    std::function<void(std::string_view commonestName, uint32_t count)> onPoolFull{};
    // A stack has been made beyond maxStacks. By default, a line on stderr the first time.
    std::function<void()> onStackLimit{};

    // For all of the system's heap memory. If it is empty, the default one. It must outlive every result and fence.
    JobAllocator allocator{};
    // It must outlive Shutdown. With one, every job is timed.
    JobObserver* observer{};
    // If not 0, ready jobs and chunks run in an order drawn from it, to bring out a missing dependency. Slow.
    uint64_t shuffleSeed{};
    // If not 0, a thread reports once whenever work has stood still for this long. It stops nothing.
    std::chrono::milliseconds stallTimeout{};
    // Gets what DescribeWaits gives. By default, it goes to stderr.
    std::function<void(std::string_view report)> onStall{};
};

}  // namespace chika::jobs
