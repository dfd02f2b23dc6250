// A JobSystem's destructor may run where Shutdown may not: on another thread, in one of its own jobs, or during exit.
#include "core/lifecycle.hpp"
#include "core/process_events.hpp"
#include "core/shutdown.hpp"

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kAdoptionNapMicroseconds = 1000;

// For a thread that serves no system. Nobody else may use an object that is being destroyed, so it can do the main
// thread's part.
void AdoptAndStop(RuntimeHolder& holder) {
    Context& main = holder.Running()->Main();
    for (Signal never; !HostThread::TryAdopt(main);) never.WaitOrInterrupt(kAdoptionNapMicroseconds);
    main.room = main.thread->stacks.Room(main.runtime.settings.stackSize);
    holder.AdoptAsMainThread();
    Stop(holder, JobShutdownPolicy::Drain);
}

void StopOnAnotherThread(RuntimeHolder& holder) {
    HostThread* host = HostThread::BeginVisit();
    if (host == nullptr) {
        AdoptAndStop(holder);
        return;
    }
    host->EndVisit();
    platform::Thread adopter;
    if (!adopter.Start([](void* address) { AdoptAndStop(*static_cast<RuntimeHolder*>(address)); }, &holder)) {
        platform::Abort("no thread could be started to shut a job system down");
    }
    adopter.Join();
}

// The JobSystem's memory is about to go, so the runtime gets another holder.
void StopInBackground(RuntimeHolder& holder) {
    Runtime* runtime = holder.Running();
    holder.Close();
    const auto stop = [](void* address) -> void* {
        RuntimeHolder own;
        own.Open(*static_cast<Runtime*>(address));
        AdoptAndStop(own);
        return nullptr;
    };
    if (!platform::StartDetachedThread(stop, runtime)) platform::PrintLine("a job system is left running");
}

void LeaveRunning(RuntimeHolder& holder) {
    StopWatchingProcessEvents(holder);
    Runtime& runtime = *holder.Running();
    runtime.stacks.ShowToLeakChecker();
    runtime.Main().thread->stacks.ShowToLeakChecker();
}

bool IsInAnyJob(HostThread& thread) {
    return !thread.stacks.IsOnOwn() || thread.Find(nullptr, IsInsideSystem) != nullptr;
}

}  // namespace

void StopForGood(RuntimeHolder& holder) {
    Runtime* runtime = holder.Running();
    if (runtime == nullptr) return;
    Context* context = holder.BindResident();
    Context& main = runtime->Main();
    const bool isMain = context == &main;
    const bool mainIsInCall = main.openCalls.load(kRelaxed) != 0 || (isMain && main.callbacksOutsideLoop != 0);
    if (IsExiting() && (isMain ? IsInAnyJob(*main.thread) : context != nullptr || !main.thread->hasEnded)) {
        // Threads that know nothing of the exit go on using the system, or a job that it would wait for is here.
        LeaveRunning(holder);
    } else if (mainIsInCall) {
        platform::PrintLine("a job system was destroyed while its main thread is in a call to it, and is left running");
        LeaveRunning(holder);
    } else if (context != nullptr && IsInsideSystem(*context)) {
        StopInBackground(holder);
    } else {
        runtime->isProcessExiting = IsExiting();
        isMain ? static_cast<void>(Stop(holder, JobShutdownPolicy::Drain)) : StopOnAnotherThread(holder);
    }
}

}  // namespace chika::jobs::detail
