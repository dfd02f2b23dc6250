#include "results/merge.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "results/serial_time.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

void RefuseRepeatedCases(const std::vector<NamedResults>& parts) {
    std::map<std::string, const NamedResults*> holders;
    for (const NamedResults& part : parts) {
        for (const Case& measured : part.results.cases) {
            const NamedResults* const holder = holders.emplace(measured.Identity(), &part).first->second;
            if (holder == &part) continue;
            throw InputError(
                fmt::format("{} and {} both hold the case {}: only different cases can be merged; "
                            "`compare` sets two runs side by side",
                            Quoted(holder->source), Quoted(part.source), Quoted(measured.Label())));
        }
    }
}

void WarnOfMissingShards(const std::vector<NamedResults>& parts, std::vector<std::string>& warnings) {
    std::map<uint32_t, std::set<uint32_t>> indicesByCount;
    for (const NamedResults& part : parts) indicesByCount[part.results.shard.count].insert(part.results.shard.index);
    for (const auto& [count, present] : indicesByCount) {
        std::vector<uint32_t> missing;
        for (uint32_t index = 1; index <= count; ++index) {
            if (!present.contains(index)) missing.push_back(index);
        }
        if (missing.empty()) continue;
        warnings.push_back(fmt::format("the sweep is incomplete: of its {} shards, {} {} missing", count,
                                       fmt::join(missing, ", "), missing.size() == 1 ? "is" : "are"));
    }
}

void WarnOfUnlikeParts(const std::vector<NamedResults>& parts, std::vector<std::string>& warnings) {
    const NamedResults& first = parts.front();
    const auto firstUnlike = [&](auto field) {
        return std::ranges::find_if(parts,
                                    [&](const auto& part) { return part.results.*field != first.results.*field; });
    };
    const auto warnIfUnlike = [&](std::string_view what, auto field) {
        const auto other = firstUnlike(field);
        if (other == parts.end()) return;
        warnings.push_back(fmt::format("the {} differ: {} has {}, and {} has {}", what, first.source,
                                       Describe(first.results.*field), other->source, Describe(other->results.*field)));
    };
    warnIfUnlike("machines", &Results::machine);
    warnIfUnlike("builds", &Results::build);
    if (firstUnlike(&Results::calibration) != parts.end()) {
        warnings.emplace_back(
            "the calibrations differ, so times from different files are for different amounts of "
            "work: give every run the same --calibration");
    }
}

// A sweep's points are dealt to the shards round-robin, so the merged cases must be sorted back into order.
void SortIntoSweeps(std::vector<Case>& cases) {
    using Place = std::vector<std::pair<double, std::string>>;
    std::map<std::string, double> scenarios;
    std::multimap<Place, Case> sorted;
    for (Case& measured : cases) {
        Place place{{scenarios.emplace(measured.scenario, scenarios.size()).first->second, ""}};
        for (const Parameter& value : measured.parameters)
            place.emplace_back(value.Magnitude().value_or(0), value.json);
        sorted.emplace(std::move(place), std::move(measured));
    }
    std::ranges::transform(sorted, cases.begin(), [](auto& entry) { return std::move(entry.second); });
}

}  // namespace

MergedResults Merge(std::vector<NamedResults> parts) {
    std::ranges::stable_sort(parts, {}, [](const NamedResults& part) { return part.results.shard.index; });
    RefuseRepeatedCases(parts);
    MergedResults merged;
    WarnOfMissingShards(parts, merged.warnings);
    WarnOfUnlikeParts(parts, merged.warnings);

    Results& whole = merged.results = std::move(parts.front().results);
    for (size_t i = 1; i < parts.size(); ++i) {
        Results& part = parts[i].results;
        whole.interrupted |= part.interrupted;
        whole.guard.turns += part.guard.turns;
        whole.guard.busyTurns += part.guard.busyTurns;
        whole.guard.discardedTurns += part.guard.discardedTurns;
        for (const std::string& library : part.libraries) {
            if (std::ranges::count(whole.libraries, library) == 0) whole.libraries.push_back(library);
        }
        for (Case& measured : part.cases) {
            if (!measured.calibration && part.calibration != whole.calibration) measured.calibration = part.calibration;
            whole.cases.push_back(std::move(measured));
        }
    }
    if (parts.size() > 1) {
        whole.shard = {};
        SortIntoSweeps(whole.cases);
        ShareSerialTimes(whole.cases);
    }
    if (whole.interrupted) merged.warnings.emplace_back("a run was interrupted, so cases may be missing");
    return merged;
}

}  // namespace chika::bench
