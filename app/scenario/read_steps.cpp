#include "scenario/read_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "scenario/data_edges.hpp"
#include "scenario/frame_pattern.hpp"
#include "scenario/order.hpp"
#include "scenario/patterns.hpp"
#include "scenario/size.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr uint32_t kDefaultChunks = 64;
constexpr double kMaxLognormalSpread = 4;

Work ReadWork(JsonValue value, const Fields& outer) {
    if (!value.Is(JsonKind::Object)) return {.timeNs = ReadDuration(value)};
    Fields fields = outer.Nested(value, kWorkKeys);
    Work work;
    fields.Require("time", "work", [&](JsonValue time) { work.timeNs = ReadDuration(time); });
    fields.ReadWord("kernel", work.kernel);
    // The fixed distribution accepts and ignores a spread, so that "distribution" can be swept.
    if (fields.HasUnread("distribution")) {
        fields.ReadWord("distribution", work.distribution);
        fields.With("spread", [&](JsonValue spread) {
            const double most = work.distribution == Distribution::Uniform ? 1 : kMaxLognormalSpread;
            work.spread = spread.AsNumber();
            if (work.spread < 0 || work.spread > most) spread.Fail(fmt::format("must be from 0 to {}", most));
        });
    }
    fields.RefuseTheRest("work without a \"distribution\"");
    return work;
}

// Reads the keys that steps and nodes have in common, except "after".
template <class Item>
void ReadTask(Fields& fields, Item& item) {
    fields.With("id", [&](JsonValue id) { item.id = UnescapeDollar(ReadId(id)); });
    fields.With("work", [&](JsonValue work) { item.work = ReadWork(work, fields); });
    fields.Read("name", item.name);
    fields.ReadWord("target", item.traits.target);
    fields.ReadWord("priority", item.traits.priority);
    fields.ReadWord("failurePolicy", item.traits.failurePolicy);
    fields.Read("fail", item.traits.fail);
    fields.Read("lock", item.lock);
}

// `loop` is a step or a node. Its count must already be read, because the default grain depends on it.
template <class Item>
void ReadGrain(Fields& fields, Item& loop) {
    const bool isGiven = fields.With("grain", [&](JsonValue grain) {
        if (!grain.Is(JsonKind::String)) {
            loop.grain = std::max(static_cast<uint32_t>(grain.AsCount(0, UINT32_MAX)), 1U);
        } else if (SameWord(grain.AsString(), "auto")) {
            loop.autoGrain = true;
        } else {
            grain.Fail("expected a number or \"auto\", but found the text " + Quoted(grain.AsString()));
        }
    });
    if (!isGiven) loop.grain = (loop.count - 1) / kDefaultChunks + 1;
}

// Reads a list of steps or nodes with `readItem`, then links them by id and sorts them.
template <class Item, class ReadItem>
std::vector<Item> ReadGraph(JsonValue list, Words keys, std::string_view noun, const Fields& outer,
                            const ReadItem& readItem) {
    if (list.AsArray().Size() == 0) list.Fail("the list is empty");
    if (list.Size() > kMaxLiveJobs) list.Fail("the list is longer than the limit of " + FormatCount(kMaxLiveJobs));
    ErrorList& errors = outer.Errors();
    std::vector<Item> items(list.Size());
    std::vector<JsonValue> places;
    IdTable ids(noun, items.size());
    // An id may be used before its item is read, so these are looked up afterwards.
    std::vector<std::pair<JsonValue, std::vector<uint32_t>*>> references;

    for (const JsonValue entry : list) {
        const auto position = static_cast<uint32_t>(places.size());
        Item& item = items[position];
        places.push_back(entry);
        errors.Attempt([&] {
            Fields fields = outer.Nested(outer.GetBindings().Resolve(entry), keys);
            fields.With("after", [&](JsonValue value) { references.emplace_back(value, &item.after); });
            if constexpr (std::is_same_v<Item, Step>) {
                fields.With("afterPrevious",
                            [&](JsonValue value) { references.emplace_back(value, &item.afterPrevious); });
            }
            readItem(fields, item);
            if (!item.id.empty()) ids.Add(item.id, position, entry);
        });
    }
    for (const auto& reference : references) {
        outer.ForEachItem(reference.first,
                          [&](JsonValue id) { reference.second->push_back(ids.Find(UnescapeDollar(ReadId(id)), id)); });
    }
    if constexpr (std::is_same_v<Item, Node>) AddDataEdges(items);
    errors.Attempt([&] { SortByDependency(items, places); });
    return items;
}

