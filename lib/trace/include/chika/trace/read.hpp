#pragma once

#include <chika/profiler/capture.hpp>
#include <chika/trace/trace.hpp>

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace chika::trace {

struct ReadOptions {
    // Called often with the bytes of the input read so far. Returning false ends the reading with a TraceError.
    std::function<bool(uint64_t bytesRead)> progress{};
    // Says where the frames are in a trace from another tool. It is the name of the slices that are frames, or of the
    // instant events that start them.
    std::string frameMark{};
};

// Reads all of a .chika capture, or of Chrome Trace Event JSON from any tool, plain or gzipped. A file that was cut off
// gives what it holds, with a warning. Throws TraceError for anything that is not such a trace. A Trace takes about 400
// bytes for each job, so use a Recording for a long capture.
Trace ReadTrace(std::istream& stream, const ReadOptions& options = {});
Trace ReadTrace(const std::filesystem::path& path, const ReadOptions& options = {});

// Returns the same trace as writing the snapshot to a file and reading it back would.
Trace TraceOf(const profiler::CaptureSnapshot& snapshot);

// Whether the file is meant as a trace, and not as some other JSON document. Reads only up to its events.
bool LooksLikeTrace(const std::filesystem::path& path);

}  // namespace chika::trace
