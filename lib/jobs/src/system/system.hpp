#pragma once

#include <chika/jobs/job_system.hpp>

#include "diagnostics/stall_watch.hpp"
#include "platform/modules.hpp"
#include "worker/runtime.hpp"

namespace chika::jobs::detail {

// A runtime together with the threads that it owns.
class System final : public Runtime {
public:
    // `owner` is the address of the user's JobSystem.
    System(const JobSystemCreateInfo& settings, const Tuning& tuning, uint32_t firstGeneration, const void* owner);

    // Makes the calling thread the main one, and starts the workers. Returns why it failed, or null.
    const char* Start();
    void WakeAllWorkers();
    // For the main thread, once every job has ended.
    void StopThreads();
    // After that, once no lease can be had: waits for the attached threads to leave their calls, and lets them go.
    void DetachThreads() const;

    bool StartBackgroundThread() override;

    // A JobSystem that leads to this runtime for as long as that lives. The library's own jobs call it in place of the
    // user's object, which a job may have destroyed.
    [[nodiscard]] JobSystem& StandIn() { return m_standIn; }
    static JobSystem& StandInFor(const Context& context) {
        return static_cast<System&>(context.GetRuntime()).m_standIn;
    }

private:
    static void RunWorker(void* address);            // of its Context
    static void RunBackgroundThread(void* address);  // of the System
    const char* StartThreads();
    void CountStarted();

    // The modules that hold the user's JobSystem and the library's code.
    platform::ModuleReference m_ownersModule;
    platform::ModuleReference m_librarysModule;
    Buffer<platform::Thread> m_threads;
    Atomic<uint32_t> m_workersStarting{0};
    Atomic<bool> m_hasWorkerFailed{false};
    Signal m_workersStarted;
    Mutex m_backgroundMutex;  // guards the next two
    Buffer<platform::Thread> m_backgroundThreads;
    Buffer<HostThread*> m_backgroundHosts;
    StallWatch m_stallWatch{*this};
    JobSystem m_standIn;
};

constexpr const char* kNoMemoryMessage = "memory for it was refused";

}  // namespace chika::jobs::detail
