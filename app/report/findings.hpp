// What the numbers say, in sentences. These hold users' text, which each output escapes in its own way.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "results/results.hpp"

namespace chika::bench {

// The cases of each scenario, in the order in which they first appear.
using CaseList = std::vector<const Case*>;
std::vector<CaseList> GroupByScenario(std::span<const Case> cases);
// The same for any key.
std::vector<CaseList> GroupBy(const CaseList& cases, const std::function<std::string(const Case&)>& keyOf);

// Those that were measured, and on a scheduler.
CaseList TimedOnSchedulers(CaseList cases);

// A paced case is ranked by its median frame, since its total also holds the background work that is left at the end.
bool IsRankedByFrame(const Case& measured);
double RankedNs(const Case& measured);
const Case& Fastest(const CaseList& cases);
// The fastest case, and then those that are too close to it to tell apart.
CaseList Winners(const CaseList& rivals);
// Repetitions within one process do not show how much processes differ, so this needs several of each case.
bool ShowNoise(const CaseList& cases);
// Less work is always quicker, so only cases that ask for the same work can be ranked.
bool AskForSameWork(const CaseList& cases);

// The names of the parameters whose value differs between the cases.
std::vector<std::string> SweptParameters(const CaseList& cases);

// For one scenario: the best value of each swept parameter that leaves the total work alone, such as a grain, or
// the values that cannot be told apart; the break-even of each that changes the size of tasks; and the fewest threads
// that come within 5% of the best time. Where times were simulated, also the best value by those.
std::vector<std::string> Findings(const CaseList& cases);

// A sentence for each stand-in for a missing feature, naming the engines that used it.
std::vector<std::string> NotesOnEmulation(std::span<const Case> cases);

// Reasons to doubt the results, each with what to do about it.
std::vector<std::string> Warnings(const Results& results);

}  // namespace chika::bench
