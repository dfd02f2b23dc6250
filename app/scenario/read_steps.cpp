#include "scenario/read_steps.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "scenario/frame_pattern.hpp"
#include "scenario/order.hpp"
#include "scenario/patterns.hpp"
#include "scenario/size.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr uint32_t kDefaultChunks = 64;
constexpr double kMaxLognormalSpread = 4;

Work ReadWork(JsonValue value, const Bindings& bindings) {
    if (!value.Is(JsonKind::Object)) return {.timeNs = ReadDuration(value)};
    Fields fields(value, kWorkKeys, bindings);
    Work work{.timeNs = ReadDuration(fields.Require("time", "work"))};
    fields.ReadWord("kernel", work.kernel);
    // A fixed cost may have a spread, which it ignores, so that "distribution" can be swept.
    const bool saysDistribution = fields.HasUnread("distribution");
    fields.ReadWord("distribution", work.distribution);
    if (const auto spread = saysDistribution ? fields.Find("spread") : std::nullopt) {
        const double most = work.distribution == Distribution::Uniform ? 1 : kMaxLognormalSpread;
        work.spread = spread->AsNumber();
        if (work.spread < 0 || work.spread > most) spread->Fail(fmt::format("must be from 0 to {}", most));
    }
    fields.RefuseTheRest("work without a \"distribution\"");
    return work;
}

// The keys that steps and nodes share, but for "after".
template <class Item>
void ReadTask(Fields& fields, Item& item) {
    if (const auto id = fields.Find("id")) item.id = UnescapeDollar(ReadId(*id));
    if (const auto work = fields.Find("work")) item.work = ReadWork(*work, fields.GetBindings());
    fields.Read("name", item.name);
    fields.ReadWord("target", item.traits.target);
    fields.ReadWord("priority", item.traits.priority);
    fields.ReadWord("failurePolicy", item.traits.failurePolicy);
    fields.Read("fail", item.traits.fail);
}

// Reads a list of steps or nodes with `readItem`, then links them by id and sorts them.
template <class Item, class ReadItem>
std::vector<Item> ReadGraph(JsonValue list, Words keys, std::string_view noun, const Bindings& bindings,
                            const ReadItem& readItem) {
    if (list.AsArray().Size() == 0) list.Fail("the list is empty");
    if (list.Size() > kMaxLiveJobs) list.Fail("the list is longer than the limit of " + FormatCount(kMaxLiveJobs));
    std::vector<Item> items;
    std::vector<JsonValue> places;
    std::vector<std::optional<JsonValue>> afterLists;
    items.reserve(list.Size());  // the table of ids points into the items
    IdTable ids(noun, list.Size());

    for (const JsonValue entry : list) {
        Fields fields(bindings.Resolve(entry), keys, bindings);
        places.push_back(entry);
        afterLists.push_back(fields.Find("after"));
        const Item& item = items.emplace_back(readItem(fields));
        if (!item.id.empty()) ids.Add(item.id, static_cast<uint32_t>(items.size() - 1), entry);
    }
    for (size_t i = 0; i < items.size(); ++i) {
        const auto link = [&](JsonValue id) {
            items[i].after.push_back(ids.Find(UnescapeDollar(ReadId(bindings.Resolve(id))), id));
        };
        if (!afterLists[i]) continue;
        if (!afterLists[i]->Is(JsonKind::Array)) {
            link(*afterLists[i]);
            continue;
        }
        items[i].after.reserve(afterLists[i]->Size());
        for (const JsonValue id : *afterLists[i]) link(id);
    }
    SortByDependency(items, places);
    return items;
}

void ReadNodes(JsonValue list, const Bindings& bindings, Step& step) {
    step.nodes = ReadGraph<Node>(list, kNodeKeys, "node of this step", bindings, [&](Fields& fields) {
        Node node;
        node.work = step.work;
        node.traits = step.traits;
        ReadTask(fields, node);
        return node;
    });
}

