#include <chika/jobs.h>

#include <chika/jobs.hpp>

#include "diagnostics/messages.hpp"
#include "features/counter_calls.hpp"
#include "job/activation.hpp"
#include "system/runtime_holder.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>

struct ChikaJobs {
    chika::jobs::JobSystem system;
    chika::jobs::JobAllocator allocator;
};

struct ChikaThread {
    ChikaThread(ChikaJobs& jobs, const char* name)
        : attached(jobs.system, name != nullptr ? name : ""), allocator(jobs.allocator) {}

    chika::jobs::AttachedThread attached;
    chika::jobs::JobAllocator allocator;
};

namespace chika::jobs::c {
namespace {

static_assert(static_cast<int>(WaitResult::TimedOut) == CHIKA_TIMED_OUT &&
              static_cast<int>(JobTarget::Background) == CHIKA_BACKGROUND &&
              static_cast<int>(JobFailurePolicy::RunAnyway) == CHIKA_RUN_ANYWAY);
static_assert(sizeof(ChikaJob) == sizeof(JobHandle) &&
              offsetof(ChikaJob, generation) == offsetof(JobHandle, generation));

constexpr ChikaJob kNoJob{UINT32_MAX, 0};

// Where each struct ended in release 1.2, the first in which it had a size.
constexpr size_t kFirstOptionsSize = offsetof(ChikaOptions, thread) + sizeof(void*);
constexpr size_t kFirstSettingsSize = offsetof(ChikaSettings, onStall) + sizeof(void*);

// Returns `defaults`, with as much of the program's struct copied over it as both sides know.
template <class Struct>
Struct ReadSized(const Struct* given, size_t firstSize, Struct defaults) {
    if (given != nullptr)
        std::memcpy(&defaults, given, std::min(given->size != 0 ? given->size : firstSize, sizeof defaults));
    return defaults;
}

// Members that only the program knows become zero.
template <class Struct>
void WriteSized(Struct* out, size_t size, Struct value) {
    if (out == nullptr) return;
    value.size = size;
    std::memset(out, 0, size);
    std::memcpy(out, &value, std::min(size, sizeof value));
}

JobHandle HandleOf(ChikaJob job) {
    return {job.index, job.generation};
}

ChikaJob JobOf(JobHandle handle) {
    return {handle.index, handle.generation};
}

JobOptions OptionsOf(const ChikaOptions& options) {
    const auto priority = static_cast<JobPriority>(static_cast<int>(options.priority) - 1);
    return {static_cast<JobTarget>(options.target), static_cast<JobFailurePolicy>(options.failurePolicy),
            options.priority == CHIKA_INHERIT_PRIORITY ? kInheritPriority : priority, options.detached,
            options.thread != nullptr ? &options.thread->attached : nullptr};
}

Prerequisites PrerequisitesOf(const ChikaOptions& options) {
    return {reinterpret_cast<const JobHandle*>(options.after), options.afterCount};
}

bool HasParent(const ChikaOptions& options) {
    return HandleOf(options.parent) != JobHandle{};
}

bool AreValid(const ChikaOptions& options) {
    const auto isAtMost = [](auto value, unsigned most) { return static_cast<unsigned>(value) <= most; };
    return isAtMost(options.target, CHIKA_BACKGROUND) && isAtMost(options.priority, CHIKA_LOW) &&
           isAtMost(options.failurePolicy, CHIKA_RUN_ANYWAY) &&
           (options.afterCount == 0 || (options.after != nullptr && !HasParent(options)));
}

JobSystemCreateInfo CreateInfoOf(const ChikaSettings& settings) {
    JobSystemCreateInfo info{.workerCount = settings.workerCount,
                             .jobCapacity = settings.jobCapacity,
                             .stackSize = settings.stackSize,
                             .maxStacks = settings.maxStacks,
                             .maxLowPriorityWorkers = settings.maxLowPriorityWorkers,
                             .maxBackgroundThreads = settings.maxBackgroundThreads,
                             .pinWorkers = settings.pinWorkers,
                             .allocator = {settings.allocate, settings.free, settings.user},
                             .shuffleSeed = settings.shuffleSeed,
                             .stallTimeout = std::chrono::milliseconds(settings.stallTimeoutMilliseconds)};
    void* user = settings.user;
    if (settings.threadName != nullptr) info.threadName = settings.threadName;
    if (settings.allocate == nullptr) info.allocator = GetDefaultAllocator();
    if (const auto call = settings.onWorkerStart) info.onWorkerStart = [=](uint32_t worker) { call(user, worker); };
    if (const auto call = settings.onWorkerExit) info.onWorkerExit = [=](uint32_t worker) { call(user, worker); };
    if (const auto call = settings.onBackgroundStart)
        info.onBackgroundStart = [=](uint32_t index) { call(user, index); };
    if (const auto call = settings.onBackgroundExit) info.onBackgroundExit = [=](uint32_t index) { call(user, index); };
    if (const auto call = settings.onStall) {
        info.onStall = [=](std::string_view report) { call(user, std::string(report).c_str()); };
    }
    if (const auto call = settings.onUnhandledFailure) {
        info.onUnhandledReason = [=](std::string_view name, std::string_view reason) {
            call(user, std::string(name).c_str(), std::string(reason).c_str());
        };
    }
    return info;
}

// If even the global heap is exhausted, the text is empty.
template <class MakeText>
size_t WriteText(char* out, size_t size, MakeText makeText) {
    std::string text;
    detail::Guarded([&] { text = makeText(); }, [] {});
    if (out != nullptr) std::snprintf(out, size, "%s", text.c_str());
    return text.size();
}

}  // namespace
}  // namespace chika::jobs::c

