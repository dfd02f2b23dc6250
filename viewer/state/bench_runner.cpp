#include "state/bench_runner.hpp"

#include <fstream>

#include "model/text.hpp"
#include "support/platform/process.hpp"

namespace chika::viewer {
namespace {

// Returns the program beside this one. If there is none, the bare name makes the system search the PATH.
std::filesystem::path FindBench() {
    const std::filesystem::path own = PathFromUtf8(bench::OwnProgram());
    std::filesystem::path name = "chikajobs-bench";
    if (own.extension() == ".exe") name += ".exe";
    std::error_code unknown;
    return std::filesystem::exists(own.parent_path() / name, unknown) ? own.parent_path() / name : name;
}

// The bench prints its errors last, each on a line that begins with "error: ".
std::string ComplaintOf(const bench::ProcessResult& result) {
    constexpr std::string_view kPrefix = "error: ";
    const size_t start = result.output.find(kPrefix);
    if (start == std::string::npos) return "chikajobs-bench wrote no trace. It " + result.WhyItFailed();
    std::string text = result.output.substr(start + kPrefix.size());
    std::ranges::replace(text, '\n', ' ');
    return text;
}

}  // namespace

BenchRunner::Ticket BenchRunner::NewTicket() {
    if (!m_trace) m_trace.emplace("trace.json");
    return [this, number = ++m_wanted](std::vector<std::string> arguments, trace::WindowSizes sizes) {
        return RunAndRead(std::move(arguments), sizes, number);
    };
}

trace::Recording BenchRunner::RunAndRead(std::vector<std::string> arguments, trace::WindowSizes sizes,
                                         uint64_t number) const {
    namespace fs = std::filesystem;
    constexpr double kLongestRunNs = 3600e9;
    const auto isCancelled = [&] { return m_wanted != number; };
    const fs::path trace = PathFromUtf8(m_trace->Path());
    const fs::path results = trace.parent_path() / "results.json";
    const fs::path calibration = trace.parent_path() / "calibration.json";
    fs::remove(trace);

    // Only the trace is shown, so one timed repetition is enough. Later runs reuse the first one's calibration, so
    // that they all do the same work.
    const bool isCalibrated = fs::exists(calibration);
    arguments.insert(arguments.begin(), ToUtf8(FindBench()));
    arguments.insert(arguments.end(),
                     {"--repetitions", "1", "--trace", ToUtf8(trace), isCalibrated ? "--calibration" : "--out",
                      ToUtf8(isCalibrated ? calibration : results)});
    const bench::ProcessResult result =
        bench::RunProcess(arguments, {.timeoutNs = kLongestRunNs, .collectsErrors = true, .isCancelled = isCancelled});
    if (!fs::exists(trace)) throw std::runtime_error(ComplaintOf(result));
    if (result.exitStatus != 0) throw std::runtime_error("chikajobs-bench " + result.WhyItFailed());
    if (!isCalibrated) fs::rename(results, calibration);
    return trace::Recording(trace, {[&](uint64_t) { return !isCancelled(); }}, sizes);
}

}  // namespace chika::viewer
