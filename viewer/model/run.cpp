#include "model/run.hpp"

#include <chika/trace/advice.hpp>
#include <chika/trace/frames.hpp>

#include <numeric>
#include <set>

#include "model/text.hpp"

namespace chika::viewer {
namespace {

void AddTexts(Run& run) {
    std::set<std::string> characters;
    const auto fit = [&](std::string_view text) {
        std::string label = LabelFor(text);
        for (size_t start = 0, end = 0; start < label.size(); start = end) {
            for (end = start + 1; end < label.size() && IsContinuationByte(label[end]);) ++end;
            if (end - start > 1) characters.emplace(label, start, end - start);
        }
        return label;
    };
    run.title = fit(run.title.empty() ? ToUtf8(run.path.filename()) : run.title);
    run.loss = LossSentence(run.whole ? run.whole->recording.Outline() : run.trace);
    for (const SourcePlace& place : run.trace.places) fit(place.file);
    for (const std::string& name : run.trace.names) run.labels.push_back(fit(name));
    for (const Thread& thread : run.trace.threads) run.threadLabels.push_back(fit(thread.name));
    for (const std::string& warning : run.trace.warnings) run.notes.push_back(fit(warning));
    for (const std::string& limitation : Limitations(run.trace)) run.notes.push_back(fit(limitation));
    for (const std::string& character : characters) run.characters += character;
    run.neighbourhoods = FindNeighbours(run.trace);
}

void AddLanes(Run& run) {
    const std::vector<Thread>& threads = run.trace.threads;
    std::vector<bool> hasMarks(threads.size());
    for (const Note& note : run.trace.notes) hasMarks[note.thread] = true;
    for (const uint32_t index : run.races.accesses) hasMarks[run.trace.accesses[index].thread] = true;
    for (ThreadIndex index = 0; index < threads.size(); ++index) {
        const bool used = hasMarks[index] || !threads[index].rows.empty() || run.state.QueueOf(index).WasUsed();
        if (used || threads[index].role != ThreadRole::Other) run.lanes.push_back(index);
    }
    std::ranges::stable_sort(run.lanes, [&](ThreadIndex a, ThreadIndex b) { return run.LaneIsAbove(a, b); });
    for (const ThreadIndex lane : run.lanes) {
        run.longestLaneLabel = std::max(run.longestLaneLabel, run.threadLabels[lane].size());
    }
    std::vector<SliceIndex> all(run.trace.slices.size());
    std::iota(all.begin(), all.end(), 0);
    run.states = StatesOfSlices(run.trace);
    run.rows = ArrangeInRows(run.trace, run.states, all);
}

void AddMarks(Run& run) {
    const Trace& trace = run.trace;
    std::vector<std::vector<Mark>> marks(trace.threads.size());
    for (const Steal& steal : trace.steals) {
        marks[steal.thief].push_back({steal.timeNs, steal.timeNs, 1, steal.job, steal.victim, Mark::Stolen});
    }
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        const Job& job = trace.jobs[index];
        const bool failed = job.outcome == JobOutcome::Failed;
        if (job.lastSlice == kNone || (!failed && job.outcome != JobOutcome::Cancelled)) continue;
        const Slice& last = trace.slices[job.lastSlice];
        if (failed) run.failures.push_back({last.endNs, index});
        marks[last.thread].push_back(
            {last.endNs, last.endNs, 1, index, kNone, failed ? Mark::Failed : Mark::Cancelled});
    }
    const auto addMark = [&](ThreadIndex thread, int64_t timeNs, Mark::Kind kind, NameIndex text) {
        const SliceIndex slice = trace.SliceAt(thread, timeNs);
        marks[thread].push_back(
            {timeNs, timeNs, 1, slice == kNone ? kNone : trace.slices[slice].job, kNone, kind, text});
    };
    for (const Note& note : trace.notes) addMark(note.thread, note.timeNs, Mark::Noted, note.text);
    for (const uint32_t index : run.races.accesses) {
        addMark(trace.accesses[index].thread, trace.accesses[index].timeNs, Mark::Raced,
                trace.accesses[index].resource);
    }
    std::ranges::stable_sort(run.failures, {}, &Failure::timeNs);
    for (std::vector<Mark>& each : marks) {
        std::ranges::stable_sort(each, {}, &Mark::startNs);
        run.marks.emplace_back(std::move(each));
    }
}

void AddFrames(Run& run) {
    run.frames = Frames(run.trace);
    run.frameNumbers = FrameNumbers(run.trace);
    if (run.frames.empty()) return;
    std::vector<int64_t> lengthsNs;
    lengthsNs.reserve(run.frames.size());
    for (const TimeRange frame : run.frames) lengthsNs.push_back(frame.DurationNs());
    run.frameTimes = Gauge::Listing({lengthsNs.begin(), lengthsNs.end()});
    run.medianFrameNs =
        run.whole ? run.trace.medianFrame.range.DurationNs() : PercentilesOf(std::move(lengthsNs)).p50Ns;
    run.slowFrameNs = run.trace.frameBudgetNs > 0 ? run.trace.frameBudgetNs : run.medianFrameNs * 3 / 2;
    for (const TimeRange frame : run.frames) run.slowFrames += frame.DurationNs() > run.slowFrameNs ? 1 : 0;
    run.worstFrame = ChooseFrame(run.trace, "worst");
    run.worstFrameSentence = FrameSentence(run.trace, run.worstFrame);
    run.hitches = Hitches(run.trace);
}

void AddAnnotations(Run& run) {
    run.tracks = TracksOf(run.trace, run.notes);
    run.plots = PlotsOf(run.trace, run.notes);
    for (const Thread& thread : run.trace.threads) run.offCpu.push_back(TimesOffCpu(thread));
    run.races = FindRaces(run.trace);
    if (!run.races.partial.empty()) run.notes.push_back(run.races.partial);
    run.unfinished = FindUnfinished(run.trace);
}

}  // namespace

