#pragma once

#include <string>
#include <string_view>

#include "results/results.hpp"
#include "support/json.hpp"
#include "support/json_writer.hpp"

namespace chika::bench {

inline constexpr std::string_view kResultsFormat = "chikajobs-results";
inline constexpr uint32_t kResultsVersion = 1;

std::string WriteResults(const Results& results);
// Ignores keys that it does not know, so that adding one needs no new version. Throws InputError.
Results ReadResults(std::string_view text, std::string_view source);

// The parts of the format that measure/protocol.hpp uses too.
void WriteCalibration(JsonWriter& json, const Calibration& calibration);
Calibration ReadCalibration(JsonValue object);
void WritePercentiles(JsonWriter& json, const Percentiles& times);
Percentiles ReadPercentiles(JsonValue object);
void WriteStatistics(JsonWriter& json, const Statistics& statistics);
Statistics ReadStatistics(JsonValue object);
// These write members into the JSON object that is currently open, and read them back.
void WriteWorkDone(JsonWriter& json, const WorkDone& work);
WorkDone ReadWorkDone(JsonValue object);
void WriteHowItRan(JsonWriter& json, const std::optional<KernelAmounts>& amounts,
                   const std::vector<std::string>& emulated);
void ReadHowItRan(JsonValue object, std::optional<KernelAmounts>& amounts, std::vector<std::string>& emulated);
std::vector<double> ReadTimes(JsonValue list);

}  // namespace chika::bench