namespace cpp = chika::jobs;

extern "C" {

void chika_read_default_settings(ChikaSettings* out, size_t size) {
    const cpp::JobSystemCreateInfo info;
    ChikaSettings settings{};
    settings.workerCount = info.workerCount;
    settings.jobCapacity = info.jobCapacity;
    settings.stackSize = info.stackSize;
    settings.maxStacks = info.maxStacks;
    settings.maxLowPriorityWorkers = info.maxLowPriorityWorkers;
    settings.maxBackgroundThreads = info.maxBackgroundThreads;
    cpp::c::WriteSized(out, size, settings);
}

ChikaJobs* chika_create(uint32_t workerCount) {
    ChikaSettings settings = chika_default_settings();
    settings.workerCount = workerCount;
    return chika_create_with(&settings);
}

ChikaJobs* chika_create_with(const ChikaSettings* settings) {
    ChikaJobs* jobs = nullptr;
    bool isRunning = false;
    const auto create = [&] {
        const auto info =
            cpp::c::CreateInfoOf(cpp::c::ReadSized(settings, cpp::c::kFirstSettingsSize, chika_default_settings()));
        jobs = cpp::detail::New<ChikaJobs>(info.allocator);
        if (jobs == nullptr) return cpp::detail::ReportInitializeFailure("memory for it was refused");
        jobs->allocator = info.allocator;
        isRunning = jobs->system.Initialize(info);
    };
    cpp::detail::Guarded(create, [] {});
    if (!isRunning) chika_destroy(std::exchange(jobs, nullptr));
    return jobs;
}

void chika_destroy(ChikaJobs* jobs) {
    if (jobs != nullptr) cpp::detail::Delete(jobs->allocator, jobs);
}

bool chika_shutdown(ChikaJobs* jobs, bool cancelPending) {
    using enum cpp::JobShutdownPolicy;
    return jobs == nullptr || jobs->system.TryShutdown(cancelPending ? CancelPending : Drain);
}

ChikaJob chika_schedule_with(ChikaJobs* jobs, const char* name, void (*run)(void* data), void* data,
                             const ChikaOptions* options) {
    using namespace cpp::c;
    const ChikaOptions known = ReadSized(options, kFirstOptionsSize, {});
    if (jobs == nullptr || !AreValid(known)) return kNoJob;
    const auto call = [run, data] {
        if (run != nullptr) run(data);
    };
    if (HasParent(known)) {
        return cpp::c::JobOf(
            jobs->system.ScheduleChild(HandleOf(known.parent), cpp::JobName(name, {}), call, OptionsOf(known)));
    }
    return cpp::c::JobOf(
        jobs->system.ScheduleAfter(PrerequisitesOf(known), cpp::JobName(name, {}), call, OptionsOf(known)));
}

ChikaJob chika_schedule(ChikaJobs* jobs, const char* name, void (*run)(void* data), void* data, const ChikaJob* after,
                        size_t afterCount) {
    ChikaOptions options{};
    options.after = after;
    options.afterCount = afterCount;
    return chika_schedule_with(jobs, name, run, data, &options);
}

ChikaJob chika_schedule_child(ChikaJobs* jobs, ChikaJob parent, const char* name, void (*run)(void* data), void* data) {
    ChikaOptions options{};
    options.parent = chika_is_valid(parent) ? parent : cpp::c::kNoJob;
    return chika_schedule_with(jobs, name, run, data, &options);
}

ChikaJob chika_parallel_for_with(ChikaJobs* jobs, const char* name, uint32_t count, uint32_t grain,
                                 void (*run)(void* data, uint32_t begin, uint32_t end, uint32_t thread), void* data,
                                 const ChikaOptions* options) {
    using namespace cpp::c;
    const ChikaOptions known = ReadSized(options, kFirstOptionsSize, {});
    if (jobs == nullptr || run == nullptr || !AreValid(known) || HasParent(known)) return kNoJob;
    // A job may destroy `jobs` before the loop runs.
    const cpp::detail::ScopedContext context(jobs->system);
    const auto call = [runtime = context ? &context->GetRuntime() : nullptr, run, data](cpp::ParallelForRange range) {
        run(data, range.begin, range.end, cpp::detail::MemberContextIn(*runtime).Index());
    };
    grain = grain == CHIKA_AUTO_GRAIN ? 0 : cpp::detail::FixedGrain(grain);
    return cpp::c::JobOf(cpp::detail::ScheduleLoop(jobs->system, PrerequisitesOf(known), count, grain,
                                                   cpp::JobName(name, {}), call, OptionsOf(known)));
}

ChikaJob chika_parallel_for(ChikaJobs* jobs, const char* name, uint32_t count, uint32_t grain,
                            void (*run)(void* data, uint32_t begin, uint32_t end, uint32_t thread), void* data) {
    return chika_parallel_for_with(jobs, name, count, grain, run, data, nullptr);
}

ChikaJob chika_counter(ChikaJobs* jobs, const char* name, uint32_t count) {
    if (jobs == nullptr) return cpp::c::kNoJob;
    return cpp::c::JobOf(cpp::detail::OpenCounter(jobs->system, count, cpp::JobName(name, {}).Id<ChikaJobs>()));
}

bool chika_signal(ChikaJobs* jobs, ChikaJob counter, uint32_t count) {
    return jobs != nullptr && cpp::detail::ChangeCount(jobs->system, cpp::c::HandleOf(counter), -int64_t{count});
}

bool chika_add(ChikaJobs* jobs, ChikaJob counter, uint32_t count) {
    return jobs != nullptr && cpp::detail::ChangeCount(jobs->system, cpp::c::HandleOf(counter), count);
}

bool chika_is_valid(ChikaJob job) {
    return cpp::c::HandleOf(job).IsValid();
}

ChikaResult chika_wait(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr ? static_cast<ChikaResult>(jobs->system.TryWait(cpp::c::HandleOf(job))) : CHIKA_STALE;
}

ChikaResult chika_wait_isolated(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr ? static_cast<ChikaResult>(jobs->system.TryWaitIsolated(cpp::c::HandleOf(job)))
                           : CHIKA_STALE;
}

ChikaResult chika_wait_for(ChikaJobs* jobs, ChikaJob job, int64_t nanoseconds) {
    if (jobs == nullptr) return CHIKA_STALE;
    return static_cast<ChikaResult>(
        jobs->system.TryWaitFor(cpp::c::HandleOf(job), std::chrono::nanoseconds(nanoseconds)));
}

bool chika_is_complete(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr && jobs->system.IsComplete(cpp::c::HandleOf(job));
}

bool chika_release(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr && jobs->system.Release(cpp::c::HandleOf(job));
}

bool chika_detach(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr && jobs->system.Detach(cpp::c::HandleOf(job));
}

bool chika_cancel(ChikaJobs* jobs, ChikaJob job) {
    return jobs != nullptr && jobs->system.Cancel(cpp::c::HandleOf(job));
}

size_t chika_pump_main_thread_jobs(ChikaJobs* jobs, size_t maximumJobs) {
    return jobs != nullptr ? jobs->system.PumpMainThreadJobs(maximumJobs) : 0;
}

size_t chika_pump_main_thread_jobs_for(ChikaJobs* jobs, int64_t nanoseconds) {
    return jobs != nullptr ? jobs->system.PumpMainThreadJobsFor(std::chrono::nanoseconds(nanoseconds)) : 0;
}

ChikaThread* chika_attach_thread(ChikaJobs* jobs, const char* name) {
    ChikaThread* thread = jobs != nullptr ? cpp::detail::New<ChikaThread>(jobs->allocator, *jobs, name) : nullptr;
    if (thread != nullptr && !thread->attached.IsValid()) chika_detach_thread(std::exchange(thread, nullptr));
    return thread;
}

size_t chika_pump_thread(ChikaThread* thread) {
    return thread != nullptr ? thread->attached.Pump() : 0;
}

void chika_detach_thread(ChikaThread* thread) {
    if (thread != nullptr) cpp::detail::Delete(thread->allocator, thread);
}

void chika_run_isolated(ChikaJobs* jobs, void (*run)(void* data), void* data) {
    std::optional<cpp::IsolationScope> isolated;
    if (jobs != nullptr) isolated.emplace(jobs->system);
    if (run != nullptr) run(data);
}

ChikaJob chika_current_job(ChikaJobs* jobs) {
    return jobs != nullptr ? cpp::c::JobOf(jobs->system.CurrentJob()) : ChikaJob{};
}

bool chika_is_cancellation_requested(ChikaJobs* jobs) {
    return jobs != nullptr && jobs->system.IsCancellationRequested();
}

void chika_fail_current_job(ChikaJobs* jobs, const char* reason) {
    if (jobs != nullptr) jobs->system.FailCurrentJob(reason != nullptr ? reason : "");
}

size_t chika_failure_reason(ChikaJobs* jobs, ChikaJob job, char* text, size_t size) {
    return cpp::c::WriteText(text, size,
                             [&] { return jobs != nullptr ? jobs->system.FailureReason(cpp::c::HandleOf(job)) : ""; });
}

size_t chika_describe_waits(ChikaJobs* jobs, char* text, size_t size) {
    return cpp::c::WriteText(text, size, [&] { return jobs != nullptr ? jobs->system.DescribeWaits() : ""; });
}

uint32_t chika_worker_count(ChikaJobs* jobs) {
    return jobs != nullptr ? jobs->system.GetWorkerCount() : 0;
}

uint32_t chika_thread_count(ChikaJobs* jobs) {
    return jobs != nullptr ? jobs->system.ThreadCount() : 0;
}

uint32_t chika_thread_index(ChikaJobs* jobs) {
    return jobs != nullptr ? jobs->system.ThreadIndex() : cpp::kNoThreadIndex;
}

void chika_current_stack(void** low, void** high) {
    const cpp::StackBounds bounds = cpp::CurrentStack();
    *low = bounds.low;
    *high = bounds.high;
}

void chika_read_statistics(ChikaJobs* jobs, ChikaStatistics* statistics, size_t size) {
    const cpp::JobSystemStatistics all = jobs != nullptr ? jobs->system.GetStatistics() : cpp::JobSystemStatistics();
    cpp::c::WriteSized(
        statistics, size,
        {size, all.submittedJobs, all.completedJobs, all.failedJobs, all.cancelledJobs, all.rejectedJobs,
         all.executedChunks, all.localPops, all.injectionPops, all.successfulSteals, all.parkedWaits,
         all.queueWaitNanoseconds, all.executionNanoseconds, all.activeWorkers, all.sleepingWorkers, all.queuedJobs});
}

}  // extern "C"