void ReadData(Fields& fields, Node& node) {
    std::map<std::string, bool> isWritten;
    const auto read = [&](std::string_view key, bool writes) {
        fields.With(key, [&](JsonValue list) {
            fields.ForEachItem(list, [&](JsonValue name) { isWritten[ReadName(name)] = writes; });
        });
    };
    read("reads", false);
    read("writes", true);
    for (const auto& [name, writes] : isWritten) node.data.push_back({name, writes});
}

void ReadNodes(JsonValue list, const Fields& outer, Step& step) {
    step.nodes = ReadGraph<Node>(list, kNodeKeys, "node of this step", outer, [&](Fields& fields, Node& node) {
        node.work = step.work;
        node.traits = step.traits;
        node.lock = step.lock;
        ReadTask(fields, node);
        ReadData(fields, node);
        const auto readCount = [&](JsonValue count) {
            node.count = static_cast<uint32_t>(count.AsCount(1, UINT32_MAX));
        };
        if (fields.With("count", readCount)) ReadGrain(fields, node);
        fields.RefuseTheRest("a node without a \"count\"");
    });
}

void ReadPattern(Fields& fields, Step& step, std::string_view owner, uint64_t seed) {
    if (step.pattern == Pattern::Frame) {
        uint32_t systems = 1;
        fields.RequireCount("width", owner, systems, 1, kMaxFrameSystems);
        step.nodes = MakeFrameNodes(step, systems, seed);
        step.pattern.reset();
        return;
    }
    if (step.pattern == Pattern::Fft) {
        fields.Require("width", owner, [&](JsonValue width) {
            step.width = static_cast<uint32_t>(width.AsCount(1, kMaxLiveJobs));
            if (!std::has_single_bit(step.width)) width.Fail("the width of an fft must be a power of two");
        });
        step.depth = FftStages(step.width) + 1;
        fields.ReadCount("depth", step.depth, 1, kMaxLiveJobs);
        return;
    }
    fields.RequireCount("depth", owner, step.depth, 1, kMaxLiveJobs);
    if (step.pattern == Pattern::Tree) {
        step.width = kMaxLiveJobs;
        fields.ReadCount("fanout", step.fanout, 1, kMaxFanout);
    }
    if (step.pattern == Pattern::Chain || step.pattern == Pattern::Tree) {
        fields.ReadCount("width", step.width, 1, kMaxLiveJobs);
    } else {
        fields.RequireCount("width", owner, step.width, 1, kMaxLiveJobs);
    }
    if (step.pattern == Pattern::Random) fields.ReadCount("degree", step.degree, 0, kMaxLiveJobs);
}

void ReadDag(Fields& fields, Step& step, uint64_t seed) {
    fields.With("prebuilt", [&](JsonValue prebuilt) {
        step.prebuilt = prebuilt.AsBool();
        if (step.prebuilt && step.background)
            prebuilt.Fail("runs of a prebuilt graph cannot overlap, so it cannot be in the background");
    });
    if (fields.With("nodes", [&](JsonValue nodes) { ReadNodes(nodes, fields, step); })) {
        fields.RefuseTheRest("a dag that has \"nodes\"");
        return;
    }
    fields.Require("pattern", "a dag without \"nodes\"", [&](JsonValue pattern) {
        step.pattern = ReadWord<Pattern>(pattern);
        const std::string owner = fmt::format("the pattern {}", WordFor(*step.pattern));
        ReadPattern(fields, step, owner, seed);
        fields.RefuseTheRest(owner);
    });
}

