// What one process measured, whichever format it wrote it in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "check/comparison.hpp"
#include "results/results.hpp"

namespace chika::bench {

struct Reading {
    std::string name;
    CaseStatus status = CaseStatus::Ok;
    std::string message{};          // why it is not Ok
    std::vector<double> samples{};  // in nanoseconds, one for each process; at least one if it is Ok
    std::string checksum{};         // of the work done; may be empty
    Calibration calibration{};
    std::string identity = name;  // what it is matched by
};

Reading ReadingOf(const Case& measured, const Calibration& calibration, Metric metric);
// Throws InputError if two cases have the same name.
std::vector<Reading> ReadingsOf(const Results& results, Metric metric, std::string_view source);

// Our results or Google Benchmark's JSON. Throws InputError.
std::vector<Reading> ReadReadings(std::string_view text, std::string_view source, Metric metric);

// The finding for a case that cannot be timed against itself, if it is such a case. One of the two may be null.
std::optional<Finding> WhyNotComparable(const Reading* baseline, const Reading* candidate);

struct MatchedReadings {
    const Reading* baseline = nullptr;
    const Reading* candidate = nullptr;

    const std::string& Name() const { return (candidate ? candidate : baseline)->name; }
};

// By identity, in the candidate's order, and then those that only the baseline has.
std::vector<MatchedReadings> Match(const std::vector<Reading>& baseline, const std::vector<Reading>& candidate);
// Throws InputError, naming a case of each side, unless some case is on both.
void RequireCommonCase(const std::vector<MatchedReadings>& matches);

}  // namespace chika::bench
