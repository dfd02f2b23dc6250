#include "measure/expectations.hpp"

#include <fmt/format.h>

#include "engines/registry.hpp"
#include "scenario/words.hpp"
#include "support/duration.hpp"

namespace chika::bench {
namespace {

std::optional<double> MeasuredFor(Limit limit, const Case& measured) {
    const auto frame = [&](double FrameTimes::* time) {
        return measured.frameNs ? std::optional(*measured.frameNs.*time) : std::nullopt;
    };
    switch (limit) {
        case Limit::MinSpeedup: return measured.Speedup();
        case Limit::MinEfficiency: return measured.Efficiency();
        case Limit::MaxTime: return measured.TimeNs().Median();
        case Limit::MaxCpu: return measured.cpuNs.Median();
        case Limit::MaxOverheadPerTask: return measured.OverheadPerTaskNs();
        case Limit::MaxFrameP50: return frame(&FrameTimes::p50);
        case Limit::MaxFrameP99: return frame(&FrameTimes::p99);
        case Limit::MaxFrame: return frame(&FrameTimes::max);
        case Limit::MaxFailedJobs: return static_cast<double>(measured.work.failedTasks);
    }
    return std::nullopt;
}

Case* CaseToJudge(const Point& point, std::span<Case> cases) {
    Case* widest = nullptr;
    for (Case& measured : cases) {
        const bool belongs = measured.engine == kChikaEngine && measured.scenario == point.name &&
                             measured.parameters == point.parameters;
        if (belongs && (!widest || measured.threads > widest->threads)) widest = &measured;
    }
    return widest && widest->status == CaseStatus::Ok ? widest : nullptr;
}

}  // namespace

size_t JudgeExpectations(std::span<const Point> points, std::span<Case> cases) {
    size_t unmet = 0;
    for (const Point& point : points) {
        Case* const measured = point.expectations.empty() ? nullptr : CaseToJudge(point, cases);
        if (!measured) continue;
        for (const Expectation& expectation : point.expectations) {
            const std::optional<double> value = MeasuredFor(expectation.limit, *measured);
            if (value && (expectation.IsLeast() ? *value >= expectation.value : *value <= expectation.value)) continue;
            const auto show = [&](double number) {
                return expectation.IsTime() ? FormatDuration(number) : fmt::format("{:.4g}", number);
            };
            measured->unmet.push_back(fmt::format("expected {} {}, measured {}", WordFor(expectation.limit),
                                                  show(expectation.value), value ? show(*value) : "nothing"));
            ++unmet;
        }
    }
    return unmet;
}

}  // namespace chika::bench
