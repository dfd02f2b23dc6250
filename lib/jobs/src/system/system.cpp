#include "system/system.hpp"

#include "wait/parking.hpp"
#include "wait/scheduling_loop.hpp"

#include <array>
#include <cstdio>

namespace chika::jobs::detail {
namespace {

// Makes the calling thread the owner of the context. Returns false if memory was refused.
bool Settle(Context& context) {
    if (!HostThread::Join(context)) return false;
    NoteStack(context.Thread(), &context);
    context.GetHooks().OnThreadStart();
    return true;
}

void NameWorker(const JobSystemCreateInfo& settings, uint32_t index) {
    std::array<char, 256> name{};
    std::snprintf(name.data(), name.size(), "%.240s %u", settings.threadName.c_str(), index);
    platform::NameThread(name.data());
    profiler::SetThreadName(name.data());
}

}  // namespace

System::System(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t firstGeneration)
    : Runtime(std::move(settings), tuning, firstGeneration, RunFiber), m_threads(Settings().allocator) {}

const char* System::Start() {
    if (!Allocate() || !m_threads.Assign(WorkerCount()) || !Settle(Main())) return kNoMemoryMessage;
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
    NameWorker(settings, context.Index());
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

void System::WakeAllWorkers() {
    for (const Context& worker : Workers()) GetSleepers().Wake(worker.Index());
}

void System::StopThreads() {
    Shutdown().Enter(Phase::Stopped);
    WakeAllWorkers();
    for (platform::Thread& thread : m_threads) thread.Join();
    m_stallWatch.Stop();
    HostThread::Leave(Main());
}

}  // namespace chika::jobs::detail
