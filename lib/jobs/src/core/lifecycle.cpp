#include "core/lifecycle.hpp"

#include "core/messages.hpp"
#include "core/observe.hpp"
#include "core/parking.hpp"
#include "core/shutdown.hpp"
#include "core/statistics.hpp"

#include <algorithm>
#include <future>
#include <optional>
#include <string>

namespace chika::jobs {
namespace detail {
namespace {

uint32_t UsableCpus(uint32_t allowedCpus, uint32_t quota) {
    return std::max(quota == 0 ? allowedCpus : std::min(allowedCpus, quota), 1U);
}

void CheckRange(const char* name, uint64_t value, uint64_t least, uint64_t most) {
    if (value >= least && value <= most) return;
    throw std::invalid_argument(std::string(name) + " is " + std::to_string(value) + ", and must be from " +
                                std::to_string(least) + " to " + std::to_string(most));
}

void CheckSettings(const JobSystemCreateInfo& settings) {
    CheckRange("workerCount", settings.workerCount, 0, kMaximumWorkerCount);
    CheckRange("jobCapacity", settings.jobCapacity, 1, kMaximumJobCapacity);
    CheckRange("stackSize", settings.stackSize, kMinimumStackSize, kMaximumStackSize);
    CheckRange("maxStacks", settings.maxStacks, settings.workerCount + 1, UINT32_MAX);
    CheckRange("maxLowPriorityWorkers", settings.maxLowPriorityWorkers, 1, UINT32_MAX);
}

void RunWorker(Context& context, std::optional<uint32_t> cpu, std::promise<void> started) {
    const JobSystemCreateInfo& settings = context.runtime.settings;
    const std::string name = settings.threadName + " " + std::to_string(context.index);
    if (cpu) platform::PinThread(*cpu);
    platform::NameThread(name);
    profiler::SetThreadName(name);
    profiler::detail::SetThreadRole(profiler::detail::ThreadRole::Worker);
    context.profilerThreadId = profiler::detail::ThreadId();
    if (settings.onWorkerStart) settings.onWorkerStart(context.index - 1);
    started.set_value();

    RuntimeHolder::BindWorker(&context);
    ServeOnSpareStack(context);
    RuntimeHolder::BindWorker(nullptr);
    context.idle = true;
    if (settings.onWorkerExit) settings.onWorkerExit(context.index - 1);
}

void StartWorkers(Runtime& runtime) {
    const std::vector<uint32_t> cpus = runtime.settings.pinWorkers ? platform::AllowedCpus() : std::vector<uint32_t>();
    std::vector<std::future<void>> started;
    for (const auto& context : runtime.Workers()) {
        context->spares.push_back(&runtime.stacks.Take());
        if (runtime.tuning.beforeThreadStart) runtime.tuning.beforeThreadStart(context->index - 1);
        // The first CPU is taken last, which leaves it to the main thread.
        const auto cpu = cpus.empty() ? std::nullopt : std::optional(cpus[context->index % cpus.size()]);
        std::promise<void> promise;
        started.push_back(promise.get_future());
        runtime.threads.emplace_back(RunWorker, std::ref(*context), cpu, std::move(promise));
    }
    for (const auto& worker : started) worker.wait();
}

void WakeAllWorkers(Runtime& runtime) {
    for (const auto& worker : runtime.Workers()) runtime.sleepers.Wake(worker->index);
}

void StopWorkers(Runtime& runtime) {
    runtime.phase.store(Phase::Stopped, kSeqCst);
    WakeAllWorkers(runtime);
    for (std::thread& thread : runtime.threads) thread.join();
}

void SettleMainThread(Runtime& runtime) {
    Context& context = runtime.Main();
    context.home.room = StackRoom::Within(platform::ThreadStackBounds(), runtime.settings.stackSize);
    context.room = context.home.room;
    profiler::detail::SetThreadRole(profiler::detail::ThreadRole::Main);
    context.profilerThreadId = profiler::detail::ThreadId();
}

}  // namespace

uint32_t AutomaticWorkerCount(uint32_t allowedCpus, uint32_t quota) {
    return std::clamp(UsableCpus(allowedCpus, quota) - 1, 1U, kMaximumWorkerCount);
}

bool Start(RuntimeHolder& holder, JobSystemCreateInfo settings, const Tuning& tuning) {
    if (!holder.Reserve()) {
        ReportInitializeFailure("the job system is already running");
        return false;
    }
    std::unique_ptr<Runtime> runtime;
    try {
        if (settings.workerCount == kAutoWorkerCount)
            settings.workerCount = AutomaticWorkerCount(AvailableCpuCount(), 0);
        CheckSettings(settings);
        const uint32_t generation = tuning.firstGeneration.value_or(holder.FirstGeneration());
        runtime = std::make_unique<Runtime>(std::move(settings), tuning, generation);
        SettleMainThread(*runtime);
        StartWorkers(*runtime);
        OfferStatisticsToProfiler(*runtime);
    } catch (const std::exception& error) {
        if (runtime) StopWorkers(*runtime);
        holder.Unreserve();
        ReportInitializeFailure(error.what());
        return false;
    }
    holder.Open(std::move(runtime));
    return true;
}

void Stop(RuntimeHolder& holder, JobShutdownPolicy policy) {
    const ScopedContext context(holder);
    if (!context) return;
    if (context->role == Role::Outside) {
        throw JobUsageError("Shutdown must be called on the thread that called Initialize");
    }
    if (context->stack != &context->home || context->frame->slot != nullptr || context->callbacksOnHome != 0) {
        throw JobUsageError("Shutdown cannot be called from a job, since it waits for all jobs");
    }
    Runtime& runtime = context->runtime;
    runtime.phase.store(policy == JobShutdownPolicy::Drain ? Phase::Draining : Phase::Cancelling, kSeqCst);
    holder.AwaitVisitors();
    context->idle = false;
    // A worker that fell asleep before it could see the new phase has sent no nudge.
    WakeAllWorkers(runtime);
    ServeOnSpareStack(*context);
    StopWorkers(runtime);
    WithdrawStatisticsFromProfiler(runtime);
    holder.Close();
}

}  // namespace detail

uint32_t AvailableCpuCount() {
    return detail::UsableCpus(static_cast<uint32_t>(platform::AllowedCpus().size()), platform::CpuQuota());
}

}  // namespace chika::jobs
