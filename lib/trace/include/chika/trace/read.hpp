#pragma once

#include <chika/trace/trace.hpp>

#include <filesystem>
#include <functional>
#include <iosfwd>

namespace chika::trace {

struct ReadOptions {
    // Called often with the bytes of the input read so far. Returning false ends the reading with a TraceError.
    std::function<bool(uint64_t bytesRead)> progress;
};

// Reads Chrome Trace Event JSON, plain or gzipped, from the profiler or from another tool. A file that was cut off
// gives what it holds, with a warning. Throws TraceError for anything that is not such a trace.
Trace ReadTrace(std::istream& stream, const ReadOptions& options = {});
Trace ReadTrace(const std::filesystem::path& path, const ReadOptions& options = {});

// Whether the file is meant as a trace, and not as some other JSON document. Reads only up to its events.
bool LooksLikeTrace(const std::filesystem::path& path);

}  // namespace chika::trace
