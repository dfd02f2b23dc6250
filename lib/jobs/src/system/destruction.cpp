#include "system/destruction.hpp"

#include "system/lifecycle.hpp"
#include "system/process_events.hpp"
#include "wait/draining.hpp"
#include "wait/parking.hpp"

namespace chika::jobs::detail {
namespace {

constexpr uint32_t kAdoptionNapMicroseconds = 1000;

// For a thread that serves no system. Nobody else may use an object that is being destroyed, so it can do the main
// thread's part.
void AdoptAndStop(RuntimeHolder& holder) {
    System& system = *holder.Running();
    Context& main = system.Main();
    for (Signal never; !HostThread::TryAdopt(main);) never.WaitOrInterrupt(kAdoptionNapMicroseconds);
    NoteStack(main.Thread(), &main);
    holder.AdoptAsMainThread(system);
    Access::HolderOf(system.StandIn()).AdoptAsMainThread(system);
    Stop(holder, JobShutdownPolicy::Drain);
}

void StopOnAnotherThread(RuntimeHolder& holder) {
    HostThread* host = HostThread::RetainOwn();
    if (host == nullptr) {
        AdoptAndStop(holder);
        return;
    }
    host->Release();
    platform::Thread adopter;
    if (!adopter.Start([](void* address) { AdoptAndStop(*static_cast<RuntimeHolder*>(address)); }, &holder)) {
        platform::Abort("no thread could be started to shut a job system down");
    }
    adopter.Join();
}

// The JobSystem's memory is about to go, so the runtime gets another holder.
void StopInBackground(RuntimeHolder& holder) {
    System* runtime = holder.Running();
    holder.Close();
    const auto stop = [](void* address) -> void* {
        RuntimeHolder own;
        own.Open(*static_cast<System*>(address));
        AdoptAndStop(own);
        return nullptr;
    };
    if (!platform::StartDetachedThread(stop, runtime)) platform::PrintLine("a job system is left running");
}

void LeaveRunning(RuntimeHolder& holder) {
    holder.StopListening();
    Runtime& runtime = *holder.Running();
    runtime.Fibers().ShowToLeakChecker();
    runtime.Main().Thread().Stacks().ShowToLeakChecker();
}

bool IsInAnyJob(HostThread& thread) {
    return !thread.Stacks().IsOnOwn() || thread.Find(nullptr, IsInsideSystem) != nullptr;
}

}  // namespace

void StopForDestructor(RuntimeHolder& holder) {
    System* runtime = holder.Running();
    if (runtime == nullptr || AbandonIfThreadsAreKilled(holder)) return;
    Context* context = holder.BindMember();
    Context& main = runtime->Main();
    const bool isMain = context == &main;
    const bool mainIsInCall = main.OpenCalls() != 0 || (isMain && main.Calls().IsInCallback());
    if (IsExiting() && (isMain ? IsInAnyJob(main.Thread()) : context != nullptr || !main.Thread().HasEnded())) {
        // Threads that know nothing of the exit go on using the system, or a job that it would wait for is here.
        LeaveRunning(holder);
    } else if (mainIsInCall) {
        platform::PrintLine("a job system was destroyed while its main thread is in a call to it, and is left running");
        LeaveRunning(holder);
    } else if (context != nullptr && IsInsideSystem(*context)) {
        StopInBackground(holder);
    } else {
        if (IsExiting()) runtime->Shutdown().NoteProcessExit();
        isMain ? static_cast<void>(Stop(holder, JobShutdownPolicy::Drain)) : StopOnAnotherThread(holder);
    }
}

}  // namespace chika::jobs::detail
