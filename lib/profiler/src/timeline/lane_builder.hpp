#pragma once

#include <chika/profiler/detail/timeline.hpp>

namespace chika::profiler::detail {

// Gives each of the scheduler's ids a number, and its facts a place in the timeline.
class JobNumbering {
public:
    // `expectedJobs` only saves growing.
    JobNumbering(Timeline& timeline, size_t expectedJobs);

    JobNumber NumberOf(uint64_t id) { return id == m_latest.id ? m_latest.number : FindOrAdd(id); }
    // A scheduler reuses its slots in any order, so nearly every look-up misses the cache unless it is announced.
#ifdef __GNUC__
    // Unless it is inlined at once, GCC finds that it has no effect and drops the call.
    [[gnu::always_inline]] void Prefetch(uint64_t id) const { __builtin_prefetch(&m_entries[HomeOf(id)]); }
#else
    void Prefetch(uint64_t) const {}
#endif
    static constexpr size_t kEventsAhead = 48;

private:
    struct Entry {
        uint64_t id = 0;
        JobNumber number = 0;
    };

    size_t HomeOf(uint64_t id) const {
        return static_cast<size_t>((id * 0x9E3779B97F4A7C15U >> 32) * m_entries.size() >> 32);
    }
    Entry& EntryFor(uint64_t id);
    JobNumber FindOrAdd(uint64_t id);

    std::vector<JobFacts>& m_facts;
    // Open addressing, since std::unordered_map took half the time of opening a capture.
    std::vector<Entry> m_entries;
    Entry m_latest;
};

// Turns one thread's events into a lane of the timeline, and adds what they say about jobs. `jobs` has the number of
// each event's job. False once `cutsLeft` is used up.
bool AddLane(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering, Timeline& timeline,
             uint64_t& cutsLeft);

}  // namespace chika::profiler::detail
