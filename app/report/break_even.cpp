#include "report/break_even.hpp"

#include <algorithm>
#include <cmath>

namespace chika::bench {
namespace {

constexpr double kLeastEfficiency = 0.5;

double StatedTaskNs(const Case* measured) {
    return measured->work.workNs / static_cast<double>(measured->work.tasks);
}

double GranularityNs(const Case& measured) {
    return measured.wallNs.Median() * measured.threads / static_cast<double>(measured.work.tasks);
}

}  // namespace

std::optional<BreakEven> FindBreakEven(CaseList cases) {
    if (std::ranges::any_of(cases, [](const Case* each) { return !each->Efficiency() || each->work.tasks == 0; })) {
        return std::nullopt;
    }
    std::ranges::sort(cases, {}, StatedTaskNs);
    if (StatedTaskNs(cases.back()) <= 1.5 * StatedTaskNs(cases.front())) return std::nullopt;

    // If efficiency falls as tasks grow, the sweep changes something besides their size, such as a serial part.
    if (*cases.back()->Efficiency() < 0.9 * *cases.front()->Efficiency()) return std::nullopt;

    // Search from the largest tasks down, so that a small case which reaches the target by luck does not count.
    const auto fallsShort = [](const Case* each) { return *each->Efficiency() < kLeastEfficiency; };
    const auto last = std::find_if(cases.rbegin(), cases.rend(), fallsShort);
    if (last == cases.rend()) return BreakEven{BreakEven::Kind::BelowTheSweep, GranularityNs(*cases.front())};
    if (last == cases.rbegin()) return BreakEven{BreakEven::Kind::AboveTheSweep, GranularityNs(*cases.back())};

    // Interpolate in 1 / granularity. With a fixed overhead for each task, efficiency is linear in that.
    const Case& small = **last;
    const Case& large = **std::prev(last);
    const double part = (kLeastEfficiency - *small.Efficiency()) / (*large.Efficiency() - *small.Efficiency());
    return BreakEven{BreakEven::Kind::Found, 1 / std::lerp(1 / GranularityNs(small), 1 / GranularityNs(large), part)};
}

}  // namespace chika::bench
