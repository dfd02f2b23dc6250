#pragma once

#include <chika/profiler/detail/timeline.hpp>

namespace chika::profiler::detail {

// Gives each of the scheduler's ids a number, and its facts a place in the timeline.
class JobNumbering {
public:
    explicit JobNumbering(Timeline& timeline) : m_facts(timeline.jobs) { m_facts.resize(1); }

    JobNumber NumberOf(uint64_t id);

private:
    struct Entry {
        uint64_t id = 0;
        JobNumber number = 0;
    };

    Entry& EntryFor(uint64_t id);

    std::vector<JobFacts>& m_facts;
    // Open addressing, since std::unordered_map took half the time of opening a capture.
    std::vector<Entry> m_entries = std::vector<Entry>(64);
    Entry m_latest;
};

// Turns one thread's events into a lane of the timeline, and adds what they say about jobs. `jobs` has the number of
// each event's job. False once `cutsLeft` is used up.
bool AddLane(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering, Timeline& timeline,
             uint64_t& cutsLeft);

}  // namespace chika::profiler::detail
