#pragma once

#include "job/job_store.hpp"
#include "queues/shared_queues.hpp"
#include "queues/work_deque.hpp"

#include <algorithm>
#include <span>

namespace chika::jobs::detail {

// A thread's three deques. Other threads steal from them, and each overflows into a shared queue.
class LocalDeques {
public:
    // How many cells one thread's deques need in all.
    static size_t CellCount(const Tuning& tuning) { return tuning.dequeCapacity + 2 * LesserCapacity(tuning); }

    LocalDeques(const JobStore& store, WorkDeque::Cell* cells)
        : m_ordinary(OrdinaryCells(store, cells), store.GetTuning().firstQueuePosition),
          m_workerOnly(LesserCells(store, cells, 0), store.GetTuning().firstQueuePosition),
          m_low(LesserCells(store, cells, 1), store.GetTuning().firstQueuePosition) {}

    // For jobs of Normal priority that any thread may run.
    [[nodiscard]] WorkDeque& Ordinary() const { return m_ordinary; }
    // For WorkerOnly jobs of Normal priority.
    [[nodiscard]] WorkDeque& WorkerOnly() const { return m_workerOnly; }
    // For Low jobs. Its owner too takes the oldest first.
    [[nodiscard]] WorkDeque& Low() const { return m_low; }
    // The deque that overflows into that shared queue.
    [[nodiscard]] WorkDeque& For(SharedQueue queue) const {
        CHIKA_ASSERT((queue & (kOverflowQueue | kWorkerQueue | kLowQueue)) != 0);
        return queue == kOverflowQueue ? m_ordinary : queue == kWorkerQueue ? m_workerOnly : m_low;
    }

    // For the owner, who has claimed a job in place and so left its entry stale. Dropping such entries keeps the deque
    // of a fork-join program only as deep as its tree.
    CHIKA_INLINE void DropClaimed(const JobStore& store, JobHandle job) {
        if (m_ordinary.Newest() != Pack(job)) {
            m_hasBuriedEntries = true;
            return;
        }
        m_ordinary.DropNewest();
        if (m_hasBuriedEntries) DropStale(store);
    }
    // For the owner. Drops stale entries from the newest end of the ordinary deque.
    CHIKA_INLINE void DropStale(const JobStore& store) {
        for (Entry entry = m_ordinary.Newest(); entry != 0; entry = m_ordinary.Newest()) {
            if (!store.IsStale(entry)) return;
            m_ordinary.DropNewest();
        }
        m_hasBuriedEntries = false;
    }

private:
    static size_t LesserCapacity(const Tuning& tuning) { return std::min(tuning.dequeCapacity, 4096U); }

    // With a shuffleSeed the deques have no room, so that every entry goes to the shared queues, which shuffle.
    static std::span<WorkDeque::Cell> OrdinaryCells(const JobStore& store, WorkDeque::Cell* cells) {
        return {cells, store.Settings().shuffleSeed != 0 ? 0 : store.GetTuning().dequeCapacity};
    }
    // With no workers these have no room either, since the main thread takes such jobs only from the shared queues.
    static std::span<WorkDeque::Cell> LesserCells(const JobStore& store, WorkDeque::Cell* cells, size_t which) {
        const size_t ordinary = OrdinaryCells(store, cells).size();
        const size_t capacity =
            ordinary == 0 || store.Settings().workerCount == 0 ? 0 : LesserCapacity(store.GetTuning());
        return {cells + ordinary + which * capacity, capacity};
    }

    bool m_hasBuriedEntries = false;  // stale ones, which lie under newer entries
    mutable WorkDeque m_ordinary;
    mutable WorkDeque m_workerOnly;
    mutable WorkDeque m_low;
};

}  // namespace chika::jobs::detail
