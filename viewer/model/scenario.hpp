// What the viewer needs to know about a scenario. Checking it and running it are left to chikajobs-bench.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/parameter.hpp"

namespace chika::viewer {

struct ScenarioFile {
    std::filesystem::path path;  // absolute
    std::string description{};
    // The values that the file gives each parameter. There are several if it sweeps, and the first is the default.
    std::vector<std::vector<bench::Parameter>> parameters{};
};

// Returns nothing if the file is not meant as a scenario. Throws if it is, but is not valid JSON.
std::optional<ScenarioFile> ReadScenario(const std::filesystem::path& path);

// The scenarios that are installed with the programs, sorted by name.
std::vector<ScenarioFile> ShippedScenarios();
// Returns the shipped scenario of that name, unless there is a file of that name. Any other path is returned as it is.
std::filesystem::path ResolveShippedName(const std::filesystem::path& path);

// A build of chikajobs-bench may lack some of these, and then says so.
inline constexpr const char* kEngines[] = {"chika", "tbb", "taskflow", "openmp", "mutex", "reference", "serial"};

// What the user has chosen for the next run.
struct ScenarioSettings {
    std::map<std::string, std::string> values;  // only those that were edited, so the others follow the file
    size_t engine = 0;                          // in kEngines
    uint32_t threads = 0;                       // 0 leaves the choice to the scenario or to chikajobs-bench

    // The text to show for the parameter that has those values in the file.
    std::string ValueOf(const std::vector<bench::Parameter>& inFile) const;
};

// The arguments of chikajobs-bench for exactly one case. Throws if a value would make a sweep.
std::vector<std::string> RunArguments(const ScenarioFile& file, const ScenarioSettings& settings);
// For example "chika, 4 threads, grain=64".
std::string DescribeCase(const ScenarioFile& file, const ScenarioSettings& settings, uint32_t threads);

}  // namespace chika::viewer
