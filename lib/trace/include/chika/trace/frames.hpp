#pragma once

#include <chika/trace/analysis.hpp>

#include <string_view>

namespace chika::trace {

// The frames that were recorded whole, without their pauses. A frame's number is its place here, from 0.
std::vector<TimeRange> Frames(const Trace& trace);

// `choice` is a number or "worst". Throws TraceError, saying which frames there are, if it names none.
size_t ChooseFrame(const Trace& trace, std::string_view choice);

// The time that the frame's thread spent in Wait for jobs of one name, whether it helped or not.
struct FrameWait {
    NameIndex name = 0;
    uint64_t count = 0;
    int64_t waitedNs = 0;
};

// One name's own time in a frame and in the median frame.
struct NameDifference {
    NameIndex name = 0;  // kNone: the frame's thread outside any job, scope or wait
    int64_t ownNs = 0;
    int64_t medianOwnNs = 0;
    uint64_t count = 0;
    uint64_t medianCount = 0;
    // It is on the frame's critical path, or ran on the frame's thread. Other work may have grown only because a
    // longer frame overlaps more of it.
    bool holdsFrame = false;

    int64_t ChangeNs() const { return ownNs - medianOwnNs; }
};

struct FrameAnalysis {
    size_t frame = 0;
    Analysis analysis;             // its critical path is the one that ends the frame
    std::vector<FrameWait> waits;  // the longest first
    size_t medianFrame = 0;
    int64_t medianNs = 0;
    std::vector<NameDifference> differences;  // by rise, but first the large ones that hold the frame
};

// Throws std::out_of_range if there is no such frame.
FrameAnalysis AnalyzeFrame(const Trace& trace, size_t frame);

}  // namespace chika::trace
