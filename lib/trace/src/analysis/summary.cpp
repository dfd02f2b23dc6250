#include <chika/trace/summary.hpp>

#include "analysis/analyze_range.hpp"
#include "analysis/distribution.hpp"
#include "analysis/frame_list.hpp"

#include <deque>
#include <future>
#include <set>
#include <thread>

namespace chika::trace {
namespace detail {
namespace {

struct WindowFigures {
    RunSummary summary;  // its catalog has the window's own indices
    Samples samples;
    std::set<uint32_t> threadsWithSlices;  // by id
};

WindowFigures MeasureWindow(const Recording& recording, Window window, const SummaryOptions& options,
                            std::span<const TimeRange> frames) {
    const std::shared_ptr<const Trace> loaded = recording.Load(window.own);
    const Trace& trace = *loaded;
    // Unless the user chose the range, what lies before and after it is counted too.
    const bool isAsked = options.range.has_value();
    const bool isFirst = window.own.startNs == window.whole.startNs;
    const TimeRange counted{isFirst && !isAsked ? INT64_MIN : window.own.startNs, !window.IsLast()
                                                                                      ? window.own.endNs - 1
                                                                                  : isAsked ? window.own.endNs
                                                                                            : INT64_MAX};
    // Only the first and the last window can tell when the activity began and ended.
    if (trace.isWindow && isFirst)
        window.own.startNs = window.whole.startNs = window.own.Within(trace.activity).startNs;
    if (trace.isWindow && window.IsLast())
        window.own.endNs = window.whole.endNs = window.own.Within(trace.activity).endNs;

    WindowFigures figures;
    RunSummary& summary = figures.summary;
    summary.analysis = AnalyzeWindow(trace, window, trace.frameThread, figures.samples);
    summary.catalog.names = trace.names;
    for (const Thread& thread : trace.threads) {
        summary.catalog.threads.push_back({.name = thread.name, .role = thread.role, .rows = {}, .id = thread.id});
        if (!thread.rows.empty()) figures.threadsWithSlices.insert(thread.id);
    }
    // A slice that began before the capture is known only to the windows that contain its end.
    for (const Slice& slice : trace.slices)
        summary.slices += counted.Contains(slice.cutStart ? slice.endNs : slice.startNs) ? 1 : 0;
    for (JobIndex job = 0; job < trace.jobs.size(); ++job) {
        // Only the window in which a job was submitted is sure to know all its prerequisites.
        if (counted.Contains(trace.jobs[job].submitNs)) summary.dependencies += trace.prerequisites[job].size();
    }
    for (const Access& access : trace.accesses) summary.accesses += counted.Contains(access.timeNs) ? 1 : 0;
    summary.plots = PlotsIn(trace, counted);
    summary.notes = NotesIn(trace, counted);
    for (const Deadline& deadline : options.deadlines)
        summary.deadlines.push_back(CheckDeadline(trace, deadline, counted));
    if (!options.findsCauses) return figures;

    const auto first = std::ranges::lower_bound(frames, counted.startNs, {}, &TimeRange::startNs);
    const auto end = std::ranges::upper_bound(frames, counted.endNs, {}, &TimeRange::startNs);
    summary.hitches = HitchesAmong(trace, {first, end}, static_cast<size_t>(first - frames.begin()));
    summary.races = FindRacesEndingIn(trace, counted);
    return figures;
}

// Adds windows up, in their order.
class SummaryBuilder {
public:
    explicit SummaryBuilder(RunSummary& summary) : m_all(summary), m_analysis(summary.analysis) {}

    void Add(WindowFigures figures) {
        const RunSummary& part = figures.summary;
        m_partCatalog = &part.catalog;
        if (std::exchange(m_isEmpty, false)) m_analysis.range = part.analysis.range;
        m_analysis.range.endNs = part.analysis.range.endNs;
        AddFields(m_all, part, &RunSummary::slices, &RunSummary::dependencies, &RunSummary::accesses);
        AddFields(m_analysis, part.analysis, &Analysis::wallNs, &Analysis::busyNs, &Analysis::jobs, &Analysis::tasks,
                  &Analysis::steals, &Analysis::workNs, &Analysis::blockedNs, &Analysis::otherBlockedNs,
                  &Analysis::preemptedNs, &Analysis::criticalPathNs);
        for (const PathStep& step : part.analysis.criticalPath) {
            m_analysis.criticalPath.push_back(
                {kNone, NameOf(step.name), kNone, step.workNs, step.startNs, step.jobNumber});
        }
        m_threadsWithSlices.merge(figures.threadsWithSlices);
        m_queueWaits.Add(figures.samples.queueWaitsNs);
        AddThreads(part.analysis);
        AddNames(part.analysis, figures.samples);
        AddFindings(part);
    }

