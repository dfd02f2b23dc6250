#pragma once

#include <chika/trace/frames.hpp>
#include <chika/trace/summary.hpp>
#include <chika/trace/unfinished.hpp>

#include <filesystem>

#include "model/hues.hpp"
#include "model/scheduler_state.hpp"
#include "model/slice_rows.hpp"
#include "model/tracks.hpp"

namespace chika::viewer {

// A moment on one thread, such as a steal or a failure. Marks that share a pixel are merged into the most serious one.
struct Mark {
    enum Kind : uint8_t { Stolen, Noted, Cancelled, Failed, Raced };

    int64_t startNs = 0;
    int64_t endNs = 0;
    uint32_t count = 1;
    JobIndex job = kNone;
    ThreadIndex victim = kNone;
    Kind kind = Stolen;
    NameIndex text = 0;  // of a note, or the resource of a race

    void Append(const Mark& later) {
        const Mark& graver = later.kind > kind ? later : *this;
        *this = {startNs, later.endNs, count + later.count, graver.job, graver.victim, graver.kind, graver.text};
    }
};

struct Failure {
    int64_t timeNs;  // when the job stopped
    JobIndex job;
};

// A capture that is too long to hold at once. A Run then has one window of it.
struct LongCapture {
    explicit LongCapture(Recording opened);

    // Returns the index of the frame that holds that time. In a pause it is the next frame, and after the end it is the
    // last one. The capture must have frames.
    size_t FrameNear(int64_t timeNs) const;

    Recording recording;
    std::vector<TimeRange> frames;
    std::vector<uint64_t> frameNumbers;
    Gauge frameTimes;
    size_t worstFrame = 0;
};

// Where a run came from.
struct RunOrigin {
    std::filesystem::path path{};
    std::shared_ptr<const LongCapture> whole{};  // set if the trace is one window of it
    std::string title{};                         // by default the name of the file
    bool isSimulated = false;
};

// A trace, with the indexes that make it quick to draw. It never changes, so jobs may read it while the main thread
// draws.
struct Run {
    explicit Run(Trace recorded, std::filesystem::path file = {})
        : Run(std::make_shared<const Trace>(std::move(recorded)), RunOrigin{std::move(file)}) {}
    Run(std::shared_ptr<const Trace> recorded, RunOrigin origin);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    std::string_view LabelOf(JobIndex job) const { return labels[trace.jobs[job].name]; }
    std::span<const Failure> FailuresIn(TimeRange range) const;
    // Gives the order of the lanes: the main thread, the workers by number, and then the other threads.
    bool LaneIsAbove(ThreadIndex first, ThreadIndex second) const;

    std::shared_ptr<const Trace> keptTrace;
    const Trace& trace;
    std::filesystem::path path;
    std::shared_ptr<const LongCapture> whole;  // null unless the trace is one window of it
    bool isSimulated;

    // These texts are ready to be drawn: each is one line, without control characters.
    std::string title;
    std::string loss;                 // empty unless events were lost, or the file is cut off
    std::vector<std::string> labels;  // for each name
    std::vector<std::string> threadLabels;
    size_t longestLaneLabel = 0;     // in bytes
    std::vector<std::string> notes;  // what was skipped, and what the trace cannot tell
    std::string characters;          // the non-ASCII characters in those texts, which the font must have

    std::vector<Neighbourhood> neighbourhoods;
    std::vector<ThreadIndex> lanes;  // the threads worth showing, the main one first
    std::vector<SliceState> states;
    SliceRows rows;
    std::vector<SummaryTree<std::vector<Mark>>> marks;  // for each thread
    std::vector<Failure> failures;                      // by time
    std::vector<TimeRange> frames;
    std::vector<uint64_t> frameNumbers;
    Gauge frameTimes;
    int64_t medianFrameNs = 0;
    int64_t slowFrameNs = 0;  // a longer frame is a hitch
    size_t slowFrames = 0;    // how many of `frames` are longer
    size_t worstFrame = 0;
    std::vector<Track> tracks;
    std::vector<Plot> plots;
    std::vector<SpanRow> offCpu;  // for each thread
    // The texts in these must go through LabelFor before they are drawn.
    std::vector<Hitch> hitches;
    RaceReport races;
    UnfinishedWork unfinished;
    std::string worstFrameSentence;
    SchedulerState state;
};

}  // namespace chika::viewer
