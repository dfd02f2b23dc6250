// All that the user has opened, chosen and moved. It belongs to the main thread.
#pragma once

#include "model/frame_graph.hpp"
#include "model/names.hpp"
#include "model/source.hpp"
#include "model/what_if.hpp"
#include "state/playback.hpp"

namespace chika::viewer {

enum class LaneMode : uint8_t {
    Automatic,  // all its rows, unless the lanes have to shrink to fit
    Folded,     // only its top row
    Expanded,   // all its rows, even when the other lanes shrink
    Hidden,
};

// One of the two runs that may be open.
struct Side {
    std::shared_ptr<const Run> run;
    int64_t offsetNs = 0;             // add this to a time of the run to get the time on the axis
    std::vector<uint32_t> hues;       // for each name; a name has the same hue on both sides
    std::vector<LaneMode> laneModes;  // for each thread

    // These are computed in the background, so each may be missing or a moment out of date.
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

enum class Tab : uint8_t { Summary, Playhead, Names, Compare, Graph, WhatIf, Scenario };
enum class Colouring : uint8_t { ByName, ByState };

class View {
public:
    // Opening the same file again keeps the zoom and the chosen frame. A null run closes the second side.
    void SetRun(size_t side, std::shared_ptr<const Run> run);
    // Makes that run the first, and moves the one that was first to the second side.
    void ReplaceAndCompare(std::shared_ptr<const Run> run);
    size_t SideCount() const { return sides[1].run ? 2 : sides[0].run ? 1 : 0; }
    bool ShowsSimulation() const { return sides[1].run && sides[1].run->isSimulated; }
    // The time that both runs cover together, on the axis.
    TimeRange Bounds() const;

    // Showing the "What if" tab starts a simulation. It goes on in other tabs too, until EndWhatIf.
    void ShowTab(Tab chosen);
    void EndWhatIf();
    // Puts `simulation` on the second side. A recorded run that was there comes back when the simulation ends.
    void ShowSimulation();

    size_t HiddenLaneCount() const;
    void ShowHiddenLanes();

    // The part of the run that the tables, the figures and the playback cover. Without one they cover the whole run.
    const std::optional<TimeRange>& Range() const { return m_range; }
    const std::optional<size_t>& Frame() const { return m_frame; }
    // The frame on that side that is lined up with the chosen frame, if there is one.
    std::optional<size_t> FrameOf(size_t side) const;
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
    // Its file is empty if nothing is selected, or if the trace does not say where the selection was named.
    SourceLine SelectedSourceLine() const;
    // The time on the axis that the selection covers. For a job, that includes all its chunks.
    std::optional<TimeRange> SelectedRange() const;
    void RevealSelection();
    // Going back selects the prerequisite that ended last, or else the job that scheduled this one. Going forward
    // retraces those steps, and then selects the dependent or child that started first.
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
    bool shrinksLanes = true;
    std::optional<WhatIf> whatIf;
    bool follows = false;  // the first run is replaced every moment by a running program's latest events

    // Requests to the workspace, if the first run is a window of a long capture.
    std::optional<int64_t> wantedNs;  // load the window with that time
    bool wantsWholeSummary = false;

    // These are computed in the background.
    std::shared_ptr<const RunSummary> wholeSummary;
    std::shared_ptr<const std::vector<NameRow>> names;
    std::shared_ptr<const Histogram> histogram;
    std::shared_ptr<const FrameGraph> graph;
    std::shared_ptr<const WhatIfChoices> choices;
    std::shared_ptr<const Simulation> simulation;
    std::shared_ptr<const SourceExcerpt> source;

private:
    void Select(Selection selection);
    void Place(size_t side, std::shared_ptr<const Run> run);
    void AlignSides();

    HueChooser m_hues;
    std::shared_ptr<const Run> m_setAside;  // the second run, while a simulation takes its place
    std::optional<TimeRange> m_range;
    std::optional<size_t> m_frame;
    Selection m_selection;
    std::vector<JobIndex> m_trail;  // the jobs left by following dependencies back
};

}  // namespace chika::viewer