    void Finish() {
        m_all.threadsWithSlices = m_threadsWithSlices.size();
        m_analysis.queueWait = m_queueWaits.Summary();
        for (auto& [id, entry] : m_threads) {
            if (entry.first.role == ThreadRole::Other && !m_threadsWithSlices.contains(id)) continue;
            m_analysis.threads.emplace_back(entry.second).thread =
                static_cast<ThreadIndex>(m_all.catalog.threads.size());
            m_all.catalog.threads.push_back(std::move(entry.first));
        }
        for (auto& [name, entry] : m_names) m_analysis.names.emplace_back(entry.first).runs = entry.second.Summary();
        std::ranges::stable_sort(m_analysis.names, std::greater(), &NameTimes::ownNs);
        for (const auto& [name, times] : m_locks) m_analysis.locks.push_back(times);
        RankLocks(m_analysis.locks, m_holders);
        for (auto& [cause, hitch] : m_hitches) m_all.hitches.push_back(std::move(hitch));
        std::ranges::stable_sort(m_all.hitches, std::greater(), &Hitch::lostNs);
        for (auto& [key, race] : m_races) m_all.races.races.push_back(std::move(race));
        std::ranges::sort(m_all.races.races, [](const Race& a, const Race& b) {
            return std::tie(b.count, a.finding) < std::tie(a.count, b.finding);
        });
        for (auto& [name, plot] : m_plots) m_all.plots.push_back(std::move(plot));
    }

private:
    template <class Struct, class... Fields>
    static void AddFields(Struct& sum, const Struct& part, Fields... fields) {
        ((sum.*fields += part.*fields), ...);
    }

    NameIndex NameOf(NameIndex inPart) {
        std::vector<std::string>& names = m_all.catalog.names;
        if (inPart == 0) return 0;
        const auto [entry, isNew] = m_nameIndices.try_emplace(m_partCatalog->names[inPart], names.size());
        if (isNew) names.push_back(entry->first);
        return entry->second;
    }

    void AddThreads(const Analysis& part) {
        for (const ThreadTimes& times : part.threads) {
            const Thread& thread = m_partCatalog->threads[times.thread];
            AddFields(m_threads.try_emplace(thread.id, thread, ThreadTimes{}).first->second.second, times,
                      &ThreadTimes::runningNs, &ThreadTimes::blockedNs, &ThreadTimes::preemptedNs,
                      &ThreadTimes::waitingNs, &ThreadTimes::searchingNs, &ThreadTimes::asleepNs,
                      &ThreadTimes::outsideNs);
        }
    }

    void AddNames(const Analysis& part, Samples& samples) {
        for (const NameTimes& times : part.names) {
            const NameIndex name = NameOf(times.name);
            auto& [sum, runs] = m_names[name];
            sum.name = name;
            sum.namesJob |= times.namesJob;
            sum.namesScope |= times.namesScope;
            AddFields(sum, times, &NameTimes::totalNs, &NameTimes::ownNs, &NameTimes::blockedNs,
                      &NameTimes::preemptedNs);
            runs.Add(samples.runsNs[times.name]);
        }
        for (const LockTimes& times : part.locks) {
            const NameIndex name = NameOf(times.name);
            m_locks[name].name = name;
            AddFields(m_locks[name], times, &LockTimes::holds, &LockTimes::waits, &LockTimes::heldNs,
                      &LockTimes::waitedNs);
        }
        for (const auto& [key, heldNs] : samples.heldNs) m_holders.heldNs[{NameOf(key.first), key.second}] += heldNs;
    }

