// docs/analysis.md lists these keys.
#include "explain/explanation.hpp"
#include "support/json_writer.hpp"

namespace chika::bench {
namespace {

constexpr auto kRow = JsonWriter::Layout::OneLine;
// In the order of AdviceTopic.
constexpr std::string_view kTopicWords[] = {"jobsTooFine",        "workersIdle",       "queueBottleneck",
                                            "tooManySteals",      "parallelDidNotPay", "longJobOnMainThread",
                                            "oneJobDominates",    "unevenChunks",      "lockContention",
                                            "needlessDependency", "stalled",           "longJobOnWorker",
                                            "slowScope"};
// In the order of HoldReason.
constexpr std::string_view kReasonWords[] = {"running", "blocked", "preempted", "threadBusy", "lock",
                                             "waiting", "ownCode", "wakeUp",    "scheduling"};
constexpr std::string_view kRoleWords[] = {"other", "main", "worker", "background"};

class ExplanationWriter {
public:
    explicit ExplanationWriter(const Explanation& explanation)
        : m_all(explanation), m_summary(explanation.summary), m_analysis(explanation.analysis) {}

    std::string Write() && {
        m_json.BeginObject().Key("format").String("chikajobs-analysis").Key("version").Number(1);
        m_json.Key("headline")
            .String(m_all.loss + (m_all.loss.empty() || m_all.headline.empty() ? "" : " ") + m_all.headline);
        WriteTotals();
        WriteThreads();
        WriteNames();
        WriteFrames();
        if (m_all.frame) WriteFrame(*m_all.frame);
        WritePredictions();
        WriteAdvice();
        WriteOpportunities();
        WriteHitches();
        WriteDeadlines();
        WriteRaces();
        WriteUnfinished();
        WriteLocks();
        WritePlotsAndNotes();
        WriteStrings("limitations", m_all.limitations);
        WriteStrings("warnings", m_all.Outline().warnings);
        WriteCriticalPath();
        return m_json.End().Take();
    }

private:
    using Integers = std::initializer_list<std::pair<std::string_view, int64_t>>;

    // Writes the integers directly, because a double would round the nanoseconds of a long trace.
    JsonWriter& Put(Integers members) {
        for (const auto& [key, value] : members) m_json.Key(key).Raw(std::to_string(value));
        return m_json;
    }

    JsonWriter& Put(const trace::Percentiles& times) {
        return Put({{"count", times.count},
                    {"p50Ns", times.p50Ns},
                    {"p90Ns", times.p90Ns},
                    {"p99Ns", times.p99Ns},
                    {"maxNs", times.maxNs}});
    }

    void BeginNamed(trace::NameIndex name) { m_json.BeginObject(kRow).Key("name").String(m_all.NameOf(name)); }

    void WriteStrings(std::string_view key, const std::vector<std::string>& lines) {
        m_json.Key(key).BeginArray();
        for (const std::string& line : lines) m_json.String(line);
        m_json.End();
    }

    void WriteTotals() {
        Put({{"slices", m_summary.slices},
             {"threads", m_summary.threadsWithSlices},
             {"dependencies", m_summary.dependencies},
             {"droppedEvents", m_all.Outline().droppedEvents},
             {"startNs", m_analysis.range.startNs},
             {"wallNs", m_analysis.wallNs},
             {"busyNs", m_analysis.busyNs},
             {"workNs", m_analysis.workNs},
             {"blockedNs", m_analysis.blockedNs},
             {"preemptedNs", m_analysis.preemptedNs},
             {"criticalPathNs", m_analysis.criticalPathNs},
             {"jobs", m_analysis.jobs},
             {"tasks", m_analysis.tasks},
             {"steals", m_analysis.steals}});
        m_json.Key("parallelism").Number(m_analysis.Parallelism());
        m_json.Key("queueWait").BeginObject(kRow);
        Put(m_analysis.queueWait).End();
    }

    void WriteThreads() {
        m_json.Key("threadTimes").BeginArray();
        for (const trace::ThreadTimes& times : m_analysis.threads) {
            m_json.BeginObject(kRow).Key("name").String(m_all.Catalog().threads[times.thread].name);
            m_json.Key("role").String(kRoleWords[static_cast<size_t>(m_all.Catalog().threads[times.thread].role)]);
            Put({{"runningNs", times.runningNs}, {"waitingNs", times.waitingNs}, {"searchingNs", times.searchingNs}});
            Put({{"blockedNs", times.blockedNs}, {"preemptedNs", times.preemptedNs}});
            Put({{"asleepNs", times.asleepNs}, {"outsideNs", times.outsideNs}}).End();
        }
        m_json.End();
    }

