// Interprets results in sentences. They contain users' text, which each output format must escape.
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

// Returns the cases that were measured successfully, except those on the serial engine.
CaseList TimedOnSchedulers(CaseList cases);

// A paced case is ranked by its median frame, since its total also holds the background work that is left at the end.
bool IsRankedByFrame(const Case& measured);
double RankedNs(const Case& measured);
const Case& Fastest(const CaseList& cases);
// The fastest case, and then those that are too close to it to tell apart.
CaseList Winners(const CaseList& rivals);
// Whether every case ran in several processes, so that its noise can be estimated. Repetitions within one process do
// not show how much processes differ.
bool ShowNoise(const CaseList& cases);
// Less work is always quicker, so only cases that ask for the same work can be ranked.
bool AskForSameWork(const CaseList& cases);

// The names of the parameters whose value differs between the cases.
std::vector<std::string> SweptParameters(const CaseList& cases);

// Returns the findings for one scenario. For a swept parameter that leaves the total work unchanged, such as a grain,
// they name the best value or the tied values, and the best simulated value if there is one. For a parameter that
// changes the size of tasks, they give the break-even size. They also name the fewest threads that come within 5% of
// the best time.
std::vector<std::string> Findings(const CaseList& cases);

// Returns a sentence for each emulated feature, which names the engines that emulated it.
std::vector<std::string> NotesOnEmulation(std::span<const Case> cases);

// Reasons to doubt the results, each with what to do about it.
std::vector<std::string> Warnings(const Results& results);

}  // namespace chika::bench
