#include "core/lifecycle.hpp"

#include "core/messages.hpp"
#include "core/observe.hpp"
#include "core/outer_call.hpp"
#include "core/parking.hpp"
#include "core/shutdown.hpp"
#include "core/stall_watch.hpp"
#include "core/statistics.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

namespace chika::jobs {
namespace detail {
namespace {

constexpr uint64_t kEveryJob = 0;  // to the profiler
constexpr const char* kNoMemory = "memory for it was refused";

uint32_t UsableCpus(uint32_t allowedCpus, uint32_t quota) {
    return std::max(quota == 0 ? allowedCpus : std::min(allowedCpus, quota), 1U);
}

bool IsInRange(const char* name, uint64_t value, uint64_t least, uint64_t most) {
    if (value >= least && value <= most) return true;
    ReportInitializeFailure(std::string(name) + " is " + std::to_string(value) + ", and must be from " +
                            std::to_string(least) + " to " + std::to_string(most));
    return false;
}

bool AreInRange(const JobSystemCreateInfo& settings) {
    return IsInRange("workerCount", settings.workerCount, 0, kMaximumWorkerCount) &&
           IsInRange("jobCapacity", settings.jobCapacity, 1, kMaximumJobCapacity) &&
           IsInRange("stackSize", settings.stackSize, kMinimumStackSize, kMaximumStackSize) &&
           IsInRange("maxStacks", settings.maxStacks, settings.workerCount + 1, UINT32_MAX) &&
           IsInRange("maxLowPriorityWorkers", settings.maxLowPriorityWorkers, 1, UINT32_MAX);
}

bool Settle(Context& context) {
    if (!HostThread::Join(context)) return false;
    context.room = context.thread->stacks.Room(context.runtime.settings.stackSize);
    using profiler::detail::ThreadRole;
    profiler::detail::SetThreadRole(context.role == Role::Main ? ThreadRole::Main : ThreadRole::Worker);
    context.profilerThreadId = profiler::detail::ThreadId();
    return true;
}

// Pairs with itself, and the signal with the main thread's wait.
void CountStarted(Runtime& runtime) {
    if (runtime.workersStarting.fetch_sub(1, kAcqRel) == 1) runtime.workersStarted.Post();
}

void ServeUntilStopped(Context& context) {
    context.stackAtEnd = &context.thread->stacks.Current();
    ServeOnSpareStack(context);
}

void RunWorker(void* address) {
    Context& context = *static_cast<Context*>(address);
    const JobSystemCreateInfo& settings = context.runtime.settings;
    // The first CPU is taken last, which leaves it to the main thread.
    (settings.pinWorkers ? platform::PinThread : platform::SpreadThread)(context.index);
    std::array<char, 256> name{};
    std::snprintf(name.data(), name.size(), "%.240s %u", settings.threadName.c_str(), context.index);
    platform::NameThread(name.data());
    profiler::SetThreadName(name.data());
    if (!Settle(context)) {
        context.runtime.workerFailed.store(true, kRelaxed);
        CountStarted(context.runtime);
        return;
    }
    if (settings.onWorkerStart) settings.onWorkerStart(context.index - 1);
    CountStarted(context.runtime);

    RuntimeHolder::BindWorker(&context);
    context.thread->stacks.BeginCall();
    ServeUntilStopped(context);
    context.thread->stacks.EndCall();
    RuntimeHolder::BindWorker(nullptr);
    HostThread::Leave(context);
    context.idle = true;
    if (settings.onWorkerExit) settings.onWorkerExit(context.index - 1);
}

// Gives why it failed, or null.
const char* StartThreads(Runtime& runtime) {
    const char* error = nullptr;
    runtime.workersStarting.store(1, kRelaxed);
    for (Context& worker : runtime.Workers()) {
        Stack* stack = runtime.stacks.Make();
        if (stack == nullptr) {
            error = "the system has no memory for a worker's stack";
            break;
        }
        runtime.stacks.Give(worker.spareStacks, *stack);
        runtime.workersStarting.fetch_add(1, kRelaxed);
        if (runtime.tuning.workerThatFailsToStart == worker.index - 1 ||
            !runtime.threads[worker.index - 1].Start(RunWorker, &worker)) {
            runtime.workersStarting.fetch_sub(1, kRelaxed);
            error = "a worker's thread could not be started";
            break;
        }
    }
    CountStarted(runtime);
    runtime.workersStarted.Wait();
    if (error == nullptr && runtime.workerFailed.load(kRelaxed)) error = kNoMemory;
    if (error == nullptr && !StartStallWatch(runtime)) error = "the thread for stallTimeout could not be started";
    return error;
}

void WakeAllWorkers(Runtime& runtime) {
    for (const Context& worker : runtime.Workers()) runtime.sleepers.Wake(worker.index);
}

void StopThreads(Runtime& runtime) {
    runtime.phase.store(Phase::Stopped, kSeqCst);
    WakeAllWorkers(runtime);
    for (platform::Thread& thread : runtime.threads) thread.Join();
    StopStallWatch(runtime);
    HostThread::Leave(runtime.Main());
}

const char* Launch(Runtime* runtime) {
    if (runtime == nullptr || !runtime->Allocate() || !Settle(runtime->Main())) return kNoMemory;
    const char* error = StartThreads(*runtime);
    if (error != nullptr) StopThreads(*runtime);
    return error;
}

}  // namespace

uint32_t AutomaticWorkerCount(uint32_t allowedCpus, uint32_t quota) {
    return std::clamp(UsableCpus(allowedCpus, quota) - 1, 1U, kMaximumWorkerCount);
}

bool Start(RuntimeHolder& holder, JobSystemCreateInfo settings, const Tuning& tuning) {
    if (settings.workerCount == kAutoWorkerCount) settings.workerCount = AutomaticWorkerCount(AvailableCpuCount(), 0);
    if (settings.allocator.allocate == nullptr) settings.allocator = GetDefaultAllocator();
    if (!holder.Reserve()) {
        ReportInitializeFailure("the job system is already running");
        return false;
    }
    if (AreInRange(settings)) {
        const JobAllocator allocator = settings.allocator;
        const uint32_t generation = tuning.firstGeneration.value_or(holder.FirstGeneration());
        auto* runtime = New<Runtime>(allocator, std::move(settings), tuning, generation);
        const char* error = Launch(runtime);
        if (error == nullptr) {
            OfferStatisticsToProfiler(*runtime);
            holder.Open(*runtime);
            return true;
        }
        Delete(allocator, runtime);
        ReportInitializeFailure(error);
    }
    holder.Unreserve();
    return false;
}

const char* Stop(RuntimeHolder& holder, JobShutdownPolicy policy) {
    Context* context = holder.BindResident();
    if (context == nullptr) {
        return ScopedContext(holder) ? "Shutdown must be called on the thread that called Initialize" : nullptr;
    }
    if (IsInsideSystem(*context)) return "Shutdown cannot be called from a job, since it waits for all jobs";
    Runtime& runtime = context->runtime;
    runtime.phase.store(policy == JobShutdownPolicy::Drain ? Phase::Draining : Phase::Cancelling, kSeqCst);
    holder.AwaitVisitors();
    // A worker that fell asleep before it could see the new phase has asked for no recount.
    WakeAllWorkers(runtime);
    {
        const OuterCall call(*context);
        if (context->IsCapturing()) Record(EventKind::WaitBegin, kEveryJob);
        ServeUntilStopped(*context);
        if (context->IsCapturing()) Record(EventKind::WaitEnd, kEveryJob);
    }
    StopThreads(runtime);
    WithdrawStatisticsFromProfiler(runtime);
    holder.CloseAndDestroy();
    return nullptr;
}

}  // namespace detail

uint32_t AvailableCpuCount() {
    return detail::UsableCpus(platform::AllowedCpuCount(), platform::CpuQuota());
}

}  // namespace chika::jobs