    void WriteNames() {
        m_json.Key("names").BeginArray();
        for (const trace::NameTimes& times : m_analysis.names) {
            BeginNamed(times.name);
            Put({{"totalNs", times.totalNs}, {"ownNs", times.ownNs}, {"workNs", times.WorkNs()}});
            Put({{"blockedNs", times.blockedNs}, {"preemptedNs", times.preemptedNs}});
            Put(times.runs).End();
        }
        m_json.End();
    }

    void WriteFrames() {
        m_json.Key("frames").BeginObject(kRow);
        Put(m_all.FrameTimes()).End();
        m_json.Key("slowestFrames").BeginArray();
        for (const size_t place : m_all.SlowestFrames()) {
            const trace::TimeRange range = m_summary.frames[place];
            m_json.BeginObject(kRow);
            Put({{"frame", m_summary.frameNumbers[place]},
                 {"startNs", range.startNs},
                 {"durationNs", range.DurationNs()}})
                .End();
        }
        m_json.End();
    }

    void WriteFrame(const trace::FrameAnalysis& frame) {
        m_json.Key("frame").BeginObject();
        Put({{"frame", frame.frame}, {"medianFrame", frame.medianFrame}, {"medianNs", frame.medianNs}});
        m_json.Key("heldBy").BeginArray();
        for (const trace::HeldBy& part : frame.heldBy) {
            m_json.BeginObject(kRow).Key("name").String(part.name);
            Put({{"ns", part.ns}}).Key("reason").String(kReasonWords[static_cast<size_t>(part.reason)]);
            if (!part.other.empty())
                m_json.Key(part.reason == trace::HoldReason::Lock ? "holder" : "ready").String(part.other);
            m_json.End();
        }
        m_json.End().Key("waits").BeginArray();
        for (const trace::FrameWait& wait : frame.waits) {
            BeginNamed(wait.name);
            Put({{"count", wait.count}, {"waitedNs", wait.waitedNs}}).End();
        }
        m_json.End().Key("differences").BeginArray();
        for (const trace::NameDifference& each : frame.differences) {
            BeginNamed(each.name);
            Put({{"ownNs", each.ownNs}, {"medianOwnNs", each.medianOwnNs}});
            Put({{"count", each.count}, {"medianCount", each.medianCount}});
            m_json.Key("holdsFrame").Bool(each.holdsFrame).End();
        }
        m_json.End().End();
    }

    JsonWriter& Put(const trace::Prediction& prediction) {
        Put({{"wallNs", prediction.wallNs}, {"busyNs", prediction.busyNs}, {"frameNs", prediction.frameNs}});
        Put({{"frameP99Ns", prediction.frameP99Ns}});
        if (m_all.Outline().frameBudgetNs > 0) Put({{"missedFrames", prediction.missedFrames}});
        return prediction.pickUp.empty()
                   ? m_json
                   : Put({{"otherBusyNs", prediction.otherBusyNs}}).Key("pickUp").String(prediction.pickUp);
    }

    void WritePredictions() {
        m_json.Key("predictions").BeginArray();
        for (size_t i = 0; i < m_all.predictions.size(); ++i) {
            m_json.BeginObject(kRow).Key("threads").Number(m_all.predictions[i].threads);
            m_json.Key("cores").String(DescribeMachine(m_all.questions.machines[i]));
            Put(m_all.predictions[i]);
            if (!m_all.whatIf.empty()) {
                m_json.Key("whatIf").BeginObject();
                Put(m_all.whatIf[i]).End();
            }
            m_json.End();
        }
        m_json.End();
        if (m_all.predictions.empty()) return;
        const trace::SchedulerCosts& costs = m_all.questions.costs;
        m_json.Key("model").BeginObject(kRow);
        Put({{"jobNs", costs.jobNs}, {"stealNs", costs.stealNs}, {"wakeNs", costs.wakeNs}});
        m_json.Key("caveat").String(trace::kPredictionCaveat).End();
    }

    void WriteAdvice() {
        m_json.Key("advice").BeginArray();
        for (const trace::Advice& advice : m_all.advice) {
            m_json.BeginObject().Key("topic").String(kTopicWords[static_cast<size_t>(advice.topic)]);
            m_json.Key("finding").String(advice.finding).Key("evidence").String(advice.evidence);
            m_json.Key("remedy").String(advice.remedy);
            if (!advice.subject.empty()) m_json.Key("subject").String(advice.subject);
            if (!advice.gain.empty()) m_json.Key("gain").String(advice.gain);
            if (advice.gainNs) Put({{"gainNs", *advice.gainNs}});
            m_json.End();
        }
        m_json.End();
    }

