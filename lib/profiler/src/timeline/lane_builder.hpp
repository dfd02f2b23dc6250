#pragma once

#include <chika/profiler/detail/timeline.hpp>

#include "id_table.hpp"

namespace chika::profiler::detail {

// Gives each of the scheduler's ids a number, and its facts a place in the timeline.
class JobNumbering {
public:
    // `expectedJobs` only saves growing.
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

// Turns one thread's events into a lane of the timeline, and adds what they say about jobs. `jobs` has the number of
// each event's job. False once `cutsLeft` is used up.
bool AddLane(const ThreadEvents& thread, std::span<const JobNumber> jobs, JobNumbering& numbering, Timeline& timeline,
             uint64_t& cutsLeft);

}  // namespace chika::profiler::detail