LongCapture::LongCapture(Recording opened)
    : recording(std::move(opened)),
      frames(Frames(recording.Outline())),
      frameNumbers(FrameNumbers(recording.Outline())) {
    if (frames.empty()) return;
    std::vector<int64_t> lengthsNs(frames.size());
    std::ranges::transform(frames, lengthsNs.begin(), &TimeRange::DurationNs);
    frameTimes = Gauge::Listing({lengthsNs.begin(), lengthsNs.end()});
    worstFrame = ChooseFrame(recording.Outline(), "worst");
}

size_t LongCapture::FrameNear(int64_t timeNs) const {
    const auto frame = std::ranges::upper_bound(frames, timeNs, {}, &TimeRange::endNs);
    return std::min(static_cast<size_t>(frame - frames.begin()), frames.size() - 1);
}

Run::Run(std::shared_ptr<const Trace> recorded, RunOrigin origin)
    : keptTrace(std::move(recorded)),
      trace(*keptTrace),
      path(std::move(origin.path)),
      whole(std::move(origin.whole)),
      isSimulated(origin.isSimulated),
      title(std::move(origin.title)),
      state(trace) {
    AddTexts(*this);
    AddAnnotations(*this);
    AddLanes(*this);
    AddMarks(*this);
    AddFrames(*this);
}

std::span<const Failure> Run::FailuresIn(TimeRange range) const {
    const auto first = std::ranges::lower_bound(failures, range.startNs, {}, &Failure::timeNs);
    return {first, std::ranges::upper_bound(first, failures.end(), range.endNs, {}, &Failure::timeNs)};
}

bool Run::LaneIsAbove(ThreadIndex first, ThreadIndex second) const {
    const auto rank = [&](ThreadIndex thread) {
        const ThreadRole role = trace.threads[thread].role;
        const std::string_view name = role == ThreadRole::Worker ? threadLabels[thread] : std::string_view();
        return std::tuple(role != ThreadRole::Main, role != ThreadRole::Worker, name.size(), name);
    };
    return rank(first) < rank(second);
}

}  // namespace chika::viewer