void ReadPattern(Fields& fields, Step& step, std::string_view owner, uint64_t seed) {
    if (step.pattern == Pattern::Frame) {
        const auto systems = static_cast<uint32_t>(fields.Require("width", owner).AsCount(1, kMaxFrameSystems));
        step.nodes = MakeFrameNodes(step, systems, seed);
        step.pattern.reset();
        return;
    }
    const auto size = [](JsonValue value) { return static_cast<uint32_t>(value.AsCount(1, kMaxLiveJobs)); };
    if (step.pattern == Pattern::Fft) {
        const JsonValue width = fields.Require("width", owner);
        step.width = size(width);
        if (!std::has_single_bit(step.width)) width.Fail("the width of an fft must be a power of two");
        step.depth = FftStages(step.width) + 1;
        fields.ReadCount("depth", step.depth, 1, kMaxLiveJobs);
        return;
    }
    step.depth = size(fields.Require("depth", owner));
    if (step.pattern == Pattern::Tree) {
        step.width = kMaxLiveJobs;
        fields.ReadCount("fanout", step.fanout, 1, kMaxFanout);
    }
    if (step.pattern == Pattern::Chain || step.pattern == Pattern::Tree) {
        fields.ReadCount("width", step.width, 1, kMaxLiveJobs);
    } else {
        step.width = size(fields.Require("width", owner));
    }
    if (step.pattern == Pattern::Random) fields.ReadCount("degree", step.degree, 0, kMaxLiveJobs);
}

void ReadDag(Fields& fields, Step& step, uint64_t seed) {
    if (const auto prebuilt = fields.Find("prebuilt")) {
        step.prebuilt = prebuilt->AsBool();
        if (step.prebuilt && step.background)
            prebuilt->Fail("a prebuilt graph runs once at a time, so not in the background");
    }
    std::string owner = "a dag that has \"nodes\"";
    if (const auto nodes = fields.Find("nodes")) {
        ReadNodes(*nodes, fields.GetBindings(), step);
    } else {
        step.pattern = ReadWord<Pattern>(fields.Require("pattern", "a dag without \"nodes\""));
        owner = fmt::format("the pattern {}", WordFor(*step.pattern));
        ReadPattern(fields, step, owner, seed);
    }
    fields.RefuseTheRest(owner);
}

void ReadGrain(Fields& fields, Step& step) {
    const std::optional<JsonValue> grain = fields.Find("grain");
    if (!grain) {
        step.grain = (step.count - 1) / kDefaultChunks + 1;
    } else if (!grain->Is(JsonKind::String)) {
        step.grain = std::max(static_cast<uint32_t>(grain->AsCount(0, UINT32_MAX)), 1U);
    } else if (SameWord(grain->AsString(), "auto")) {
        step.autoGrain = true;
    } else {
        grain->Fail("expected a number or \"auto\", but found the text " + Quoted(grain->AsString()));
    }
}

void ReadBurst(Fields& fields, Step& step) {
    step.count = static_cast<uint32_t>(fields.Require("count", "a burst step").AsCount(1, kMaxLiveJobs));
    if (fields.HasUnread("submitters")) step.from = BurstSource::Outside;
    fields.ReadWord("from", step.from);
    // Other sources ignore the submitters, so that "from" can be swept.
    fields.ReadCount("submitters", step.submitters, 1, kMaxSubmitters);
    if (step.from != BurstSource::Outside) step.submitters = 1;
}

Step ReadStep(Fields& fields, uint64_t seed) {
    Step step;
    step.type = ReadWord<StepType>(fields.Require("type", "a step"));
    const std::string owner = fmt::format("a {} step", WordFor(step.type));
    ReadTask(fields, step);
    fields.Read("background", step.background);
    fields.ReadCount("every", step.every, 1, kMaxFrames);
    switch (step.type) {
        case StepType::Job: break;
        case StepType::Dag: ReadDag(fields, step, seed); break;
        case StepType::Burst: ReadBurst(fields, step); break;
        case StepType::ParallelFor:
            step.count = static_cast<uint32_t>(fields.Require("count", owner).AsCount(1, UINT32_MAX));
            ReadGrain(fields, step);
            break;
        case StepType::ForkJoin:
            step.depth = static_cast<uint32_t>(fields.Require("depth", owner).AsCount(0, kMaxForkDepth));
            fields.ReadCount("fanout", step.fanout, 1, kMaxFanout);
            break;
    }
    fields.RefuseTheRest(owner);
    return step;
}

}  // namespace

std::vector<Step> ReadSteps(JsonValue list, const Bindings& bindings, uint64_t seed) {
    if (list.AsArray().Size() > kMaxStepRuns) list.Fail("more steps than the limit of " + FormatCount(kMaxStepRuns));
    size_t nodes = 0;
    return ReadGraph<Step>(list, kStepKeys, "step", bindings, [&](Fields& fields) {
        Step step = ReadStep(fields, seed);
        // A few bytes of text can ask for a large frame, so this cannot wait until every step has been read.
        nodes += step.nodes.size();
        if (nodes > kMaxLiveJobs) list.Fail("more nodes than the limit of " + FormatCount(kMaxLiveJobs));
        return step;
    });
}

}  // namespace chika::bench
