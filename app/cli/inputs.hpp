// Turns command-line arguments into checked values and scenarios. Every function here may throw InputError.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "measure/point.hpp"
#include "scenario/parameters.hpp"

namespace chika::bench {

// The files that ship with the program.
std::vector<std::string> ShippedScenarios();

// The files that SCENARIO arguments stand for, each once: a file, a folder of them, or the name of one that ships.
std::vector<std::string> FindScenarios(std::span<const std::string> arguments);

// Reads a JSON file. A trace is rejected with a specific message, since the parser could only say that it is not
// `what`.
std::string ReadDocument(const std::string& path, std::string_view what);

// From --set options.
std::vector<Sweep> ParseSettings(std::span<const std::string> options);

// Every point of every file, each read and checked. A setting must name a parameter of at least one file.
std::vector<Point> LoadPoints(std::span<const std::string> files, std::span<const Sweep> settings);

// A whole number from 1 to `most`. `option` is for the message.
uint32_t ParseCount(std::string_view option, std::string_view text, uint32_t most);
// From options such as "1,2": each value once, in the order given.
std::vector<uint32_t> ParseThreads(std::span<const std::string> options);
// Parses engine names like ParseThreads. "all" stands for every engine in this build, and "peers" for the third-party
// ones.
std::vector<std::string> ParseEngines(std::span<const std::string> options);
// Converts "5%" to 0.05. The percent sign is required, since a bare 0.5 could mean either 0.5% or 50%.
double ParsePercentage(std::string_view option, std::string_view text);
// Resolves the path of a program. A file in the working folder takes precedence over a program on the PATH.
std::string FindProgram(const std::string& argument);
// Reads the calibration from a results file, or measures a new one if `path` is empty.
Calibration CalibrationFrom(const std::string& path);
// The position of `text` among `words`. `what` is for the message.
size_t FindWord(std::string_view what, std::string_view text, std::span<const std::string_view> words);
template <class Enum>
Enum ParseWord(std::string_view what, std::string_view text, std::span<const std::string_view> words) {
    return static_cast<Enum>(FindWord(what, text, words));
}
// "2/8"
Shard ParseShard(std::string_view text);

}  // namespace chika::bench
