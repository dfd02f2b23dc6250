#include "report/conclusion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

std::vector<CaseList> GroupByEngine(const CaseList& cases) {
    return GroupBy(cases, [](const Case& measured) { return measured.engine; });
}

// "a, b and c"
std::string ListInWords(const std::vector<std::string>& items) {
    std::string text = items.front();
    for (size_t i = 1; i < items.size(); ++i) text += (i + 1 == items.size() ? " and " : ", ") + items[i];
    return text;
}

// Tells one of a scenario's cases from the others: "chika with grain=64 on 2 threads".
class CaseNamer {
public:
    explicit CaseNamer(const CaseList& cases)
        : m_swept(SweptParameters(cases)),
          m_threadsDiffer(
              std::ranges::any_of(cases, [&](const Case* each) { return each->threads != cases[0]->threads; })) {}

    std::string operator()(const Case& measured) const {
        Parameters values = measured.parameters;
        std::erase_if(values, [&](const Parameter& value) { return std::ranges::count(m_swept, value.name) == 0; });
        return measured.engine + (values.empty() ? "" : " with " + Describe(values)) +
               (m_threadsDiffer ? " on " + Counted(measured.threads, "thread") : "");
    }

private:
    std::vector<std::string> m_swept;
    bool m_threadsDiffer;
};

std::string TimeOf(const Case& measured) {
    return FormatDuration(RankedNs(measured)) + (IsRankedByFrame(measured) ? " a frame" : "");
}

std::string DescribeOnlyCase(const Case& measured) {
    const std::string start =
        fmt::format("{} takes {} on {}", measured.engine, TimeOf(measured), Counted(measured.threads, "thread"));
    if (measured.frameNs)
        return fmt::format("{}, and its worst frame {}.", start, FormatDuration(measured.frameNs->max));
    if (!measured.Speedup() || measured.engine == kSerialEngine) return start + '.';
    return fmt::format("{}, which is {:.2f} times as fast as serial.", start, *measured.Speedup());
}

std::string NameTheFastest(CaseList rivals, const CaseNamer& nameOf) {
    constexpr size_t kMostNamed = 2;
    // Sort first, because Winners keeps the order of tied cases and only the fastest of them are named.
    std::ranges::stable_sort(rivals, {}, [](const Case* each) { return RankedNs(*each); });
    const CaseList winners = Winners(rivals);
    const Case& best = *winners.front();
    if (winners.size() > 1) {
        std::vector<std::string> names;
        for (const Case* each : std::span(winners).first(std::min(winners.size(), kMostNamed)))
            names.push_back(nameOf(*each));
        if (winners.size() > kMostNamed) names.push_back(fmt::format("{} more", winners.size() - kMostNamed));
        return fmt::format("{} tie for fastest, at {} to {}.", ListInWords(names), FormatDuration(RankedNs(best)),
                           TimeOf(*winners.back()));
    }
    const char* doubt = ShowNoise(rivals) ? "" : " in this one round";
    const Case& second = *rivals[1];
    if (RankedNs(best) <= 0) return fmt::format("{} is fastest{}.", nameOf(best), doubt);
    return fmt::format("{} is fastest{}, at {}: {:.2f} times as fast as {}.", nameOf(best), doubt, TimeOf(best),
                       RankedNs(second) / RankedNs(best), nameOf(second));
}

std::string CountWins(const CaseList& cases) {
    const std::vector<CaseList> rows = GroupRivalEngines(cases);
    CaseList wins;
    for (const CaseList& rivals : rows) std::ranges::copy(Winners(rivals), std::back_inserter(wins));
    std::vector<CaseList> engines = GroupByEngine(wins);
    std::ranges::stable_sort(engines, std::greater(), [](const CaseList& won) { return won.size(); });
    std::vector<std::string> counts;
    counts.reserve(engines.size());
    for (const CaseList& won : engines) {
        counts.push_back(
            fmt::format("{}{} in {}", won.front()->engine, counts.empty() ? " is fastest or tied" : "", won.size()));
    }
    return fmt::format("Of {}, {}.", Counted(rows.size(), "combination"), ListInWords(counts));
}

std::string DescribeRange(const CaseList& cases, const CaseNamer& nameOf) {
    const bool bySpeedup = !IsRankedByFrame(*cases[0]) &&
                           std::ranges::all_of(cases, [](const Case* each) { return each->Speedup().has_value(); });
    const auto figure = [&](const Case* each) { return bySpeedup ? *each->Speedup() : RankedNs(*each); };
    const auto show = [&](const Case* each) {
        return fmt::format("{} for {}", bySpeedup ? fmt::format("{:.2f}x", figure(each)) : TimeOf(*each),
                           nameOf(*each));
    };
    const auto [least, most] = std::ranges::minmax(cases, {}, figure);
    return fmt::format("The {} ranges from {} to {}.", bySpeedup ? "speedup" : "time", show(least), show(most));
}

}  // namespace

std::vector<CaseList> GroupRivalEngines(const CaseList& cases) {
    return GroupBy(cases,
                   [](const Case& each) { return fmt::format("{} {}", Describe(each.parameters), each.threads); });
}

std::string Conclusion(const CaseList& cases) {
    CaseList timed = TimedOnSchedulers(cases);
    if (timed.empty())
        std::ranges::copy_if(cases, std::back_inserter(timed),
                             [](const Case* each) { return each->status == CaseStatus::Ok; });
    if (timed.empty()) return "No case was timed.";
    if (timed.size() == 1) return DescribeOnlyCase(*timed.front());

    const CaseNamer nameOf(timed);
    const std::vector<CaseList> engines = GroupByEngine(timed);
    if (!AskForSameWork(timed)) return engines.size() > 1 ? CountWins(timed) : DescribeRange(timed, nameOf);
    if (engines.size() == 1) return NameTheFastest(timed, nameOf);
    // Each engine is represented by its own best settings.
    CaseList champions;
    for (const CaseList& ofEngine : engines) champions.push_back(&Fastest(ofEngine));
    return NameTheFastest(champions, nameOf);
}

}  // namespace chika::bench
