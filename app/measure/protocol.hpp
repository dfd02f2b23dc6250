// The protocol by which one chikajobs-bench asks another, perhaps a much older one, to time one case. `chikajobs-bench
// measure` reads a request on stdin and writes a response on stdout. The protocol is public, and docs/commands.md
// describes it. Both sides ignore unknown keys, so the version rises only when a key changes its meaning.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "results/results.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

inline constexpr uint32_t kProtocolVersion = 1;
inline constexpr uint32_t kMaxRepetitions = 100'000;

struct Effort {
    double warmUpNs = 20e6;    // at least one repetition in any case
    uint32_t repetitions = 0;  // the samples to take, or 0 for as many as fit in `measureNs`
    double measureNs = 40e6;
    bool queueWaits = false;  // measured after the samples, in repetitions of their own
};

struct Request {
    std::string_view scenarioText;  // as the user wrote it; not owned
    std::string source;
    Parameters parameters;
    std::string engine;
    uint32_t threads = 1;
    Calibration calibration;
    Effort effort;
    Scenario* alreadyRead = nullptr;  // never sent: see AskSelf
};

enum class ResponseStatus {
    Ok,
    Refused,      // the request or its scenario cannot be read: too new for this build, or wrong
    Unsupported,  // the engine is missing, or lacks something that the scenario uses
    Failed,       // verification failed, or the child process crashed, hung or wrote an invalid response
};

struct Response {
    ResponseStatus status = ResponseStatus::Ok;
    std::string message;

    WorkDone work;
    std::optional<KernelAmounts> amounts;
    std::vector<std::string> emulated;
    // For each sample, the time of one repetition.
    std::vector<double> wallNs;
    std::vector<double> cpuNs;
    std::vector<double> busyNs;   // paced scenarios only
    std::vector<double> frameNs;  // of every timed frame, if the scenario has frames
    std::optional<Percentiles> queueWaitNs;
    Statistics statistics;

    static Response Without(ResponseStatus status, std::string message);
};

// One line of JSON, followed by the scenario's text.
std::string WriteRequest(const Request& request);
// The request points into `text`. Both readers throw InputError.
Request ReadRequest(std::string_view text);

std::string WriteResponse(const Response& response);
Response ReadResponse(std::string_view text);

}  // namespace chika::bench
