#include <chika/trace/recording.hpp>

#include "analysis/frame_list.hpp"
#include "reading/byte_source.hpp"
#include "reading/from_timeline.hpp"
#include "reading/read_json.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

namespace chika::trace {
namespace detail {
namespace {

using profiler::detail::CaptureIndex;
using profiler::detail::CaptureParser;

constexpr WindowSizes kInOnePiece{.whole = UINT64_MAX};

void CheckParsed(const CaptureParser& parser) {
    if (!parser.Error().empty()) throw TraceError(parser.Error());
    if (!parser.HasBegun()) throw TraceError("the capture is cut off within its first bytes");
}

void RefuseFrameMark(const ReadOptions& options) {
    if (!options.frameMark.empty())
        throw TraceError("a .chika capture takes its frames from FrameMark(), not from a name");
}

// A capture that is gzipped, or that comes through a pipe, cannot be read again later. Its bytes are kept in memory.
bool CanStayInFile(const std::filesystem::path& path, std::istream& file) {
    if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return false;
    std::string start(profiler::detail::kCompactSignature.size(), '\0');
    file.read(start.data(), std::ssize(start));
    file.clear();
    file.seekg(0);
    return start == profiler::detail::kCompactSignature;
}

}  // namespace
}  // namespace detail

Recording::Recording(const std::filesystem::path& path, const ReadOptions& options, WindowSizes sizes)
    : m_sizes(sizes) {
    try {
        std::error_code unknown;
        if (std::filesystem::is_directory(path, unknown)) throw TraceError("it is a folder");
        auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
        if (!*file) throw TraceError(std::generic_category().message(errno));
        if (!detail::CanStayInFile(path, *file)) {
            Open(*file, options);
            return;
        }
        detail::RefuseFrameMark(options);
        detail::CaptureParser parser;
        parser.Scan(std::move(file), std::filesystem::file_size(path, unknown), [&](uint64_t position) {
            if (options.progress && !options.progress(position)) throw TraceError(detail::kReadingWasCancelled);
            return true;
        });
        detail::CheckParsed(parser);
        Adopt(std::move(parser.Index()), !parser.HasEnded());
    } catch (const TraceError& error) {
        const std::u8string name = path.u8string();
        throw TraceError(std::string(name.begin(), name.end()) + ": " + error.what());
    }
}

Recording::Recording(std::istream& stream, const ReadOptions& options, WindowSizes sizes) : m_sizes(sizes) {
    Open(stream, options);
}

Recording::Recording(profiler::detail::CaptureIndex capture, WindowSizes sizes) : m_sizes(sizes) {
    Adopt(std::move(capture), /*isCutOff=*/false);
}

Recording::Recording(Trace trace) : m_outline(std::make_shared<Trace>(std::move(trace))) {}

void Recording::Open(std::istream& stream, const ReadOptions& options) {
    detail::ByteSource source(stream, options);
    if (!detail::IsCompactCapture(source.PeekBlock())) {
        m_outline = std::make_shared<Trace>(detail::ReadJson(source, options));
        return;
    }
    detail::RefuseFrameMark(options);
    detail::CaptureParser parser;
    for (std::string_view block = source.NextBlock(); !block.empty() && parser.Error().empty();) {
        parser.Append(block);
        block = source.NextBlock();
    }
    detail::CheckParsed(parser);
    Adopt(std::move(parser.Index()), !parser.HasEnded() || source.WasCutOff());
}

void Recording::Adopt(profiler::detail::CaptureIndex capture, bool isCutOff) {
    m_marks = capture.NumberedMarks();
    m_capture = std::make_shared<detail::CaptureIndex>(std::move(capture));
    m_isCutOff = isCutOff;
    const TimeRange all{m_capture->StartNs(), m_capture->DurationNs()};
    if (m_capture->EventCount() <= m_sizes.whole) {
        m_outline = std::make_shared<Trace>(Decode(all, m_sizes));
        return;
    }

    // The slices of the last moment tell whether the last frame was still running.
    Trace outline = Decode({all.endNs, all.endNs}, {.margin = 0, .whole = 0});
    outline.frameMarks = outline.frameEnds = {};
    outline.frameNumbers = {};
    for (const auto& [timeNs, number, thread, isEnd] : m_marks) {
        (isEnd ? outline.frameEnds : outline.frameMarks).push_back(timeNs);
        if (!isEnd && number != 0) outline.frameNumbers[timeNs] = number - 1;
    }
    if (!m_marks.empty()) outline.frameThread = detail::ThreadWithId(outline, m_marks.back().thread);
    outline.activity = all;
    outline.complete = {m_capture->Complete().startNs, m_capture->Complete().endNs};
    if (const detail::FrameList frames(outline); !frames.all.empty()) {
        const TimeRange range = frames.all[frames.median];
        m_medianFrame = {std::make_shared<Trace>(Decode(range, m_sizes)), range, frames.numbers[frames.median]};
    }
    m_outline = std::make_shared<Trace>(std::move(outline));
}

Trace Recording::Decode(TimeRange range, WindowSizes sizes) const {
    const profiler::detail::EventWindow window = m_capture->Load({range.startNs, range.endNs}, sizes, m_marks);
    if (!window.error.empty()) throw TraceError(window.error);
    detail::Draft draft = detail::DraftOf(window, m_medianFrame.trace.get());
    draft.trace.cutOff = m_isCutOff;
    draft.trace.durationNs = m_capture->DurationNs();
    Trace trace = detail::CompleteDraft(std::move(draft));
    trace.isWindow = m_capture->EventCount() > sizes.whole;
    // Work that began long before this part is loaded with it, but the time in between must not be shown or analysed.
    if (trace.isWindow || m_capture->StartNs() > 0) trace.activity = trace.activity.Within(trace.complete);
    trace.medianFrame = m_medianFrame;
    trace.frameBudgetNs = m_outline ? m_outline->frameBudgetNs : 0;
    if (trace.frameThread == kNone && !m_marks.empty())
        trace.frameThread = detail::ThreadWithId(trace, m_marks.back().thread);
    return trace;
}

std::vector<TimeRange> Recording::Windows(TimeRange range) const {
    if (!IsLong()) return {range};
    std::vector<TimeRange> windows;
    for (const auto [startNs, endNs] : m_capture->Windows({range.startNs, range.endNs}, m_sizes))
        windows.push_back({startNs, endNs});
    return windows;
}

std::shared_ptr<const Trace> Recording::Load(TimeRange range) const {
    return IsLong() ? std::make_shared<Trace>(Decode(range, m_sizes)) : m_outline;
}

Recording::LoadedFrame Recording::LoadFrame(size_t frame) const {
    if (!IsLong()) return {m_outline, frame};
    const TimeRange wanted = Frames(*m_outline).at(frame);
    TimeRange range = wanted;
    for (const TimeRange window : Windows(m_outline->complete)) {
        if (window.Within(wanted).DurationNs() > 0)
            range = {std::min(range.startNs, window.startNs), std::max(range.endNs, window.endNs)};
    }
    LoadedFrame loaded{Load(range)};
    // Events that share a time are moved apart by a few nanoseconds when they are decoded, so the edges may differ.
    loaded.frame = detail::FrameList(*loaded.trace).FrameAt(wanted.startNs + wanted.DurationNs() / 2);
    if (loaded.frame == kNone) throw TraceError("the capture is damaged: its list of frames does not match its events");
    return loaded;
}

Trace ReadTrace(std::istream& stream, const ReadOptions& options) {
    return Recording(stream, options, detail::kInOnePiece).TakeWhole();
}

Trace ReadTrace(const std::filesystem::path& path, const ReadOptions& options) {
    return Recording(path, options, detail::kInOnePiece).TakeWhole();
}

Trace TraceOf(const profiler::CaptureSnapshot& snapshot) {
    return Recording(profiler::detail::IndexOf(snapshot), detail::kInOnePiece).TakeWhole();
}

}  // namespace chika::trace
