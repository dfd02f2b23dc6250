#include "results/serial_time.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace chika::bench {
namespace {

// The comparison has a tolerance, because each step's work is rounded to whole iterations.
bool DoEqualWork(const Case& a, const Case& b) {
    const auto near = [](double x, double y) { return std::abs(x - y) <= 0.001 * x; };
    return a.scenario == b.scenario && a.IsPaced() == b.IsPaced() && std::ranges::equal(*a.amounts, *b.amounts, near);
}

void ShareMiddleTime(std::span<Case*> equals) {
    std::ranges::sort(equals, {}, &Case::serialNs);
    const double serialNs = *equals[equals.size() / 2]->serialNs;
    const auto source = std::ranges::find_if(
        equals, [&](const Case* other) { return other->engine == kSerialEngine && other->serialNs == serialNs; });
    for (Case* measured : equals) {
        measured->serialNs = serialNs;
        if (measured->engine != kSerialEngine || source == equals.end()) continue;
        // Paced cases share only the busy time. Their wall and CPU times include the pauses, which may differ.
        measured->busyNs = (*source)->busyNs;
        if (measured->IsPaced()) continue;
        measured->wallNs = (*source)->wallNs;
        measured->cpuNs = (*source)->cpuNs;
    }
}

}  // namespace

void ShareSerialTimes(std::span<Case> cases) {
    std::vector<Case*> known;
    for (Case& measured : cases) {
        if (measured.amounts && measured.serialNs) known.push_back(&measured);
    }
    std::ranges::sort(known, {}, [](const Case* measured) {
        return std::tuple(std::string_view(measured->scenario), measured->IsPaced(), *measured->amounts);
    });
    for (auto first = known.begin(); first != known.end();) {
        const auto last = std::find_if(first, known.end(), [&](Case* other) { return !DoEqualWork(**first, *other); });
        ShareMiddleTime({first, last});
        first = last;
    }
}

}  // namespace chika::bench
