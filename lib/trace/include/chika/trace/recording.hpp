#pragma once

#include <chika/profiler/detail/capture_index.hpp>
#include <chika/trace/read.hpp>

namespace chika::trace {

using profiler::detail::WindowSizes;

// A recorded run of any length. A long .chika capture stays in its file and is decoded one window at a time. Anything
// else is held whole, as its only window. Any thread may use it, and its calls throw TraceError.
class Recording {
public:
    // A frame, and a trace that holds it.
    struct LoadedFrame {
        std::shared_ptr<const Trace> trace;
        size_t frame = 0;  // its place among Frames(*trace)
    };

    explicit Recording(const std::filesystem::path& path, const ReadOptions& options = {}, WindowSizes sizes = {});
    explicit Recording(std::istream& stream, const ReadOptions& options = {}, WindowSizes sizes = {});
    explicit Recording(profiler::detail::CaptureIndex capture, WindowSizes sizes = {});
    explicit Recording(Trace trace);

    // Gives every trace that is loaded from now on that frameBudgetNs. Call it before other threads use the recording.
    void SetFrameBudget(int64_t budgetNs) { m_outline->frameBudgetNs = budgetNs; }

    bool IsLong() const { return m_outline->isWindow; }
    // What is known of the whole run without decoding it: its length, frames, losses and warnings. That of a long
    // capture has no slices but those of its last moment.
    const Trace& Outline() const { return *m_outline; }

    // Cuts that range into pieces that are each cheap to load, at the starts of frames where it can.
    std::vector<TimeRange> Windows(TimeRange range) const;
    // That range with a margin on each side, and with all that began earlier and had not ended.
    std::shared_ptr<const Trace> Load(TimeRange range) const;
    // The window around the frame at that place among Frames(Outline()).
    LoadedFrame LoadFrame(size_t frame) const;

    // Leaves the recording empty. Only for one that is not long.
    Trace TakeWhole() && { return std::move(*m_outline); }

    // For the tools. Null unless it is a .chika capture.
    const profiler::detail::CaptureIndex* Capture() const { return m_capture.get(); }

private:
    void Open(std::istream& stream, const ReadOptions& options);
    void Adopt(profiler::detail::CaptureIndex capture, bool isCutOff);
    Trace Decode(TimeRange range, WindowSizes sizes) const;

    WindowSizes m_sizes;
    std::shared_ptr<const profiler::detail::CaptureIndex> m_capture;
    std::vector<profiler::detail::CaptureIndex::Mark> m_marks;
    bool m_isCutOff = false;
    MedianFrame m_medianFrame;
    std::shared_ptr<Trace> m_outline;
};

}  // namespace chika::trace