    void WriteOpportunities() {
        m_json.Key("opportunities").BeginArray();
        for (const auto& [name, gainNs, place] : m_all.opportunities) {
            m_json.BeginObject(kRow).Key("name").String(name);
            Put({{"gainNs", gainNs}});
            if (place) m_json.Key("file").String(place->file).Key("line").Number(place->line);
            m_json.End();
        }
        m_json.End();
    }

    void WriteDeadlines() {
        m_json.Key("deadlines").BeginArray();
        for (const trace::DeadlineReport& report : m_summary.deadlines) {
            m_json.BeginObject(kRow).Key("name").String(report.deadline.name);
            Put({{"limitNs", report.deadline.limitNs}, {"count", report.runs}, {"missed", report.missed}});
            Put({{"worstNs", report.worst.DurationNs()}, {"worstStartNs", report.worst.startNs}});
            m_json.Key("cause").String(report.cause).End();
        }
        m_json.End();
    }

    void WriteHitches() {
        if (m_all.Outline().frameBudgetNs > 0) {
            m_json.Key("missedFrames").BeginArray(kRow);
            for (const uint64_t number : m_all.MissedFrames()) m_json.Raw(std::to_string(number));
            m_json.End();
        }
        m_json.Key("hitches").BeginArray();
        for (const trace::Hitch& hitch : m_summary.hitches) {
            m_json.BeginObject(kRow).Key("cause").String(hitch.cause);
            Put({{"lostNs", hitch.lostNs}}).Key("frames").BeginArray();
            for (const size_t place : hitch.frames) m_json.Raw(std::to_string(m_summary.frameNumbers[place]));
            m_json.End().End();
        }
        m_json.End();
    }

    void WriteRaces() {
        m_json.Key("races").BeginArray();
        for (const trace::Race& race : m_summary.races.races) {
            m_json.BeginObject()
                .Key("resource")
                .String(race.resource)
                .Key("first")
                .String(race.first)
                .Key("second")
                .String(race.second);
            Put({{"count", race.count}}).Key("finding").String(race.finding).Key("remedy").String(race.remedy).End();
        }
        m_json.End().Key("racesArePartial").Bool(!m_summary.races.partial.empty());
    }

    void WriteUnfinished() {
        m_json.Key("unfinished").BeginArray();
        for (const trace::Unfinished& each : m_all.unfinished.all) {
            m_json.BeginObject(kRow).Key("name").String(each.name).Key("state").String(trace::WordsFor(each.state));
            m_json.Key("waitsFor").BeginArray();
            for (const uint32_t other : each.waitsFor) m_json.String(m_all.unfinished.all[other].name);
            m_json.End().End();
        }
        m_json.End();
    }

    void WriteLocks() {
        m_json.Key("locks").BeginArray();
        for (const trace::LockTimes& lock : m_analysis.locks) {
            BeginNamed(lock.name);
            Put({{"holds", lock.holds}, {"heldNs", lock.heldNs}, {"waits", lock.waits}, {"waitedNs", lock.waitedNs}});
            m_json.Key("holder").String(lock.holder).End();
        }
        m_json.End();
    }

    void WritePlotsAndNotes() {
        m_json.Key("plots").BeginArray();
        for (const trace::PlotSummary& plot : m_summary.plots) {
            m_json.BeginObject(kRow).Key("name").String(plot.name);
            Put({{"count", plot.count}})
                .Key("min")
                .Number(plot.least)
                .Key("max")
                .Number(plot.most)
                .Key("last")
                .Number(plot.last)
                .End();
        }
        m_json.End().Key("notes").BeginArray();
        for (const trace::NoteSummary& note : m_summary.notes) {
            m_json.BeginObject(kRow).Key("name").String(note.by);
            Put({{"atNs", note.timeNs}}).Key("text").String(note.text).End();
        }
        m_json.End();
    }

    void WriteCriticalPath() {
        m_json.Key("criticalPath").BeginArray();
        for (const trace::PathStep& step : m_analysis.criticalPath) {
            BeginNamed(step.name);
            if (step.jobNumber != trace::kNone) Put({{"job", step.jobNumber}});
            Put({{"startNs", step.startNs}, {"workNs", step.workNs}}).End();
        }
        m_json.End();
    }

    const Explanation& m_all;
    const trace::RunSummary& m_summary;
    const trace::Analysis& m_analysis;
    JsonWriter m_json;
};

}  // namespace

std::string ExplanationJson(const Explanation& explanation) {
    return ExplanationWriter(explanation).Write();
}

}  // namespace chika::bench
