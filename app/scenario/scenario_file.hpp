#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/parameters.hpp"
#include "scenario/scenario.hpp"

namespace chika::bench {

class JsonDocument;

// A scenario as written, which stands for one Scenario at each point of its sweep. Everything here throws InputError.
class ScenarioFile {
public:
    // `source` is the file's path: it starts every message, and gives the name if the text has none.
    ScenarioFile(std::string_view text, std::string source);

    const std::vector<Sweep>& Sweeps() const { return m_sweeps; }
    // Parameters that no "$name" stands for.
    std::vector<std::string> UnusedParameters() const;

    // The points of the sweep, once `settings` have replaced the parameters that they name. Others are ignored.
    std::vector<Parameters> Points(std::span<const Sweep> settings = {}) const;
    // Reads and checks the scenario at one point.
    Scenario Resolve(const Parameters& point) const;
    // The mistakes at all points of the sweep, each once, and at most kMostErrors.
    std::vector<std::string> Errors() const;

private:
    std::string m_source;
    std::shared_ptr<const JsonDocument> m_document;
    std::vector<Sweep> m_sweeps;
};

// A scenario that has no sweep, or the first point of one.
Scenario ReadScenario(std::string_view text, std::string source = "scenario");

}  // namespace chika::bench
