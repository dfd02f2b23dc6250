#include "system/system.hpp"

#include "wait/background_source.hpp"
#include "wait/parking.hpp"
#include "wait/scheduling_loop.hpp"
#include "worker/push_entry.hpp"

#include <array>
#include <cstdio>

namespace chika::jobs::detail {
namespace {

// Makes the calling thread the owner of the context. Returns false if memory was refused.
bool Settle(Context& context) {
    if (!HostThread::Join(context)) return false;
    NoteStack(context.Thread(), &context);
    using profiler::detail::ThreadRole;
    context.GetHooks().OnThreadStart(context.GetRole() == Role::Main     ? ThreadRole::Main
                                     : context.GetRole() == Role::Worker ? ThreadRole::Worker
                                                                         : ThreadRole::Background);
    return true;
}

void NameThread(const char* kind, size_t number) {
    std::array<char, 256> name{};
    std::snprintf(name.data(), name.size(), "%.240s %u", kind, static_cast<unsigned>(number));
    platform::NameThread(name.data());
    profiler::SetThreadName(name.data());
}

}  // namespace

System::System(const JobSystemCreateInfo& settings, const Tuning& tuning, uint32_t firstGeneration, const void* owner)
    : Runtime(settings, tuning, firstGeneration, RunFiber),
      m_ownersModule(owner),
      m_librarysModule(kNoMemoryMessage),  // as any address in the library
      m_threads(Settings().allocator),
      m_backgroundThreads(Settings().allocator),
      m_backgroundHosts(Settings().allocator) {}

const char* System::Start() {
    const uint32_t background = Settings().maxBackgroundThreads;
    if (!Allocate() || !m_backgroundThreads.Reserve(background) || !m_backgroundHosts.Reserve(background) ||
        !m_threads.Assign(WorkerCount()) || !Settle(Main()))
        return kNoMemoryMessage;
    const char* error = StartThreads();
    if (error != nullptr) StopThreads();
    return error;
}

const char* System::StartThreads() {
    const char* error = nullptr;
    m_workersStarting.store(1, kRelaxed);
    for (Context& worker : Workers()) {
        m_workersStarting.fetch_add(1, kRelaxed);
        if (GetTuning().workerThatFailsToStart == worker.Index() - 1 ||
            !m_threads[worker.Index() - 1].Start(RunWorker, &worker, Fibers().StackSize())) {
            m_workersStarting.fetch_sub(1, kRelaxed);
            error = "a worker's thread could not be started";
            break;
        }
    }
    CountStarted();
    m_workersStarted.Wait();
    if (error == nullptr && m_hasWorkerFailed.load(kRelaxed)) error = kNoMemoryMessage;
    if (error == nullptr && !m_stallWatch.Start()) error = "the thread for stallTimeout could not be started";
    return error;
}

// The subtraction pairs with itself, so the main thread sees what every onWorkerStart wrote.
void System::CountStarted() {
    if (m_workersStarting.fetch_sub(1, kAcqRel) == 1) m_workersStarted.Post();
}

void System::RunWorker(void* address) {
    Context& context = *static_cast<Context*>(address);
    auto& system = static_cast<System&>(context.GetRuntime());
    const JobSystemCreateInfo& settings = system.Settings();
    // Workers count from 1, so the first CPU is taken last. That leaves it to the main thread.
    (settings.pinWorkers ? platform::PinThread : platform::SpreadThread)(context.Index());
    NameThread(settings.threadName.c_str(), context.Index());
    if (!Settle(context)) {
        system.m_hasWorkerFailed.store(true, kRelaxed);
        system.CountStarted();
        return;
    }
    if (settings.onWorkerStart) settings.onWorkerStart(context.Index() - 1);
    system.CountStarted();

    t_thread.BindWorker({system.Id(), context});
    ServeOnOwnStack(context);
    t_thread.BindWorker({});
    HostThread::Leave(context);
    context.SetIdle(true);
    if (settings.onWorkerExit) settings.onWorkerExit(context.Index() - 1);
}

bool System::StartBackgroundThread() {
    const std::lock_guard lock(m_backgroundMutex);
    if (Shutdown().GetPhase() == Phase::Stopped || GetTuning().refusesBackgroundThreads) return false;
    if (m_backgroundThreads.AddReserved().Start(RunBackgroundThread, this, Fibers().StackSize())) return true;
    m_backgroundThreads.RemoveLast();
    return false;
}

void System::RunBackgroundThread(void* address) {
    System& system = *static_cast<System*>(address);
    const JobSystemCreateInfo& settings = system.Settings();
    Context& context = system.AddContext(Role::Background);
    if (!Settle(context)) {
        system.Background().NoteStart(false);
        return Answer(context, system.Background().CallForRest());
    }
    {
        const std::lock_guard lock(system.m_backgroundMutex);
        system.m_backgroundHosts.AddReserved(&context.Thread());
        NameThread("Background", system.m_backgroundHosts.size());
    }
    if (settings.onBackgroundStart) settings.onBackgroundStart(context.Index());
    // Only now, because a thread at this priority may lose its core for long, and the steps above take shared locks.
    platform::MoveThreadToBackground();
    system.Background().NoteStart(true);

    BackgroundSource source(context);
    context.Sources().Add(source);
    t_thread.BindWorker({system.Id(), context});
    ServeOnOwnStack(context);
    t_thread.BindWorker({});
    context.Sources().Remove(source);
    HostThread::Leave(context);
    if (settings.onBackgroundExit) settings.onBackgroundExit(context.Index());
}

void System::DetachThreads() const {
    for (Context& context : ExtraContexts()) {
        if (context.GetRole() != Role::Attached) continue;
        for (Backoff backoff; context.IsRetained();) backoff.Wait();
        HostThread::Leave(context);
    }
}

void System::WakeAllWorkers() {
    for (const Context& worker : Workers()) GetSleepers().Wake(worker.Index());
}

void System::StopThreads() {
    Shutdown().Enter(Phase::Stopped);
    WakeAllWorkers();
    for (platform::Thread& thread : m_threads) thread.Join();
    {
        // A thread that is not listed yet will see the phase before it first sleeps, and no more can start.
        const std::lock_guard lock(m_backgroundMutex);
        for (HostThread* host : m_backgroundHosts) host->Interrupt();
    }
    for (platform::Thread& thread : m_backgroundThreads) thread.Join();
    m_stallWatch.Stop();
    HostThread::Leave(Main());
}

}  // namespace chika::jobs::detail
