#pragma once

#include <chika/jobs/item_count.hpp>
#include <chika/jobs/job_system.hpp>

#include <cstdint>

namespace chika::jobs {

// Brings an outside event, such as a finished read, into a graph without blocking a worker. Its handle is waited for
// and depended on like a job's, and completes when the count reaches zero. That happens once.
class JobCounter {
public:
    static constexpr uint32_t kMaximumCount = (1U << 26) - 1;

    // Takes a slot. It is refused like a job, and for a count outside 0..kMaximumCount: see IsValid.
    JobCounter(JobSystem& jobs, ItemCount count, JobName name = "Counter");
    JobCounter(JobCounter&& other) noexcept;
    JobCounter& operator=(JobCounter&& other) noexcept;
    // Releases the slot. A counter that has not reached zero is cancelled, since nobody can signal it any more.
    ~JobCounter();

    [[nodiscard]] bool IsValid() const { return m_handle.IsValid(); }
    [[nodiscard]] JobHandle Handle() const { return m_handle; }
    operator JobHandle() const { return m_handle; }

    // Any thread may call these. False, with nothing changed, if the counter has ended or the count would leave
    // 0..kMaximumCount. What a thread wrote before Signal is visible to whatever waited.
    bool Signal(ItemCount count = 1);
    bool Add(ItemCount count = 1);

private:
    void Reset() noexcept;

    JobSystem* m_jobs;
    JobHandle m_handle;
};

}  // namespace chika::jobs
