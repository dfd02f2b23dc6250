#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "id_table.hpp"

namespace chika::profiler::detail {

// Gives each of the scheduler's job ids a JobNumber, and an entry in Timeline::jobs.
class JobNumbering {
public:
    // `expectedJobs` is only a hint for reserving memory.
    JobNumbering(Timeline& timeline, size_t expectedJobs) : m_facts(timeline.jobs), m_ids(expectedJobs) {
        m_facts.reserve(expectedJobs + 1);
        m_facts.resize(1);
    }

    JobNumber NumberOf(uint64_t id) {
        const JobNumber number = m_ids.NumberOf(id);
        if (number == m_facts.size()) m_facts.push_back({.id = id});
        return number;
    }

private:
    std::vector<JobFacts>& m_facts;
    IdTable m_ids;
};

// Turns one thread's events into a lane of the timeline, and adds what they say about jobs. `jobs` holds the number of
// each event's job. `cutsLeft` limits how many more slices may be split by stack switches. Returns false if it runs
// out.
bool AddLane(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering, Timeline& timeline,
             uint64_t& cutsLeft);

}  // namespace chika::profiler::detail
