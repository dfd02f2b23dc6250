#pragma once

#include "platform/steady_clock.hpp"
#include "platform/sync.hpp"

#include <cstdint>

namespace chika::jobs::detail {

enum class Phase : uint8_t { Running, Draining, Cancelling, Stopped };

// How far a job system has got with shutting down: see "Shutdown" in PROTOCOL.md. The operations are sequentially
// consistent unless they say otherwise, because they take part in the protocols for sleeping and for leases.
class ShutdownState {
public:
    [[nodiscard]] Phase GetPhase() const { return m_phase.load(kSeqCst); }
    // A hint, which is cheap enough to ask before every job.
    [[nodiscard]] bool IsCancelling() const { return m_phase.load(kRelaxed) == Phase::Cancelling; }
    // Only the main thread calls this.
    void Enter(Phase phase) { m_phase.store(phase, kSeqCst); }

    // A thread that may have ended the last job asks the main thread to count the jobs again.
    void RequestRecount() { m_recountRequests.fetch_add(1, kSeqCst); }
    // These two are for the main thread.
    [[nodiscard]] bool IsRecountRequested() const { return m_recountRequests.load(kSeqCst) != m_recountsDone; }
    void BeginRecount() { m_recountsDone = m_recountRequests.load(kSeqCst); }

    // The handler of a failure may schedule jobs, so a shutdown must not finish while one may still be called.
    void BeginFailureReport() { m_failureReports.fetch_add(1, kSeqCst); }
    void EndFailureReport() { m_failureReports.fetch_sub(1, kSeqCst); }
    [[nodiscard]] bool IsFailureBeingReported() const { return m_failureReports.load(kSeqCst) != 0; }

    // These are for the main thread, in a shutdown that `exit` has started.
    void NoteProcessExit() { m_isProcessExiting = true; }
    [[nodiscard]] bool IsProcessExiting() const { return m_isProcessExiting; }
    // Returns for how many ticks `progress` has stayed the same while no worker was busy.
    uint64_t MeasureStandstill(uint64_t progress, bool isAnyWorkerBusy) {
        const uint64_t now = m_clock.Now();
        if (std::exchange(m_progress, progress) != progress || isAnyWorkerBusy) m_progressAt = now;
        return now - m_progressAt;
    }

private:
    Atomic<Phase> m_phase{Phase::Running};
    // Every job reads the phase, so the rest is kept off its cache line.
    alignas(kFalseSharingRange) Atomic<uint32_t> m_recountRequests{0};
    Atomic<uint32_t> m_failureReports{0};
    uint32_t m_recountsDone = 0;
    bool m_isProcessExiting = false;
    SteadyClock m_clock;
    uint64_t m_progress = 0;
    uint64_t m_progressAt = 0;
};

}  // namespace chika::jobs::detail
