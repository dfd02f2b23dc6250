#pragma once

#include <chika/profiler/detail/capture_index.hpp>
#include <chika/trace/read.hpp>

namespace chika::trace {

using profiler::detail::WindowSizes;

// A recorded run of any length. A long .chika capture stays in its file and is decoded one window of time at a time.
// Any other input is loaded completely, as a single window. Any thread may use a Recording. Its functions report errors
// by throwing TraceError.
class Recording {
public:
    // A frame, and a trace that holds it.
    struct LoadedFrame {
        std::shared_ptr<const Trace> trace;
        size_t frame = 0;  // its index in Frames(*trace)
    };

    explicit Recording(const std::filesystem::path& path, const ReadOptions& options = {}, WindowSizes sizes = {});
    explicit Recording(std::istream& stream, const ReadOptions& options = {}, WindowSizes sizes = {});
    explicit Recording(profiler::detail::CaptureIndex capture, WindowSizes sizes = {});
    explicit Recording(Trace trace);

    // Sets frameBudgetNs in every trace that is loaded from now on. Call it before other threads use the recording.
    void SetFrameBudget(int64_t budgetNs) { m_outline->frameBudgetNs = budgetNs; }

    bool IsLong() const { return m_outline->isWindow; }
    // Returns what is known about the whole run without decoding it: its length, frames, losses and warnings. For a
    // long capture, the outline has only the slices at the very end.
    const Trace& Outline() const { return *m_outline; }

    // Cuts that range into pieces that are each cheap to load, at the starts of frames where it can.
    std::vector<TimeRange> Windows(TimeRange range) const;
    // Loads that range with a margin on each side, and with all work that began earlier and was still unfinished.
    std::shared_ptr<const Trace> Load(TimeRange range) const;
    // Loads the window around one frame. `frame` is an index into Frames(Outline()).
    LoadedFrame LoadFrame(size_t frame) const;

    // Moves the trace out, which leaves the recording empty. Use it only if IsLong() is false.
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
