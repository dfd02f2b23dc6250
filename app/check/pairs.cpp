#include "check/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "results/summary.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// The order is balanced within blocks of this size. In a smaller block, one pair's order would largely determine the
// next one's, and the pairs would not be independent.
constexpr uint32_t kPairsInBlock = 8;

struct Pair {
    Turn baseline;
    Turn candidate;
};

Pair RunPair(const std::function<Turn(Side)>& run, Side first) {
    Pair pair;
    if (first == Side::Baseline) pair.baseline = run(Side::Baseline);
    pair.candidate = run(Side::Candidate);
    if (first == Side::Candidate) pair.baseline = run(Side::Baseline);
    return pair;
}

std::optional<Finding> FailureOf(const Pair& pair, const std::string& name) {
    const auto asReading = [&](const Turn& turn) {
        return Reading{name, turn.failure.empty() ? CaseStatus::Ok : CaseStatus::Failed, turn.failure};
    };
    const Reading baseline = asReading(pair.baseline);
    const Reading candidate = asReading(pair.candidate);
    if (auto finding = WhyNotComparable(&baseline, &candidate)) return finding;
    if (!pair.baseline.unreadable.empty())
        return Finding{name, Verdict::Error, "baseline: " + pair.baseline.unreadable};
    if (!pair.candidate.unreadable.empty())
        return Finding{name, Verdict::Error, "candidate: " + pair.candidate.unreadable};
    return std::nullopt;
}

bool IsFault(Verdict verdict) {
    return verdict == Verdict::Error || verdict == Verdict::Failed;
}

// Accumulates the samples of each case over one series of pairs. Any run may lack a case, for example a first run with
// cold caches, so a case is new or removed only if no pair has it on both sides. A case keeps its first definite
// verdict, unless it fails later.
class Tally {
public:
    explicit Tally(const PairPlan& plan) : m_plan(plan) {}

    void Add(const std::vector<MatchedReadings>& pair, double costNs) {
        ++m_pairs;
        m_spentNs += costNs;
        const auto isComparable = [](const MatchedReadings& match) {
            return !WhyNotComparable(match.baseline, match.candidate);
        };
        m_sharers = std::max<size_t>(m_sharers, std::ranges::count_if(pair, isComparable) * m_plan.series);
        for (const MatchedReadings& match : pair) Add(match);
        // A case that looks slower after its budget is spent keeps the larger budget, even if its median later dips by
        // chance.
        if (m_spentNs < m_plan.budgetNs) return;
        for (TalliedCase& each : m_cases)
            each.isSuspect |= LooksSlower(each.finding, m_plan.threshold, m_plan.minChangeNs);
    }

    bool IsEmpty() const { return m_cases.empty(); }
    size_t Pairs() const { return m_pairs; }

    bool NeedsMore() const {
        return std::ranges::any_of(m_cases, [&](const TalliedCase& each) {
            if (each.finding.verdict != Verdict::Inconclusive) return false;
            const double budgetNs = m_plan.budgetNs * (each.isSuspect ? kBudgetsIfSlower : 1);
            return m_pairs < each.earliestVerdict || m_spentNs < budgetNs;
        });
    }

    std::vector<Finding> Finish() {
        std::vector<Finding> findings;
        for (TalliedCase& each : m_cases) {
            if (each.finding.verdict == Verdict::Inconclusive) each.finding.message = WhyUndecided(each.finding);
            findings.push_back(std::move(each.finding));
        }
        return findings;
    }

private:
    struct TalliedCase {
        Finding finding;
        std::optional<PairedChange> change{};  // set by the first pair that has it on both sides
        size_t earliestVerdict = 0;            // the value of m_pairs at which a verdict first becomes possible
        bool isSuspect = false;
    };

    void Add(const MatchedReadings& match) {
        const auto [position, isNew] = m_positions.emplace(match.Name(), m_cases.size());
        if (isNew) m_cases.emplace_back();
        TalliedCase& tallied = m_cases[position->second];
        Finding& finding = tallied.finding;
        if (IsFault(finding.verdict)) return;
        if (auto obstacle = WhyNotComparable(match.baseline, match.candidate)) {
            if (isNew || IsFault(obstacle->verdict)) finding = std::move(*obstacle);
            return;
        }
        if (!tallied.change) {
            finding = {match.Name()};
            tallied.change.emplace(m_sharers);
            tallied.earliestVerdict = m_pairs - 1 + PairedChange::LeastPairs(m_sharers);
        }
        if (finding.verdict != Verdict::Inconclusive) return;
        finding.baselineNs.push_back(Median(match.baseline->samples));
        finding.candidateNs.push_back(Median(match.candidate->samples));
        tallied.change->Add(finding.baselineNs.back(), finding.candidateNs.back());
        finding.change = tallied.change->Current();
        finding.verdict = Decide(*finding.change, ThresholdFor(finding, m_plan.threshold, m_plan.minChangeNs));
    }

    std::string WhyUndecided(const Finding& finding) const {
        const size_t pairs = finding.baselineNs.size();
        if (!finding.change->interval) {
            return fmt::format("only {} of {} had it on both sides, which is too few: make it part of every run", pairs,
                               Counted(m_pairs, "pair"));
        }
        return fmt::format(
            "after {} the interval still crosses the threshold: raise --budget or --threshold, or use a quieter "
            "machine",
            Counted(pairs, "pair"));
    }

    const PairPlan& m_plan;
    size_t m_sharers = 0;  // the number of cases that share the risk of a wrong verdict
    size_t m_pairs = 0;
    double m_spentNs = 0;
    std::vector<TalliedCase> m_cases;
    std::map<std::string, size_t> m_positions;
};

}  // namespace

Side PairOrder::NextFirst() {
    if (m_left == 0) {
        m_left = kPairsInBlock;
        m_baselineFirstLeft = kPairsInBlock / 2;
    }
    if (m_random.Below(m_left--) >= m_baselineFirstLeft) return Side::Candidate;
    --m_baselineFirstLeft;
    return Side::Baseline;
}

std::vector<Finding> SamplePairs(const std::function<Turn(Side)>& run, const PairPlan& plan) {
    PairOrder order(plan.seed);
    Tally tally(plan);
    do {
        const Pair pair = RunPair(run, order.NextFirst());
        if (auto failure = FailureOf(pair, plan.name)) return {std::move(*failure)};
        auto matches = Match(pair.baseline.readings, pair.candidate.readings);
        RequireCommonCase(matches);
        const std::string example = matches.back().Name();
        std::erase_if(matches, [&](const MatchedReadings& match) { return !plan.only.Matches(match.Name()); });
        tally.Add(matches, pair.baseline.CostNs() + pair.candidate.CostNs());
        // The first, cold pair may lack the case that --only asks for.
        if (tally.IsEmpty() && tally.Pairs() > 1) plan.only.RefuseAsUnmatched(example);
    } while (tally.IsEmpty() || tally.NeedsMore());
    return tally.Finish();
}

}  // namespace chika::bench
