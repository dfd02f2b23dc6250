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

// A parsed scenario file, which yields one Scenario for each point of its sweep. All functions may throw InputError.
class ScenarioFile {
public:
    // `source` is the file's path: it starts every message, and gives the name if the text has none.
    ScenarioFile(std::string_view text, std::string source);

    const std::vector<Sweep>& Sweeps() const { return m_sweeps; }
    // Returns the parameters that no "$name" refers to.
    std::vector<std::string> UnusedParameters() const;

    // Returns the points of the sweep. Each of `settings` replaces the values of the parameter that it names, and is
    // ignored if this file has no such parameter.
    std::vector<Parameters> Points(std::span<const Sweep> settings = {}) const;
    // Reads and checks the scenario at one point.
    Scenario Resolve(const Parameters& point) const;
    // Returns the mistakes at all points of the sweep, without duplicates, up to kMostErrors.
    std::vector<std::string> Errors() const;

private:
    std::string m_source;
    std::shared_ptr<const JsonDocument> m_document;
    std::vector<Sweep> m_sweeps;
};

// A scenario that has no sweep, or the first point of one.
Scenario ReadScenario(std::string_view text, std::string source = "scenario");

}  // namespace chika::bench
