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

    // For an engine on which one of the workers plays the main thread. Call it while no task runs.
    void BecomeMainThread() { m_mainThread = std::this_thread::get_id(); }
    bool IsMainThread() const { return std::this_thread::get_id() == m_mainThread; }

    // For engines, on any thread. A task that is to fail does its work and then throws PlannedFailure; in a group
    // that is the last task.
    void RunJob(uint32_t frame, uint32_t vertex);
    // A chunk of a loop, a leaf of a fork-join or a job of a burst, numbered from 0.
    void RunTask(uint32_t frame, uint32_t vertex, uint32_t task);
    // A range of a loop with an automatic grain, whose tasks are its items.
    void RunItems(uint32_t frame, uint32_t vertex, uint32_t begin, uint32_t end);
    // All that the frame's tasks would run, in one call of each kernel, which takes the same time however the work is
    // cut up. The frame then counts as verified.
    void RunWithoutTasks(uint32_t frame);
    // Just before a job of a burst is handed to the scheduler.
    void NoteSubmission(uint32_t frame, uint32_t vertex, uint32_t task) {
        if (m_observer != nullptr) [[unlikely]] {
            m_observer->OnSubmit(frame, vertex, task);
        }
    }

    // For whoever drives the engine, outside the timing. Both checks throw VerificationError.
    void BeginRepetition();
    void BeginFrame(uint32_t frame);
    void EndFrame(uint32_t frame);
    // Call this between repetitions. Null ends the observing.
    void SetObserver(std::shared_ptr<TaskObserver> observer) { m_observer = std::move(observer); }
    // That the steps of the frame have ended, except those that may outlive it.
    void VerifyFrame(uint32_t frame) const;
    void VerifyRepetition() const;
    // With the checksum of the repetition just run.
    WorkDone Done() const;
    KernelAmounts Amounts() const;

private:
    struct Lane;
    struct LaneTally;
    struct Lock;

    // Where a vertex leaves its token. The stamp tells this frame's token from an old one, so nothing is cleared
    // between repetitions, and cache lines stay where the last run left them.
    struct alignas(64) Mailbox {
        std::atomic<uint64_t> stamp = 0;
        std::atomic<uint64_t> token = 0;
    };

    // The mailbox is `first + frame * stride`. Only what is in use after its frame needs one for each frame.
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
    // The rare cases, kept out of the few instructions that every task runs.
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
    std::shared_ptr<TaskObserver> m_observer;  // owned, as tasks may outlast a failed verification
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
