#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chika/trace/detail/text.hpp>
#include <map>
#include <ranges>

#include "explain/explanation.hpp"
#include "explain/wrap.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr size_t kMostRows = 20;

std::string Time(int64_t ns) {
    return trace::detail::FormatDuration(ns);
}

std::string TimeOrBlank(int64_t ns) {
    return ns == 0 ? "" : Time(ns);
}

std::string Change(int64_t ns) {
    return (ns < 0 ? "-" : "+") + Time(std::abs(ns));
}

std::string Share(int64_t part, int64_t whole) {
    return whole == 0 ? "" : fmt::format("{:.0f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

// Compilers' traces have names of a thousand characters, and one would widen every row.
std::string Shortened(std::string name, size_t length = 24) {
    if (name.size() <= length + 3) return name;
    while (length > 0 && (name[length] & 0xc0) == 0x80) --length;
    return name.substr(0, length) + "...";
}

// Builds a table with a row for each of the first `mostRows` items. The first column holds a name. Other columns are
// right-aligned, unless their heading starts with '<'.
template <class Items, class Cells>
Section Listing(std::string title, std::initializer_list<std::string_view> headings, const Items& items, Cells cells,
                size_t mostRows = kMostRows) {
    Section section{std::move(title), {}, {}};
    for (const std::string_view& heading : headings) {
        const bool isText = &heading == headings.begin() || heading.starts_with('<');
        section.table.AddColumn(heading.substr(heading.starts_with('<') ? 1 : 0),
                                isText ? TextTable::Align::Left : TextTable::Align::Right);
    }
    for (size_t i = 0; i < std::min(items.size(), mostRows); ++i) {
        std::vector<std::string> row = cells(items[i]);
        // The name gets the room that the other columns leave.
        constexpr size_t kLongestName = 70;
        constexpr size_t kShortestName = 17;
        constexpr size_t kFigureWidth = 10;
        row[0] =
            Shortened(std::move(row[0]),
                      std::max(kLongestName - std::min(kFigureWidth * (row.size() - 1), kLongestName), kShortestName));
        section.table.AddRow(std::move(row));
    }
    if (items.size() > mostRows) {
        section.notes.push_back(fmt::format("and {} more, which --json lists", FormatCount(items.size() - mostRows)));
    }
    return section;
}

using Row = std::vector<std::string>;

std::string Totals(const Explanation& all) {
    const trace::Analysis& analysis = all.analysis;
    const uint64_t links = all.summary.dependencies;
    std::string text = all.frame ? fmt::format("Frame {}, at {}\n", all.frame->frame, Time(analysis.range.startNs))
                                 : fmt::format("{} on {}, with {}\n", Counted(all.summary.slices, "slice"),
                                               Counted(all.summary.threadsWithSlices, "thread"),
                                               FormatCount(links) + (links == 1 ? " dependency" : " dependencies"));
    const auto line = [&](std::string_view label, const std::string& value) {
        text += fmt::format("  {:<15}{}\n", label, value);
    };
    const bool paused = analysis.busyNs != analysis.wallNs;
    line("time", Time(analysis.busyNs) + (paused ? "; with the pauses between frames " + Time(analysis.wallNs) : ""));
    line("work", fmt::format("{} in {}", Time(analysis.workNs), Counted(analysis.jobs, "job")) +
                     (analysis.tasks == analysis.jobs ? "" : "; counting chunks, " + FormatCount(analysis.tasks)));
    if (analysis.blockedNs > 0) line("blocked", Time(analysis.blockedNs));
    if (analysis.preemptedNs > 0) line("preempted", Time(analysis.preemptedNs));
    line("critical path", Time(analysis.criticalPathNs));
    line("parallelism", fmt::format("{:.2f}", analysis.Parallelism()));
    if (all.Outline().fromProfiler) line("steals", FormatCount(analysis.steals));
    if (const trace::Percentiles& wait = analysis.queueWait; wait.count > 0) {
        line("queue wait", fmt::format("p50 {}, p90 {}, p99 {}, longest {}", Time(wait.p50Ns), Time(wait.p90Ns),
                                       Time(wait.p99Ns), Time(wait.maxNs)));
    }
    return text;
}

// Lists the path in order, merging consecutive steps that have the same name. If that gives too many rows, it lists the
// total of each name instead.
Section CriticalPath(const Explanation& all) {
    struct Part {
        trace::NameIndex name;
        uint64_t steps = 0;
        int64_t workNs = 0;
    };
    std::vector<Part> parts;
    std::map<trace::NameIndex, Part> byName;
    for (const trace::PathStep& step : all.analysis.criticalPath) {
        if (parts.empty() || parts.back().name != step.name) parts.push_back({step.name});
        for (Part* part : {&parts.back(), &byName.try_emplace(step.name, Part{step.name}).first->second}) {
            ++part->steps;
            part->workNs += step.workNs;
        }
    }
    const bool inOrder = parts.size() <= kMostRows;
    if (!inOrder) {
        parts.clear();
        for (const auto& [name, part] : byName) parts.push_back(part);
        std::ranges::stable_sort(parts, std::greater(), &Part::workNs);
    }
    return Listing(inOrder ? "Critical path, in order" : "Critical path, by name", {"name", "steps", "work", "share"},
                   parts, [&](const Part& part) {
                       return Row{all.NameOf(part.name), FormatCount(part.steps), Time(part.workNs),
                                  Share(part.workNs, all.analysis.criticalPathNs)};
                   });
}

Section Threads(const Explanation& all) {
    const auto cells = [&](const trace::ThreadTimes& times) {
        return Row{all.Catalog().threads[times.thread].name,
                   TimeOrBlank(times.runningNs),
                   TimeOrBlank(times.blockedNs),
                   TimeOrBlank(times.preemptedNs),
                   TimeOrBlank(times.waitingNs),
                   TimeOrBlank(times.searchingNs),
                   TimeOrBlank(times.asleepNs),
                   TimeOrBlank(times.outsideNs)};
    };
    constexpr size_t kMostThreads = 130;
    return Listing("Threads",
                   {"thread", "running", "blocked", "preempted", "waiting", "searching", "asleep", "outside"},
                   all.analysis.threads, cells, kMostThreads);
}

Section Names(const Explanation& all) {
    return Listing("Jobs and scopes",
                   {"name", "count", "total", "work", "blocked", "preempted", "p50", "p99", "longest"},
                   all.analysis.names, [&](const trace::NameTimes& times) {
                       return Row{all.NameOf(times.name), FormatCount(times.runs.count), Time(times.totalNs),
                                  Time(times.WorkNs()),   TimeOrBlank(times.blockedNs),  TimeOrBlank(times.preemptedNs),
                                  Time(times.runs.p50Ns), Time(times.runs.p99Ns),        Time(times.runs.maxNs)};
                   });
}

Section SlowestFrames(const Explanation& all) {
    const trace::Percentiles times = all.FrameTimes();
    Section section = Listing(fmt::format("The slowest of {}: p50 {}, p99 {}", Counted(times.count, "frame"),
                                          Time(times.p50Ns), Time(times.p99Ns)),
                              {"frame", "at", "time", "against p50"}, all.SlowestFrames(), [&](size_t place) {
                                  const trace::TimeRange frame = all.summary.frames[place];
                                  return Row{std::to_string(all.summary.frameNumbers[place]), Time(frame.startNs),
                                             Time(frame.DurationNs()), Change(frame.DurationNs() - times.p50Ns)};
                              });
    section.notes.emplace_back("--frame worst explains the first.");
    return section;
}

Section Waits(const Explanation& all) {
    std::vector<trace::FrameWait> waits = all.frame->waits;
    // Leave out negligible waits, such as those for jobs that had already ended.
    const int64_t leastNs = waits.front().waitedNs / 1000;
    std::erase_if(waits, [&](const trace::FrameWait& wait) { return wait.waitedNs < leastNs; });
    return Listing(all.Catalog().threads[all.Catalog().frameThread].name + " waited for",
                   {"name", "waits", "time, with the jobs that it ran meanwhile"}, waits,
                   [&](const trace::FrameWait& wait) {
                       return Row{all.NameOf(wait.name), FormatCount(wait.count), Time(wait.waitedNs)};
                   });
}

Section Differences(const Explanation& all) {
    const trace::FrameAnalysis& frame = *all.frame;
    const int64_t changeNs = all.analysis.wallNs - frame.medianNs;
    return Listing(
        fmt::format("Against the median frame ({}, {}): {}", frame.medianFrame, Time(frame.medianNs), Change(changeNs)),
        {"name", "own", "in median", "change", "count", "in median", "holds the frame"}, frame.differences,
        [&](const trace::NameDifference& each) {
            const auto count = [&](uint64_t runs) { return each.name == trace::kNone ? "" : FormatCount(runs); };
            return Row{all.NameOf(each.name),       Time(each.ownNs),  Time(each.medianOwnNs),
                       Change(each.ChangeNs()),     count(each.count), count(each.medianCount),
                       each.holdsFrame ? "yes" : ""};
        });
}

Section Predictions(const Explanation& all) {
    const bool byFrame = !all.frame && all.predictions[0].frameNs != 0;
    const auto cells = [&](size_t i) {
        const auto figures = [&](const trace::Prediction& each) {
            const bool hasBudget = all.Outline().frameBudgetNs > 0;
            return byFrame
                       ? Row{Time(each.frameNs), Time(each.frameP99Ns), hasBudget ? FormatCount(each.missedFrames) : ""}
                       : Row(3);
        };
        const trace::Prediction& plain = all.predictions[i];
        Row row{DescribeMachine(all.questions.machines[i]), Time(plain.busyNs), TimeOrBlank(plain.otherBusyNs)};
        std::ranges::move(figures(plain), std::back_inserter(row));
        if (all.whatIf.empty()) return row;
        row.push_back(Time(all.whatIf[i].busyNs));
        std::ranges::move(figures(all.whatIf[i]), std::back_inserter(row));
        row.push_back(Change(all.whatIf[i].busyNs - plain.busyNs));
        return row;
    };
    Section section =
        Listing("Predictions, from a simulation",
                {"cores", "time", "or else", "p50", "p99", "missed", "what if", "p50", "p99", "missed", "change"},
                std::views::iota(size_t{0}, all.predictions.size()), cells, SIZE_MAX);
    for (const trace::Speedup& speedup : all.questions.speedups) {
        section.notes.push_back(
            fmt::format("What if: {} is {:g} times as fast.", Quoted(speedup.name), speedup.factor));
    }
    for (const auto& [prerequisite, dependent] : all.questions.without) {
        section.notes.push_back(
            fmt::format("What if: {} does not wait for {}.", Quoted(dependent), Quoted(prerequisite)));
    }
    const auto byChance = std::ranges::find_if(all.predictions, [](const auto& each) { return !each.pickUp.empty(); });
    if (byChance != all.predictions.end())
        section.notes.push_back(Printable(byChance->pickUp) + " Then it is \"or else\".");
    const trace::SchedulerCosts& costs = all.questions.costs;
    section.notes.push_back(fmt::format("The scheduler costs {} a job, {} a steal and {} to wake a thread.",
                                        Time(costs.jobNs), Time(costs.stealNs), Time(costs.wakeNs)));
    section.notes.emplace_back(trace::kPredictionCaveat);
    return section;
}

Section Opportunities(const Explanation& all) {
    constexpr size_t kMostNames = 5;
    const auto first = std::span(all.opportunities).first(std::min(all.opportunities.size(), kMostNames));
    const char* whole = all.frame ? "this frame" : all.summary.frames.empty() ? "the run" : "the median frame";
    return Listing(
        fmt::format("What to optimise first: what halving each would take off {} (simulated)", whole),
        {"name", "gain", "<where"}, first, [](const trace::Opportunity& each) {
            if (!each.place) return Row{each.name, Time(each.gainNs)};
            const std::string& path = each.place->file;
            return Row{each.name, Time(each.gainNs),
                       fmt::format("{}:{}", Shortened(path.substr(path.find_last_of("/\\") + 1)), each.place->line)};
        });
}

Section HeldBy(const Explanation& all) {
    constexpr std::string_view kReasons[] = {
        "running", "blocked", "preempted", "had the thread", "a lock", "waited for", "outside jobs", "", ""};
    constexpr size_t kMostParts = 6;
    return Listing(
        "What held the frame", {"name", "time", "share", "<how"}, all.frame->heldBy,
        [&](const trace::HeldBy& part) {
            std::string how(kReasons[static_cast<size_t>(part.reason)]);
            if (!part.other.empty()) {
                how += part.reason == trace::HoldReason::Lock ? ", held by " + Shortened(part.other)
                                                              : " while " + Shortened(part.other) + " was ready";
            }
            return Row{part.name, Time(part.ns), Share(part.ns, all.analysis.wallNs), how};
        },
        kMostParts);
}

Section Hitches(const Explanation& all) {
    constexpr size_t kMostNumbers = 4;
    return Listing(
        all.Outline().frameBudgetNs > 0 ? "Missed frames" : "Hitches: frames over 1.5 times the median",
        {"cause", "frames", "time lost", "<which"}, all.summary.hitches, [&](const trace::Hitch& hitch) {
            std::vector<uint64_t> first;
            for (const size_t place : std::span(hitch.frames).first(std::min(hitch.frames.size(), kMostNumbers)))
                first.push_back(all.summary.frameNumbers[place]);
            return Row{hitch.cause, FormatCount(hitch.frames.size()), Time(hitch.lostNs),
                       fmt::format("{}{}", fmt::join(first, ", "), first.size() < hitch.frames.size() ? ", ..." : "")};
        });
}

Section UnfinishedJobs(const Explanation& all) {
    constexpr size_t kMostNames = 2;
    return Listing(
        "Unfinished at the end", {"name", "<state", "<waits for"}, all.unfinished.all,
        [&](const trace::Unfinished& each) {
            std::string names;
            for (const uint32_t other : std::span(each.waitsFor).first(std::min(each.waitsFor.size(), kMostNames))) {
                names += (names.empty() ? "" : ", ") + Shortened(all.unfinished.all[other].name);
            }
            if (each.waitsFor.size() > kMostNames)
                names += fmt::format(" and {} more", FormatCount(each.waitsFor.size() - kMostNames));
            return Row{each.name, std::string(trace::WordsFor(each.state)), names};
        });
}

Section Locks(const Explanation& all) {
    return Listing("Locks", {"lock", "holds", "held", "waits", "waited", "<held longest by"}, all.analysis.locks,
                   [&](const trace::LockTimes& lock) {
                       return Row{all.NameOf(lock.name),   FormatCount(lock.holds), Time(lock.heldNs),
                                  FormatCount(lock.waits), Time(lock.waitedNs),     Shortened(lock.holder)};
                   });
}

Section Plots(const Explanation& all) {
    return Listing(
        "Plots", {"name", "points", "least", "most", "last"}, all.summary.plots, [&](const trace::PlotSummary& plot) {
            const auto number = [](double value) { return fmt::format("{:.10g}", value); };
            return Row{plot.name, FormatCount(plot.count), number(plot.least), number(plot.most), number(plot.last)};
        });
}

Section Notes(const Explanation& all) {
    return Listing("Notes", {"on", "at", "<text"}, all.summary.notes, [&](const trace::NoteSummary& note) {
        return Row{note.by, Time(note.timeNs), Shortened(note.text, 30)};
    });
}

// Wraps `first`, and indents the other lines below it.
std::string Paragraph(const std::string& first, std::initializer_list<std::string> rest) {
    std::string text = Wrapped(first, 2);
    for (const std::string& line : rest) text += Wrapped(line, 4);
    return text;
}

std::string RacesAndAdvice(const Explanation& all) {
    const std::vector<trace::Race>& races = all.summary.races.races;
    std::string text;
    if (all.summary.accesses > 0) text += races.empty() ? "\nNo races among the declared accesses\n" : "\nRaces\n";
    for (const trace::Race& race : std::span(races).first(std::min(races.size(), kMostRows))) {
        text +=
            Paragraph(race.finding,
                      {fmt::format("{} of accesses, the first at {}.", Counted(race.count, "pair"), Time(race.firstNs)),
                       race.remedy});
    }
    if (races.size() > kMostRows)
        text += fmt::format("  and {} more, which --json lists\n", FormatCount(races.size() - kMostRows));
    if (!all.advice.empty()) text += "\nAdvice\n";
    for (const trace::Advice& advice : all.advice) {
        text += Paragraph(advice.finding,
                          {advice.evidence == all.headline ? "" : advice.evidence, advice.remedy, advice.gain});
    }
    return text;
}

std::string FramesAndDeadlines(const Explanation& all) {
    std::string text;
    if (const trace::Percentiles times = all.FrameTimes(); times.count > 0 && !all.frame) {
        text = fmt::format("{}: p50 {}, p99 {}.", Counted(times.count, "frame"), Time(times.p50Ns), Time(times.p99Ns));
        if (const int64_t budgetNs = all.Outline().frameBudgetNs; budgetNs > 0)
            text += fmt::format(" {} missed the budget of {}.", FormatCount(all.MissedFrames().size()), Time(budgetNs));
        text += '\n';
    }
    for (const trace::DeadlineReport& report : all.summary.deadlines) {
        text += Wrapped(fmt::format("{} missed its deadline of {} in {} of {}. The slowest took {}, at {}{}.",
                                    trace::detail::Quote(report.deadline.name), Time(report.deadline.limitNs),
                                    FormatCount(report.missed), Counted(report.runs, "run"),
                                    Time(report.worst.DurationNs()), Time(report.worst.startNs),
                                    report.cause.empty() ? "" : ": " + report.cause));
    }
    return text;
}

std::string Rendered(Section section) {
    std::string notes;
    for (const std::string& note : std::exchange(section.notes, {})) notes += Wrapped(note, 2);
    return '\n' + section.Render() + notes;
}

std::string Details(const Explanation& all) {
    std::string text;
    if (all.frame && all.frame->frame != all.frame->medianFrame) text += Rendered(Differences(all));
    if (all.frame && !all.frame->waits.empty()) text += Rendered(Waits(all));
    if (!all.analysis.criticalPath.empty()) text += Rendered(CriticalPath(all));
    if (!all.analysis.threads.empty()) text += Rendered(Threads(all));
    if (!all.analysis.names.empty()) text += Rendered(Names(all));
    if (!all.analysis.locks.empty()) text += Rendered(Locks(all));
    if (!all.summary.plots.empty()) text += Rendered(Plots(all));
    if (!all.summary.notes.empty()) text += Rendered(Notes(all));
    if (!all.frame && !all.summary.frames.empty()) text += Rendered(SlowestFrames(all));
    return text;
}

}  // namespace

std::string ExplanationText(const Explanation& all, bool details) {
    const bool hasFrames = !all.summary.frames.empty();
    const bool hasStalled = !all.unfinished.stall.empty() && all.headline == all.unfinished.stall;
    std::string text = Wrapped(all.loss) + Wrapped(all.headline) + FramesAndDeadlines(all);
    // Without frames the totals are the main answer, so they are shown even without --details.
    if (details || !hasFrames) text += (text.empty() ? "" : "\n") + Totals(all);
    if (!all.predictions.empty()) text += Rendered(Predictions(all));
    if (all.frame) text += Rendered(HeldBy(all));
    if (!all.frame && !hasStalled && !all.summary.hitches.empty()) text += Rendered(Hitches(all));
    if (!all.unfinished.all.empty() && (hasStalled || (details && !all.frame))) text += Rendered(UnfinishedJobs(all));
    text += RacesAndAdvice(all);
    if (!all.opportunities.empty()) text += Rendered(Opportunities(all));
    if (details) text += Details(all);
    if (!details && !all.Outline().fromProfiler && !all.analysis.names.empty()) text += Rendered(Names(all));
    if (!all.limitations.empty()) text += "\nLimits of this trace\n";
    for (const std::string& limitation : all.limitations) text += Wrapped(limitation, 2);
    if (!details) text += "\n--details adds the critical path, and the times of each thread, name and lock.\n";
    return text;
}

}  // namespace chika::bench
