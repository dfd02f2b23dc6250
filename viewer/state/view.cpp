#include "state/view.hpp"

#include "model/text.hpp"

namespace chika::viewer {
namespace {

TimeRange Shifted(TimeRange range, int64_t byNs) {
    return {range.startNs + byNs, range.endNs + byNs};
}

JobIndex JobBefore(const Trace& trace, JobIndex index) {
    const std::span<const JobIndex> prerequisites = trace.prerequisites[index];
    const Job& job = trace.jobs[index];
    if (prerequisites.empty()) return job.parent != kNone ? job.parent : job.scheduledBy;
    return std::ranges::max(prerequisites, {}, [&](JobIndex each) { return trace.jobs[each].finishNs; });
}

JobIndex JobAfter(const Trace& trace, JobIndex index) {
    const std::span<const JobIndex> next =
        trace.dependents[index].empty() ? trace.children[index] : trace.dependents[index];
    if (next.empty()) return kNone;
    return std::ranges::min(next, {}, [&](JobIndex each) {
        return std::pair(trace.jobs[each].firstSlice == kNone, trace.StartNs(trace.jobs[each]));
    });
}

}  // namespace

// Drops everything that points into the run that was on that side.
void View::Place(size_t side, std::shared_ptr<const Run> run) {
    Side placed;
    if (run) {
        const Side& old = sides[side];
        const bool sameThreads = old.run && old.run->path == run->path && old.run->threadLabels == run->threadLabels;
        placed.laneModes = sameThreads ? old.laneModes : std::vector<LaneMode>(run->trace.threads.size());
        placed.hues = m_hues.HuesFor(run->labels, run->neighbourhoods);
    }
    placed.run = std::move(run);
    sides[side] = std::move(placed);
    names = nullptr;
    histogram = nullptr;
    if (side == 0) graph = nullptr;
    if (m_selection.side == side) Deselect();
}

void View::SetRun(size_t side, std::shared_ptr<const Run> run) {
    const bool showedAll = axis.Target() == axis.Whole();
    simulation = nullptr;
    ShowSimulation();
    const bool sameFile = run && sides[side].run && run->path == sides[side].run->path;
    const bool again = sameFile && !run->whole;
    if (side == 1 || !sameFile) EndWhatIf();
    if (side == 0 && sides[0].run && sides[0].run->whole != run->whole) {
        wantsWholeSummary = false;
        wholeSummary = nullptr;
    }
    if (side == 0 && !sameFile && !sides[1].run) m_hues = {};
    Place(side, std::move(run));

    const TimeAxis place = axis;
    const std::optional<size_t> frame = m_frame;
    const std::optional<TimeRange> range = m_range;
    SetRange(std::nullopt);
    if (again) {
        if (!frame) SetRange(range);
        if (frame && *frame < sides[0].run->frames.size()) ChooseFrame(*frame);
        // The frame may have moved. Then the view goes with it, and otherwise it stays as it was.
        if (frame && m_range != range) return axis.Arrive();
        axis = place;
        axis.SetBounds(Bounds());
        if (showedAll) axis.ShowAll();
        axis.Arrive();
        return;
    }
    scrollY = 0;
    axis.ShowAll();
    axis.Arrive();
    if (side == 0) {
        chosenName.clear();
        playback = {};
        playback.SetBounds(Bounds());
        playback.Stop();
    }
    if (side == 1 && sides[1].run) tab = Tab::Compare;
    if ((tab == Tab::Compare && !sides[1].run) || (tab == Tab::Scenario && side == 0)) tab = Tab::Summary;
}

void View::ReplaceAndCompare(std::shared_ptr<const Run> run) {
    EndWhatIf();
    Place(1, sides[0].run);
    SetRun(0, std::move(run));
}

void View::ShowTab(Tab chosen) {
    tab = chosen;
    if (tab == Tab::WhatIf && !whatIf) whatIf = WhatIf{ThreadsThatRunJobs(sides[0].run->trace)};
}

void View::EndWhatIf() {
    whatIf.reset();
    simulation = nullptr;
    ShowSimulation();
    if (tab == Tab::WhatIf) tab = Tab::Summary;
}

void View::ShowSimulation() {
    const std::shared_ptr<const Run> wanted = whatIf && simulation ? simulation->run : nullptr;
    if (wanted ? wanted == sides[1].run : !ShowsSimulation()) return;
    const Interval before = axis.Target();
    const bool showedAll = before == axis.Whole();
    if (!ShowsSimulation()) m_setAside = sides[1].run;
    Place(1, wanted ? wanted : std::exchange(m_setAside, nullptr));
    AlignSides();
    if (showedAll) {
        axis.ShowAll();
    } else if (wanted && m_range && before.Contains(Interval::Of(*m_range).startNs) &&
               before.Contains(Interval::Of(*m_range).endNs)) {
        // All of the range was in view, so all of its simulation should be.
        const int64_t endNs = wanted->frames.empty() ? wanted->trace.activity.endNs : wanted->frames.back().endNs;
        if (static_cast<double>(endNs) > before.endNs) axis.Fit({m_range->startNs, endNs});
    }
    axis.Arrive();
}

size_t View::HiddenLaneCount() const {
    size_t count = 0;
    for (const Side& side : sides) count += std::ranges::count(side.laneModes, LaneMode::Hidden);
    return count;
}

void View::ShowHiddenLanes() {
    for (Side& side : sides) std::ranges::replace(side.laneModes, LaneMode::Hidden, LaneMode::Automatic);
}

std::optional<size_t> View::FrameOf(size_t side) const {
    if (!m_frame || !sides[side].run) return std::nullopt;
    const Run& run = *sides[side].run;
    // A simulation of the chosen frame holds only that frame.
    if (run.isSimulated) return run.frames.size() == 1 ? std::optional<size_t>(0) : std::nullopt;
    return *m_frame < run.frames.size() ? m_frame : std::nullopt;
}

void View::AlignSides() {
    // A simulation starts where its range does, so it is lined up already.
    if (sides[1].run && !ShowsSimulation()) {
        const Run& first = *sides[0].run;
        const Run& second = *sides[1].run;
        sides[1].offsetNs = FrameOf(1) ? first.frames[*m_frame].startNs - second.frames[*m_frame].startNs
                                       : first.trace.activity.startNs - second.trace.activity.startNs;
    }
    axis.SetBounds(Bounds());
}

TimeRange View::Bounds() const {
    const TimeRange first = sides[0].run->trace.activity;
    if (!sides[1].run) return first;
    const TimeRange second = Shifted(sides[1].run->trace.activity, sides[1].offsetNs);
    return {std::min(first.startNs, second.startNs), std::max(first.endNs, second.endNs)};
}

void View::SetRange(std::optional<TimeRange> range) {
    m_frame.reset();
    // Measuring within two frames that are lined up must not move them apart.
    if (!range) AlignSides();
    m_range = range ? std::optional(range->Within(Bounds())) : std::nullopt;
    if (m_range && m_range->DurationNs() == 0) m_range.reset();
    playback.SetBounds(m_range.value_or(Bounds()));
}

void View::ChooseFrame(size_t frame) {
    m_frame = frame;
    AlignSides();
    m_range = sides[0].run->frames[frame];
    TimeRange both = *m_range;
    if (FrameOf(1) && !ShowsSimulation()) {
        both.endNs = std::max(both.endNs, sides[1].run->frames[frame].endNs + sides[1].offsetNs);
    }
    playback.SetBounds(both);
    if (!playback.IsEngaged()) playback.Stop();
    axis.Fit(both);
}

Extents View::GetExtents() const {
    Extents extents;
    for (size_t index = 0; index < SideCount(); ++index) {
        const Side& side = sides[index];
        if (const std::optional<size_t> frame = FrameOf(index)) {
            extents[index] = {side.run, side.run->frames[*frame], frame};
        } else {
            const Trace& trace = side.run->trace;
            const TimeRange range = m_range && !side.run->isSimulated
                                        ? Shifted(*m_range, -side.offsetNs).Within(trace.activity)
                                        : DefaultRange(trace);
            extents[index] = {side.run, range, std::nullopt};
        }
    }
    return extents;
}

void View::Select(Selection selection) {
    m_selection = selection;
    m_trail.clear();
    if (selection.slice == kNone) return;
    const Run& run = *sides[selection.side].run;
    const Slice& slice = run.trace.slices[selection.slice];
    if (slice.kind <= SliceKind::Scope && !slice.neverRan) chosenName = run.labels[slice.name];
}

void View::SelectSlice(size_t side, SliceIndex index) {
    const Slice& slice = sides[side].run->trace.slices[index];
    Select({side, index, slice.kind <= SliceKind::Scope ? slice.job : kNone});
}

void View::SelectJob(size_t side, JobIndex job) {
    Select({side, sides[side].run->trace.jobs[job].firstSlice, job});
}

SourceLine View::SelectedSourceLine() const {
    if (m_selection.slice == kNone) return {};
    const Run& run = *sides[m_selection.side].run;
    const SourcePlace* place = run.trace.PlaceOf(run.trace.slices[m_selection.slice]);
    return place == nullptr ? SourceLine{} : SourceLine{PathFromUtf8(place->file), run.path.parent_path(), place->line};
}

std::optional<TimeRange> View::SelectedRange() const {
    if (m_selection.slice == kNone) return std::nullopt;
    const Side& side = sides[m_selection.side];
    const Trace& trace = side.run->trace;
    const Slice& slice = trace.slices[m_selection.slice];
    if (slice.kind != SliceKind::Job) return Shifted({slice.startNs, slice.endNs}, side.offsetNs);
    const Job& job = trace.jobs[slice.job];
    return Shifted({trace.StartNs(job), trace.slices[job.lastSlice].endNs}, side.offsetNs);
}

void View::RevealSelection() {
    if (m_selection.slice == kNone) return;
    Side& side = sides[m_selection.side];
    const Slice& slice = side.run->trace.slices[m_selection.slice];
    LaneMode& mode = side.laneModes[slice.thread];
    if (mode == LaneMode::Hidden || (mode == LaneMode::Folded && slice.depth > 0)) mode = LaneMode::Automatic;
    axis.Reveal(Shifted({slice.startNs, slice.endNs}, side.offsetNs));
    scrollToSelection = true;
}

void View::FollowDependency(Direction direction) {
    if (m_selection.IsEmpty()) return;
    const Trace& trace = sides[m_selection.side].run->trace;
    std::vector<JobIndex> trail = m_trail;
    JobIndex next = kNone;
    if (m_selection.job == kNone) {
        next = trace.slices[m_selection.slice].job;  // what a wait is for
    } else if (direction == Direction::Back) {
        next = JobBefore(trace, m_selection.job);
        trail.push_back(m_selection.job);
    } else if (trail.empty()) {
        next = JobAfter(trace, m_selection.job);
    } else {
        next = trail.back();
        trail.pop_back();
    }
    if (next == kNone) return;
    const bool toItsEnd =
        m_selection.job == kNone || (direction == Direction::Back && !trace.prerequisites[m_selection.job].empty());
    Select({m_selection.side, toItsEnd ? trace.jobs[next].lastSlice : trace.jobs[next].firstSlice, next});
    m_trail = std::move(trail);
    RevealSelection();
}

size_t View::MatchCount() const {
    size_t count = 0;
    for (const Side& side : sides) count += side.matches ? side.matches->inOrder.size() : 0;
    return count;
}

// Steps through the matches of both runs in order of time, and wraps around at the end. It starts from the selection,
// or else from the left edge of the view.
void View::StepToMatch(Direction direction) {
    using Place = std::tuple<int64_t, size_t, SliceIndex>;
    const auto placeOf = [&](size_t side, SliceIndex slice) {
        return Place{sides[side].run->trace.slices[slice].startNs + sides[side].offsetNs, side, slice};
    };
    const Place from = m_selection.slice == kNone ? Place{std::llround(axis.Target().startNs) - 1, 0, 0}
                                                  : placeOf(m_selection.side, m_selection.slice);
    const bool forward = direction == Direction::Forward;
    std::vector<Place> ahead;
    std::vector<Place> afterWrapping;
    for (size_t side = 0; side < SideCount(); ++side) {
        if (!sides[side].matches || sides[side].matches->inOrder.empty()) continue;
        const std::vector<SliceIndex>& slices = sides[side].matches->inOrder;
        const auto split = std::ranges::partition_point(slices, [&](SliceIndex slice) {
            return forward ? placeOf(side, slice) <= from : placeOf(side, slice) < from;
        });
        if (split != (forward ? slices.end() : slices.begin())) ahead.push_back(placeOf(side, split[forward ? 0 : -1]));
        afterWrapping.push_back(placeOf(side, forward ? slices.front() : slices.back()));
    }
    const std::vector<Place>& choices = ahead.empty() ? afterWrapping : ahead;
    if (choices.empty()) return;
    const auto [timeNs, side, slice] = forward ? std::ranges::min(choices) : std::ranges::max(choices);
    SelectSlice(side, slice);
    RevealSelection();
}

void View::Play() {
    if (!playback.IsEngaged()) tab = Tab::Playhead;
    playback.Play();
    if (!axis.Target().Contains(playback.PositionNs())) axis.CentreOn(playback.PositionNs());
}

void View::Seek(double timeNs) {
    if (!playback.IsEngaged()) tab = Tab::Playhead;
    const Interval bounds = Interval::Of(Bounds());
    playback.Seek(std::clamp(timeNs, bounds.startNs, bounds.endNs));
}

void View::StepToEvent(Direction direction) {
    std::vector<int64_t> times;
    for (size_t index = 0; index < SideCount(); ++index) {
        const Side& side = sides[index];
        const auto eventNs = side.run->state.EventFrom(playback.NowNs() - side.offsetNs, direction);
        if (eventNs) times.push_back(*eventNs + side.offsetNs);
    }
    playback.Pause();
    if (times.empty()) return;
    Seek(static_cast<double>(direction == Direction::Forward ? std::ranges::min(times) : std::ranges::max(times)));
    if (!axis.Target().Contains(playback.PositionNs())) axis.CentreOn(playback.PositionNs());
}

// When the playhead leaves the view, the view jumps after it. If the user was looking elsewhere, the view stays there.
void View::Advance(double seconds) {
    axis.Advance(seconds);
    const Interval page = axis.Target();
    const bool watched = page.Contains(playback.PositionNs());
    playback.Advance(seconds);
    if (!watched || page.Contains(playback.PositionNs())) return;
    axis.CentreOn(playback.PositionNs() + page.LengthNs() * 0.45);
    axis.Arrive();
}

}  // namespace chika::viewer
