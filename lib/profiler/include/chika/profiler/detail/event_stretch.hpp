// Events as plain data, for writing and for reading. Not for programs: it changes without notice.
#pragma once

#include <chika/profiler/capture.hpp>
#include <chika/profiler/detail/events.hpp>

namespace chika::profiler::detail {

struct Event {
    int64_t timeNs = 0;  // from the start of the capture; an untimed event has the time of the one before it
    EventKind kind = EventKind::Frame;
    uint32_t name = 0;
    uint64_t job = 0;
    uint64_t value = 0;
};

struct ThreadEvents {
    uint32_t id = 0;
    std::string name;
    ThreadRole role = ThreadRole::Other;
    int64_t bornNs = 0;
    int64_t exitedNs = INT64_MAX;
    std::vector<Event> events;
};

// A name, or the message of a failure. A name may also carry the source location at which it was given.
struct RecordedText {
    std::string text;
    uint32_t file = 0;  // the number of the text that holds the file's path, or 0
    uint32_t line = 0;
};
using RecordedTexts = std::vector<RecordedText>;

struct TimeSpan {
    int64_t startNs = 0;
    int64_t endNs = INT64_MAX;
};

// The events of all threads in one stretch of time.
struct EventStretch {
    int64_t endNs = 0;
    std::vector<ThreadEvents> threads;
    // The texts that the events' names and messages refer to. If this is null, they refer to the tables of the running
    // process.
    const RecordedTexts* texts = nullptr;
    // These two count from the start of the capture.
    uint64_t droppedEvents = 0;
    Statistics statistics;
};

// The thread's own name, or else "Main" or "Thread 3".
std::string NameOfThread(const ThreadEvents& thread);

}  // namespace chika::profiler::detail
