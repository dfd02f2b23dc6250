// A snapshot's events as slices and instants: what the trace shows, before it is spelled as JSON.
#pragma once

#include <chika/profiler/capture.hpp>

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace chika::profiler::detail {

// Jobs are numbered from 1, since the scheduler's ids are too wide for JSON's numbers. 0 is no job.
using JobNumber = uint32_t;

struct Item {
    enum class Kind : uint8_t {
        Job,
        NeverRan,
        Wait,
        Sleep,
        Scope,
        Submit,
        Enqueue,
        Steal,
        Fail,
        Cancel,
        Frame,
        FrameEnd
    };

    Kind kind = Kind::Job;
    bool cutStart = false;  // it began before what was recorded
    bool cutEnd = false;
    bool parked = false;
    uint32_t name = 0;
    JobNumber job = 0;  // of a wait: the one awaited
    JobNumber parkedFor = 0;
    uint64_t value = 0;  // the event's
    int64_t startNs = 0;
    int64_t endNs = 0;
    int64_t resumesNs = -1;  // the start of the stretch that this one continues
};

struct JobFacts {
    uint32_t name = 0;
    JobNumber parent = 0;
    JobNumber scheduledBy = 0;
    uint32_t submitThread = 0;  // 0 if the submission was not recorded
    bool readyAtOnce = false;
    bool ran = false;
    uint64_t submitValue = 0;
    int64_t submitNs = 0;
    const Item* first = nullptr;  // the slice that starts first
    const Item* last = nullptr;   // the slice that ends last
};

class JobTable {
public:
    JobNumber NumberOf(uint64_t id);
    JobFacts& operator[](JobNumber job) { return m_facts[job]; }
    const JobFacts& operator[](JobNumber job) const { return m_facts[job]; }

private:
    std::unordered_map<uint64_t, JobNumber> m_numbers;
    std::vector<JobFacts> m_facts{1};
};

struct Lane {
    const ThreadEvents* thread = nullptr;
    std::vector<Item> items;  // by start, which no two share
};

struct Edge {
    JobNumber producer;
    JobNumber consumer;
};

struct Timeline {
    std::vector<Lane> lanes;
    JobTable jobs;
    std::vector<Edge> edges;
    int64_t durationNs = 0;
    // Between these no thread has lost an event.
    int64_t completeFromNs = 0;
    int64_t completeUntilNs = 0;
};

Timeline BuildTimeline(const CaptureSnapshot& snapshot);

// Turns one thread's events into items, and adds what they say about jobs to the timeline.
Lane BuildLane(const ThreadEvents& thread, int64_t durationNs, Timeline& timeline);

}  // namespace chika::profiler::detail
