// What one process measured, whichever format it wrote it in.
#pragma once

#include <span>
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
    std::string work{};             // tells one workload from another; empty if that is not known
    Calibration calibration{};
    std::string identity = name;  // the key that matches it with a reading of the other side
};

Reading ReadingOf(const Case& measured, const Calibration& calibration, Metric metric);

// Returns a reading that counts the frames over the budget. Its name is `prefix` followed by kMissedFrames.
Reading MissedFramesOf(std::span<const double> framesNs, double budgetNs, const std::string& prefix);

// What a file holds.
struct StoredRun {
    std::vector<Reading> readings;
    RunOrigin origin{};
    std::string machine{};
    std::string build{};
    bool interrupted = false;
    std::vector<std::string> warnings{};  // reasons to doubt its figures, such as a busy machine
};

// Throws InputError if two cases have the same name.
StoredRun StoredRunOf(const Results& results, std::string_view source, Metric metric);
// Our results or Google Benchmark's JSON. Throws InputError.
StoredRun ReadStoredRun(std::string_view text, std::string_view source, Metric metric);

// Returns a finding that says why the two readings cannot be compared, or nullopt if they can. One of them may be null.
std::optional<Finding> WhyNotComparable(const Reading* baseline, const Reading* candidate);

struct MatchedReadings {
    const Reading* baseline = nullptr;
    const Reading* candidate = nullptr;

    const std::string& Name() const { return (candidate ? candidate : baseline)->name; }
};

// Pairs the readings by identity. They come in the candidate's order, followed by those that only the baseline has.
std::vector<MatchedReadings> Match(const std::vector<Reading>& baseline, const std::vector<Reading>& candidate);
// Throws InputError if the pattern leaves none.
void KeepOnly(const NamePattern& pattern, std::vector<MatchedReadings>& matches);
// Throws InputError, naming a case of each side, unless some case is on both.
void RequireCommonCase(const std::vector<MatchedReadings>& matches);

}  // namespace chika::bench
