#include "scenario/frame_pattern.hpp"

#include <fmt/format.h>

#include "support/random.hpp"

namespace chika::bench {
namespace {

constexpr uint32_t kMostStages = 5;
// Half of the stages are one job. The others are several smaller jobs side by side.
constexpr uint32_t kFewestSideBySide = 4;
constexpr uint32_t kMostSideBySide = 16;
constexpr double kSideBySideShareOfWork = 25.0 / 130;
constexpr double kShareThatWaitsForAnother = 0.3;

}  // namespace

std::vector<Node> MakeFrameNodes(const Step& step, uint32_t systems, uint64_t seed) {
    Random random(HashText(seed, step.id));
    const auto between = [&](uint32_t least, uint32_t most) { return least + random.Below(most - least + 1); };
    std::vector<Node> nodes;
    const auto addStage = [&](const std::string& name, uint32_t jobs, const std::vector<uint32_t>& after) {
        Work work = step.work;
        if (jobs > 1) work.timeNs *= kSideBySideShareOfWork;
        std::vector<uint32_t> stage;
        while (stage.size() < jobs) {
            stage.push_back(static_cast<uint32_t>(nodes.size()));
            nodes.push_back({.id = std::to_string(nodes.size()),
                             .name = name,
                             .work = work,
                             .traits = step.traits,
                             .after = after,
                             .lock = step.lock});
        }
        return stage;
    };

    const std::vector<uint32_t> input = addStage("Input", 1, {});
    std::vector<std::vector<uint32_t>> lastStages;
    std::vector<uint32_t> ends;
    for (uint32_t system = 0, count = between(systems - systems / 4, systems + systems / 4); system < count; ++system) {
        const bool waitsForAnother = system != 0 && random.Fraction() < kShareThatWaitsForAnother;
        std::vector<uint32_t> before = waitsForAnother ? lastStages[random.Below(system)] : input;
        for (uint32_t stage = 0, stages = between(1, kMostStages); stage < stages; ++stage) {
            const uint32_t jobs = random.Below(2) == 0 ? 1 : between(kFewestSideBySide, kMostSideBySide);
            before = addStage(fmt::format("System {}.{}", system + 1, stage + 1), jobs, before);
        }
        ends.insert(ends.end(), before.begin(), before.end());
        lastStages.push_back(std::move(before));
    }
    addStage("Present", 1, ends);
    return nodes;
}

}  // namespace chika::bench
