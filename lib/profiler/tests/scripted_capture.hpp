// Builds a snapshot from events with chosen times, for tests that need exact figures.
#pragma once

#include <chika/profiler.hpp>
#include <chika/profiler/detail/event_stretch.hpp>
#include <chika/profiler/detail/names.hpp>

#include <algorithm>
#include <map>
#include <sstream>

namespace chika::profiler::detail {

// Each thread's events, from all stretches of the snapshot.
inline std::vector<std::vector<Event>> EventsByThread(const CaptureSnapshot& snapshot) {
    std::map<uint32_t, std::vector<Event>> byId;
    snapshot.readEvents([&](const EventStretch& stretch) {
        for (const ThreadEvents& thread : stretch.threads)
            byId[thread.id].insert(byId[thread.id].end(), thread.events.begin(), thread.events.end());
    });
    std::vector<std::vector<Event>> threads;
    threads.reserve(byId.size());
    for (auto& [id, events] : byId) threads.push_back(std::move(events));
    return threads;
}

class ScriptedCapture {
public:
    EventStretch stretch;

    CaptureSnapshot Snapshot() const {
        return {stretch.endNs, stretch.droppedEvents, stretch.statistics,
                [all = stretch](const StretchVisitor& visit) { visit(all); }};
    }

    // The current thread has lost all its events before its first, or all after its last.
    ScriptedCapture& LoseBeginning() {
        std::vector<Event>& events = Thread().events;
        events.insert(events.begin(), {events.at(0).timeNs, EventKind::Lost});
        return *this;
    }
    ScriptedCapture& LoseEnd() {
        Thread().events.push_back({stretch.endNs, EventKind::Lost});
        return *this;
    }

    // Later events go to this thread. Thread 1 is the main thread, and the others are workers.
    ScriptedCapture& On(uint32_t id) {
        while (stretch.threads.size() < id) {
            ThreadEvents& added = stretch.threads.emplace_back();
            added.id = static_cast<uint32_t>(stretch.threads.size());
            added.role = added.id == 1 ? ThreadRole::Main : ThreadRole::Worker;
        }
        m_thread = id - 1;
        return *this;
    }

    ScriptedCapture& At(double us, EventKind kind, uint64_t job = 0, std::string_view name = {}, uint64_t value = 0) {
        const auto timeNs = static_cast<int64_t>(us * 1000);
        Thread().events.push_back({timeNs, kind, InternEntry(name).id, job, value});
        stretch.endNs = std::max(stretch.endNs, timeNs);
        return *this;
    }

    ScriptedCapture& Submit(double us, uint64_t job, std::string_view name, const std::vector<uint64_t>& after = {},
                            uint64_t value = SubmitValue(QueueKind::Local, JobKind::Plain, 0, 1)) {
        At(us, after.empty() ? EventKind::SubmitReady : EventKind::Submit, job, name, value);
        for (const uint64_t prerequisite : after) At(us, EventKind::Dependency, job, {}, prerequisite);
        return *this;
    }

    ScriptedCapture& Run(double fromUs, double toUs, uint64_t job, std::string_view name = {}, uint64_t chunk = 0) {
        return At(fromUs, EventKind::Start, job, name, chunk).At(toUs, EventKind::Complete, job);
    }

    ScriptedCapture& Wait(double fromUs, double toUs, uint64_t job) {
        return At(fromUs, EventKind::WaitBegin, job).At(toUs, EventKind::WaitEnd, job);
    }

    // Only a thread's first switch needs `from`.
    ScriptedCapture& Switch(double us, uint64_t stack, uint64_t from = 0) {
        return At(us, EventKind::SwitchStack, from, {}, stack);
    }

    ThreadEvents& Thread() { return On(m_thread + 1).stretch.threads[m_thread]; }

    std::string Json() const { return Written(TraceFormat::ChromeJson); }
    std::string Compact() const { return Written(TraceFormat::Compact); }

private:
    std::string Written(TraceFormat format) const {
        std::ostringstream text;
        WriteTrace(Snapshot(), text, format);
        return text.str();
    }

    uint32_t m_thread = 0;
};

}  // namespace chika::profiler::detail