    void AddFindings(const RunSummary& part) {
        for (const Hitch& hitch : part.hitches) {
            const auto [entry, isNew] = m_hitches.try_emplace(hitch.cause, hitch);
            if (isNew) continue;
            entry->second.lostNs += hitch.lostNs;
            std::ranges::copy(hitch.frames, std::back_inserter(entry->second.frames));
        }
        for (const Race& race : part.races.races) {
            const auto [one, other] = std::minmax(race.first, race.second);
            const auto [entry, isNew] = m_races.try_emplace({race.resource, one, other}, race);
            if (!isNew) entry->second.count += race.count;
        }
        if (m_all.races.partial.empty()) m_all.races.partial = part.races.partial;
        for (const PlotSummary& plot : part.plots) {
            const auto [entry, isNew] = m_plots.try_emplace(plot.name, plot);
            PlotSummary& sum = entry->second;
            if (isNew) continue;
            sum = {plot.name, sum.count + plot.count, std::min(sum.least, plot.least), std::max(sum.most, plot.most),
                   plot.last};
        }
        m_all.deadlines.resize(part.deadlines.size());
        for (size_t index = 0; index < part.deadlines.size(); ++index) {
            DeadlineReport sum = part.deadlines[index];
            DeadlineReport& before = m_all.deadlines[index];
            if (before.worst.DurationNs() > sum.worst.DurationNs()) std::swap(sum, before);
            AddFields(sum, before, &DeadlineReport::runs, &DeadlineReport::missed);
            before = std::move(sum);
        }
        std::ranges::copy(part.notes, std::back_inserter(m_all.notes));
    }

    RunSummary& m_all;
    Analysis& m_analysis;
    bool m_isEmpty = true;
    const Trace* m_partCatalog = nullptr;
    std::map<std::string, NameIndex> m_nameIndices;
    std::map<uint32_t, std::pair<Thread, ThreadTimes>> m_threads;  // by id
    std::set<uint32_t> m_threadsWithSlices;
    Distribution m_queueWaits;
    std::map<NameIndex, std::pair<NameTimes, Distribution>> m_names;
    std::map<NameIndex, LockTimes> m_locks;
    Samples m_holders;
    std::map<std::string, Hitch> m_hitches;
    std::map<std::tuple<std::string, std::string, std::string>, Race> m_races;
    std::map<std::string, PlotSummary> m_plots;
};

}  // namespace
}  // namespace detail

std::vector<PlotSummary> PlotsIn(const Trace& trace, TimeRange range) {
    std::vector<PlotSummary> plots;
    for (const auto& [name, points] : trace.plots) {
        PlotSummary plot{trace.names[name]};
        for (const auto& [timeNs, value] : points) {
            if (!range.Contains(timeNs)) continue;
            plot.least = plot.count == 0 ? value : std::min(plot.least, value);
            plot.most = plot.count == 0 ? value : std::max(plot.most, value);
            plot.last = value;
            ++plot.count;
        }
        if (plot.count > 0) plots.push_back(std::move(plot));
    }
    return plots;
}

std::vector<NoteSummary> NotesIn(const Trace& trace, TimeRange range) {
    std::vector<NoteSummary> notes;
    for (const auto& [timeNs, thread, text] : trace.notes) {
        if (range.Contains(timeNs)) notes.push_back({timeNs, trace.NameAt(thread, timeNs), trace.names[text]});
    }
    return notes;
}

RunSummary Summarize(const Recording& recording, const SummaryOptions& options) {
    // Each window takes about 50 MiB while it is analysed.
    constexpr unsigned kMostAtOnce = 8;
    const TimeRange whole = options.range.value_or(DefaultRange(recording.Outline()));
    RunSummary summary;
    const detail::FrameList frames(recording.Outline());
    for (size_t place = 0; place < frames.all.size(); ++place) {
        if (options.range && frames.all[place].Within(whole) != frames.all[place]) continue;
        summary.frames.push_back(frames.all[place]);
        summary.frameNumbers.push_back(frames.numbers[place]);
    }

    const std::vector<TimeRange> windows = recording.Windows(whole);
    // One more than there are cores keeps them busy while this thread waits for the oldest window.
    const size_t atOnce = std::min(std::thread::hardware_concurrency() + 1, kMostAtOnce);
    detail::SummaryBuilder builder(summary);
    std::deque<std::future<detail::WindowFigures>> running;
    for (size_t done = 0; done < windows.size(); running.pop_front()) {
        while (running.size() < atOnce && done + running.size() < windows.size()) {
            running.push_back(std::async(windows.size() > 1 ? std::launch::async : std::launch::deferred,
                                         detail::MeasureWindow, std::cref(recording),
                                         detail::Window{windows[done + running.size()], whole}, std::cref(options),
                                         std::span(summary.frames)));
        }
        builder.Add(running.front().get());
        const double share = static_cast<double>(++done) / static_cast<double>(windows.size());
        if (options.progress && !options.progress(share)) throw TraceError("the analysis was cancelled");
    }
    builder.Finish();
    return summary;
}

}  // namespace chika::trace
