#pragma once

#include <memory>
#include <optional>
#include <string>

#include "measure/protocol.hpp"
#include "scenario/size.hpp"

namespace chika::bench {

// A scenario at one point of its sweep, already checked. Its cases, one for each engine and thread count, are
// compared with each other.
struct Point {
    std::shared_ptr<const std::string> text;  // shared by the points of one file
    std::string source;
    std::string name;
    Parameters parameters;
    std::optional<uint32_t> threads;  // if the scenario sets a worker count
    Size size;
    double pacedNs = 0;                               // the sum of the frame periods in one repetition
    std::shared_ptr<Scenario> alreadyRead = nullptr;  // kept only where reading it again would be slow
    std::vector<Expectation> expectations{};

    Request RequestFor(std::string_view engine, uint32_t threadCount, const Calibration& calibration,
                       const Effort& effort = {}) const {
        return {*text, source, parameters, std::string(engine), threadCount, calibration, effort, alreadyRead.get()};
    }

    // Long enough that only a hang reaches it.
    double TimeoutNs(const Effort& effort, double slackNs = 60e9) const {
        constexpr double kSlowTaskNs = 20e3;
        const double repetitionNs = size.workNs + pacedNs + (size.tasks + size.dependencies + 50) * kSlowTaskNs;
        return slackNs + 10 * (effort.warmUpNs + effort.measureNs + repetitionNs * (effort.repetitions + 6));
    }
};

}  // namespace chika::bench