void ReadBurst(Fields& fields, Step& step) {
    fields.RequireCount("count", "a burst step", step.count, 1, kMaxLiveJobs);
    if (fields.HasUnread("submitters")) step.from = BurstSource::Outside;
    fields.ReadWord("from", step.from);
    // Other sources ignore the submitters, so that "from" can be swept.
    fields.ReadCount("submitters", step.submitters, 1, kMaxSubmitters);
    if (step.from != BurstSource::Outside) step.submitters = 1;
}

// The keys that depend on the step's type.
void ReadShape(Fields& fields, Step& step, uint64_t seed) {
    const std::string owner = fmt::format("a {} step", WordFor(step.type));
    switch (step.type) {
        case StepType::Job: break;
        case StepType::Dag: return ReadDag(fields, step, seed);
        case StepType::Burst: ReadBurst(fields, step); break;
        case StepType::ParallelFor:
            fields.RequireCount("count", owner, step.count, 1, UINT32_MAX);
            ReadGrain(fields, step);
            break;
        case StepType::ForkJoin:
            fields.RequireCount("depth", owner, step.depth, 0, kMaxForkDepth);
            fields.ReadCount("fanout", step.fanout, 1, kMaxFanout);
            break;
    }
    fields.RefuseTheRest(owner);
}

uint32_t FindThread(JsonValue value, const std::vector<std::string>& threads) {
    const std::string name = ReadName(value);
    const auto found = std::ranges::find(threads, name);
    if (found != threads.end()) return static_cast<uint32_t>(found - threads.begin());
    const std::vector<std::string_view> known(threads.begin(), threads.end());
    value.Fail(fmt::format("the scenario's \"threads\" has no {}{}", Quoted(name), Suggest(name, known)));
}

void CheckStepOnThread(const Fields& fields, const Step& step) {
    const auto refuseIf = [&](bool isWrong, std::string_view reason) {
        if (isWrong) fields.Errors().Add(fields.Object(), fmt::format("a step with \"on\" {}", reason));
    };
    const auto isForMain = [](const auto& item) { return item.traits.target == Target::MainThread; };
    refuseIf(step.background, "is waited for by that thread, so it cannot be in the \"background\"");
    refuseIf(step.from != BurstSource::MainThread, "is submitted by that thread, so it cannot come \"from\" another");
    if (step.type == StepType::Job) {
        refuseIf(step.traits.target != Target::AnyWorker, "runs its job on that thread, so it takes no \"target\"");
    } else {
        refuseIf(isForMain(step) || std::ranges::any_of(step.nodes, isForMain),
                 "cannot have tasks for the main thread: make those a step of their own");
    }
}

void ReadStep(Fields& fields, const Scenario& scenario, Step& step) {
    ReadTask(fields, step);
    fields.Read("background", step.background);
    fields.ReadCount("every", step.every, 1, kMaxFrames);
    fields.With("on", [&](JsonValue name) { step.thread = FindThread(name, scenario.threads); });
    fields.With("chance", [&](JsonValue chance) {
        step.chance = chance.AsNumber();
        if (step.chance < 0 || step.chance > 1) chance.Fail("must be from 0 to 1: write 2% as 0.02");
    });
    fields.Require("type", "a step", [&](JsonValue type) {
        step.type = ReadWord<StepType>(type);
        ReadShape(fields, step, scenario.seed);
        if (step.thread) CheckStepOnThread(fields, step);
    });
}

}  // namespace

std::vector<Step> ReadSteps(JsonValue list, const Fields& outer, const Scenario& scenario) {
    if (list.AsArray().Size() > kMaxStepRuns) list.Fail("more steps than the limit of " + FormatCount(kMaxStepRuns));
    size_t nodes = 0;
    return ReadGraph<Step>(list, kStepKeys, "step", outer, [&](Fields& fields, Step& step) {
        ReadStep(fields, scenario, step);
        // A few bytes of text can generate a huge graph, so the limit is checked after each step instead of at the end.
        nodes += step.nodes.size();
        if (nodes <= kMaxLiveJobs) return;
        outer.Errors().Add(list, "more nodes than the limit of " + FormatCount(kMaxLiveJobs));
        outer.Errors().ThrowIfAny();
    });
}

}  // namespace chika::bench
