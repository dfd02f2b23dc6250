// The body of every task, on every engine, and the record by which a run is verified (see expected.hpp).
//
// Each thread adds its tokens to tallies of its own, so tasks share no memory unless one depends on the other.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "work/expected.hpp"
#include "work/plan.hpp"
#include "work/task_observer.hpp"

namespace chika::bench {

// What a task throws when the scenario says "fail".
class PlannedFailure : public std::exception {
public:
    const char* what() const noexcept override { return "the scenario makes this task fail"; }
};

// An engine lost, repeated or misordered a task.
class VerificationError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class alignas(64) Workload {
public:
    // The calling thread is the main thread. Make the workload before the engine's threads.
    explicit Workload(Plan plan);
    ~Workload();

    const Plan& GetPlan() const { return m_plan; }

    // Makes the calling thread the main thread, for engines on which a worker takes that role. Call it while no task
    // runs.
    void BecomeMainThread() { m_mainThread = std::this_thread::get_id(); }
    bool IsMainThread() const { return std::this_thread::get_id() == m_mainThread; }

    // For engines, on any thread. A task that is to fail does its work and then throws PlannedFailure; in a group
    // that is the last task.
    void RunJob(uint32_t frame, uint32_t vertex);
    // A chunk of a loop, a leaf of a fork-join or a job of a burst, numbered from 0.
    void RunTask(uint32_t frame, uint32_t vertex, uint32_t task);
    // A range of a loop with an automatic grain, whose tasks are its items.
    void RunItems(uint32_t frame, uint32_t vertex, uint32_t begin, uint32_t end);
    // Does all the frame's work without tasks, in one call of each kernel, so the time does not depend on how the work
    // is split. The frame then passes verification.
    void RunWithoutTasks(uint32_t frame);
    // Just before a job of a burst is handed to the scheduler.
    void NoteSubmission(uint32_t frame, uint32_t vertex, uint32_t task) {
        if (m_observer != nullptr) [[unlikely]] {
            m_observer->OnSubmit(frame, vertex, task);
        }
    }

    // The measuring loop calls these outside the timed region. Both Verify functions throw VerificationError.
    void BeginRepetition();
    void BeginFrame(uint32_t frame);
    void EndFrame(uint32_t frame);
    // Call this between repetitions. Null ends the observing.
    void SetObserver(std::shared_ptr<TaskObserver> observer) { m_observer = std::move(observer); }
    // Checks that the frame's steps have ended, except those that may outlive the frame.
    void VerifyFrame(uint32_t frame) const;
    void VerifyRepetition() const;
    // Returns the work of the repetition that has just run, with its checksum.
    WorkDone Done() const;
    KernelAmounts Amounts() const;

private:
    struct Lane;
    struct LaneTally;
    struct Lock;

    // Where a vertex publishes its token. The stamp distinguishes this frame's token from a stale one. Mailboxes
    // therefore need no clearing between repetitions, which would move their cache lines to another core.
    struct alignas(64) Mailbox {
        std::atomic<uint64_t> stamp = 0;
        std::atomic<uint64_t> token = 0;
    };

    // A vertex's mailbox has the index `first + frame * stride`. The stride is 1 if the token may be read or written
    // after its frame has ended. Otherwise it is 0, and all frames share one mailbox.
    struct Address {
        static constexpr uint32_t kNone = UINT32_MAX;
        uint32_t first = kNone;
        uint32_t stride = 0;
    };

    struct OwnLane {
        uint64_t workloadId = 0;
        LaneTally* tallies = nullptr;
    };
    static constinit thread_local OwnLane ownLane;

    void AssignMailboxes();
    Lane& AddLane();
    void DoJob(uint32_t frame, uint32_t vertex);
    void DoTask(uint32_t frame, uint32_t vertex, uint32_t task);
    // Helpers of DoJob and DoTask. The rare cases are not inlined, so that the code which every task runs stays short.
    void MeetThread(const Vertex& vertex);
    void RunObserved(uint32_t frame, uint32_t vertex, uint32_t task);
    void DoWork(const Vertex& vertex, uint64_t amount);
    void DoWorkLocked(const Vertex& vertex, uint64_t amount);
    void RunAnyTask(uint32_t frame, const Vertex& group, uint32_t task, LaneTally& tally);
    LaneTally& OwnTally(uint32_t frame, const Vertex& vertex);
    uint64_t ReadInput(uint32_t frame, const Vertex& vertex) const;
    uint64_t ReadPreviousFrame(uint32_t frame, const Vertex& vertex) const;
    uint64_t TokenOf(uint32_t frame, uint32_t vertex) const;
    Tally Total(uint32_t frame, uint32_t tally) const;
    void VerifyTally(uint32_t frame, uint32_t tally) const;

    const Plan m_plan;
    const Expected m_expected;
    const uint64_t m_id;
    std::shared_ptr<TaskObserver> m_observer;  // shared, because tasks may still run after verification has failed
    const size_t m_tallyCount = m_plan.groups.size();
    std::thread::id m_mainThread = std::this_thread::get_id();
    std::vector<Address> m_addresses;
    std::vector<Mailbox> m_mailboxes;
    std::vector<uint32_t> m_stepOfTally;
    std::vector<std::unique_ptr<Lock>> m_locks;
    std::atomic<Lane*> m_lanes = nullptr;
    std::atomic<const Vertex*> m_offMainThread = nullptr;
    alignas(64) uint64_t m_firstStamp = 1;
};

}  // namespace chika::bench
