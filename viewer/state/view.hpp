// All that the user has opened, chosen and moved. It belongs to the main thread.
#pragma once

#include "model/names.hpp"
#include "state/playback.hpp"

namespace chika::viewer {

// One of the two runs that may be open.
struct Side {
    std::shared_ptr<const Run> run;
    int64_t offsetNs = 0;        // from the run's own time to the axis's
    std::vector<uint32_t> hues;  // for each name; a name has the same on both sides
    std::vector<bool> folded;    // for each thread

    // Worked out in the background, so each may be missing or a moment behind.
    std::shared_ptr<const Findings> findings;
    std::shared_ptr<const Highlight> matches;
    std::shared_ptr<const std::vector<SpeedupPoint>> speedups;
};

// A job that has not started has no slice, and a wait or a sleep has no job.
struct Selection {
    size_t side = 0;
    SliceIndex slice = kNone;
    JobIndex job = kNone;

    bool IsEmpty() const { return slice == kNone && job == kNone; }
    bool operator==(const Selection&) const = default;
};

enum class Tab : uint8_t { Summary, Playhead, Names, Compare };
enum class Colouring : uint8_t { ByName, ByState };

class View {
public:
    // Opening the same file again keeps the place. A null run closes the second side.
    void SetRun(size_t side, std::shared_ptr<const Run> run);
    size_t SideCount() const { return sides[1].run ? 2 : sides[0].run ? 1 : 0; }
    // Of both runs together, on the axis.
    TimeRange Bounds() const;

    // What tables, figures and the playback cover. None is the whole run.
    const std::optional<TimeRange>& Range() const { return m_range; }
    const std::optional<size_t>& Frame() const { return m_frame; }
    void SetRange(std::optional<TimeRange> range);
    // Zooms to a frame of the first run, and lines the other run's frame of that number up with it.
    void ChooseFrame(size_t frame);
    // Asks for the window of a long capture that has the frame at that place among all its frames.
    void GoToFrameOfCapture(size_t frame) { wantedNs = sides[0].run->whole->frames.at(frame).startNs; }
    Extents GetExtents() const;

    const Selection& Selected() const { return m_selection; }
    void SelectSlice(size_t side, SliceIndex index);
    void SelectJob(size_t side, JobIndex job);
    void Deselect() { Select({}); }
    // On the axis: all chunks and stretches of a job.
    std::optional<TimeRange> SelectedRange() const;
    void RevealSelection();
    // Back: to the last chunk of the prerequisite that ended last, or else to the job's maker. Forward: the way back
    // came, or else to the dependent or child that started first.
    void FollowDependency(Direction direction);
    void StepToMatch(Direction direction);
    size_t MatchCount() const;

    void Play();
    void Seek(double timeNs);
    void StepToEvent(Direction direction);
    void Advance(double seconds);
    bool IsMoving() const { return axis.IsMoving() || playback.IsPlaying(); }

    std::array<Side, 2> sides;
    TimeAxis axis;
    Playback playback;
    float scrollY = 0;
    bool scrollToSelection = false;  // a request to whoever lays out the lanes
    double zoomAnchor = 0.5;         // where the pointer is, as a share of the width

    std::string search;
    std::string chosenName;  // whose histogram is shown
    Tab tab = Tab::Summary;
    Colouring colouring = Colouring::ByName;
    bool showsCriticalPath = false;
    bool showsAllArrows = false;
    bool follows = false;  // the first run is replaced every moment by a running program's latest events

    // Requests to the workspace, if the first run is a window of a long capture.
    std::optional<int64_t> wantedNs;  // load the window with that time
    bool wantsWholeSummary = false;

    // Worked out in the background.
    std::shared_ptr<const RunSummary> wholeSummary;
    std::shared_ptr<const std::vector<NameRow>> names;
    std::shared_ptr<const Histogram> histogram;

private:
    void Select(Selection selection);
    void AssignHues();
    void AlignSides();

    std::optional<TimeRange> m_range;
    std::optional<size_t> m_frame;
    Selection m_selection;
    std::vector<JobIndex> m_trail;  // the jobs left by following dependencies back
};

}  // namespace chika::viewer
