#include "system/lifecycle.hpp"

#include "diagnostics/messages.hpp"
#include "diagnostics/statistics.hpp"
#include "wait/draining.hpp"
#include "wait/outer_call.hpp"
#include "wait/parking.hpp"
#include "wait/pump.hpp"

#include <algorithm>
#include <string>

namespace chika::jobs {
namespace detail {
namespace {

constexpr uint64_t kEveryJob = 0;  // to the profiler

uint32_t UsableCpus(uint32_t allowedCpus, uint32_t quota) {
    return std::max(quota == 0 ? allowedCpus : std::min(allowedCpus, quota), 1U);
}

// A job runs in place only on a stack that has stackSize free. Microsoft's linker gives the main thread 1 MB in all, so
// with the usual size that thread would have to switch to a fiber in every Wait.
size_t AutomaticStackSize() {
    constexpr size_t kUsual = size_t{1} << 20;
    constexpr size_t kLeast = size_t{256} << 10;
    return std::clamp<size_t>((platform::StackPointer() - t_thread.CurrentStack().low) / 2, kLeast, kUsual);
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
           IsInRange("maxStacks", settings.maxStacks, 1, UINT32_MAX) &&
           IsInRange("maxLowPriorityWorkers", settings.maxLowPriorityWorkers, 1, UINT32_MAX) &&
           IsInRange("maxBackgroundThreads", settings.maxBackgroundThreads, 1, kMaximumBackgroundThreads);
}

}  // namespace

uint32_t AutomaticWorkerCount(uint32_t allowedCpus, uint32_t quota) {
    return std::clamp(UsableCpus(allowedCpus, quota) - 1, 1U, kMaximumWorkerCount);
}

bool Start(RuntimeHolder& holder, JobSystemCreateInfo settings, const Tuning& tuning) {
    if (settings.workerCount == kAutoWorkerCount) settings.workerCount = AutomaticWorkerCount(AvailableCpuCount(), 0);
    if (settings.maxLowPriorityWorkers == kAutoWorkerCount) {
        const uint32_t keptFree = std::max(settings.workerCount / 4, 1U);
        settings.maxLowPriorityWorkers = std::max(settings.workerCount, keptFree + 1) - keptFree;
    }
    if (settings.stackSize == kAutoStackSize) settings.stackSize = AutomaticStackSize();
    if (settings.allocator.allocate == nullptr) settings.allocator = GetDefaultAllocator();
    if (!holder.Reserve()) {
        ReportInitializeFailure("the job system is already running");
        return false;
    }
    if (AreInRange(settings)) {
        const JobAllocator allocator = settings.allocator;
        const uint32_t generation = tuning.firstGeneration.value_or(holder.FirstGeneration());
        auto* runtime = New<System>(allocator, settings, tuning, generation, &holder);
        const char* error = runtime != nullptr ? runtime->Start() : kNoMemoryMessage;
        if (error == nullptr) {
            OfferStatisticsToProfiler(*runtime);
            Access::HolderOf(runtime->StandIn()).OpenToMembers(*runtime);
            holder.Open(*runtime);
            return true;
        }
        Delete(allocator, runtime);
        ReportInitializeFailure(error);
    }
    holder.Unreserve();
    return false;
}

bool AbandonIfThreadsAreKilled(const RuntimeHolder& holder) {
    const System* runtime = holder.Running();
    if (runtime == nullptr || !platform::HaveOtherThreadsBeenKilled()) return false;
    if (!AllCountedJobsHaveEnded([&](Count count) { return runtime->Sum(count); }, [] { return true; }))
        platform::PrintLine("the process has ended with unfinished jobs in a DLL: call Shutdown before main returns");
    return true;
}

const char* Stop(RuntimeHolder& holder, JobShutdownPolicy policy) {
    if (AbandonIfThreadsAreKilled(holder)) return nullptr;
    Context* context = holder.BindMember();
    if (context == nullptr) {
        return ScopedContext(holder) ? "Shutdown must be called on the thread that called Initialize" : nullptr;
    }
    if (IsInsideSystem(*context)) return "Shutdown cannot be called from a job, since it waits for all jobs";
    System& runtime = *holder.Running();
    runtime.Shutdown().Enter(policy == JobShutdownPolicy::Drain ? Phase::Draining : Phase::Cancelling);
    // An outside call may be running a destructor that waits for a job which only this thread can run.
    holder.AwaitOutsideCalls([&] { PumpJobs(*context, SIZE_MAX); });
    // A worker that fell asleep before it could see the new phase has asked for no recount.
    runtime.WakeAllWorkers();
    {
        const OuterCall call(*context);
        if (context->GetHooks().IsCapturing()) Record(EventKind::WaitBegin, kEveryJob);
        context->SetExitStack(context->Thread().Stacks().Current());
        ServeOnFiber(*context);
        if (context->GetHooks().IsCapturing()) Record(EventKind::WaitEnd, kEveryJob);
    }
    runtime.StopThreads();
    WithdrawStatisticsFromProfiler(runtime);
    holder.CloseAndDestroy();
    return nullptr;
}

}  // namespace detail

uint32_t AvailableCpuCount() {
    return detail::UsableCpus(platform::AllowedCpuCount(), platform::CpuQuota());
}

}  // namespace chika::jobs
