#pragma once

#include "diagnostics/stall_watch.hpp"
#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// A runtime together with the threads that it owns.
class System : public Runtime {
public:
    System(JobSystemCreateInfo settings, const Tuning& tuning, uint32_t firstGeneration);

    // Makes the calling thread the main one, and starts the workers. Returns why it failed, or null.
    const char* Start();
    // Runs the scheduling loop on the calling thread until the shutdown lets it go.
    static void ServeUntilStopped(Context& context);
    void WakeAllWorkers();
    // For the main thread, once every job has ended.
    void StopThreads();

private:
    static void RunWorker(void* context);
    const char* StartThreads();
    void CountStarted();

    Buffer<platform::Thread> m_threads;
    Atomic<uint32_t> m_workersStarting{0};
    Atomic<bool> m_hasWorkerFailed{false};
    Signal m_workersStarted;
    StallWatch m_stallWatch{*this};
};

constexpr const char* kNoMemoryMessage = "memory for it was refused";

}  // namespace chika::jobs::detail
