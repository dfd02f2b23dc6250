#include "check/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "results/summary.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

// In a smaller block one pair's order would give away the next one's, and they would not be independent.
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
    return WhyNotComparable(&baseline, &candidate);
}

// The cases of one series of pairs. Each keeps the first verdict that it reaches.
class Tally {
public:
    Tally(const std::vector<MatchedReadings>& firstPair, const PairPlan& plan) : m_plan(plan) {
        for (const MatchedReadings& match : firstPair) {
            auto finding = WhyNotComparable(match.baseline, match.candidate);
            if (!finding) m_cases += plan.series;
            m_findings.push_back(finding.value_or(Finding{match.Name()}));
        }
        for (size_t i = 0; i < m_findings.size(); ++i) {
            if (m_findings[i].verdict != Verdict::Inconclusive) continue;
            m_open.emplace(m_findings[i].name, OpenCase{i, PairedChange(m_cases)});
        }
    }

    void Add(const std::vector<MatchedReadings>& pair) {
        for (const MatchedReadings& match : pair) {
            const auto open = m_open.find(match.Name());
            if (open == m_open.end() || !match.baseline || !match.candidate) continue;
            Finding& finding = m_findings[open->second.position];
            if (auto obstacle = WhyNotComparable(match.baseline, match.candidate)) {
                finding = std::move(*obstacle);
            } else {
                finding.baselineNs.push_back(Median(match.baseline->samples));
                finding.candidateNs.push_back(Median(match.candidate->samples));
                open->second.change.Add(finding.baselineNs.back(), finding.candidateNs.back());
                finding.change = open->second.change.Current();
                finding.verdict = Decide(*finding.change, ThresholdFor(finding, m_plan.threshold, m_plan.minChangeNs));
            }
            if (finding.verdict != Verdict::Inconclusive) m_open.erase(open);
        }
    }

    bool AllDecided() const { return m_open.empty(); }

    std::vector<Finding> Finish(double spentNs) {
        for (const auto& open : m_open) {
            Finding& finding = m_findings[open.second.position];
            finding.message = WhyUndecided(finding, spentNs);
        }
        return std::move(m_findings);
    }

private:
    struct OpenCase {
        size_t position;
        PairedChange change;
    };

    std::string WhyUndecided(const Finding& finding, double spentNs) const {
        const size_t pairs = finding.baselineNs.size();
        if (finding.change->interval) {
            return fmt::format(
                "after {} the interval still crosses the threshold: raise --budget or --threshold, "
                "or use a quieter machine",
                Counted(pairs, "pair"));
        }
        const size_t least = PairedChange::LeastPairs(m_cases);
        const double enoughNs = 2 * spentNs * static_cast<double>(least) / static_cast<double>(pairs);
        return fmt::format("the budget allowed {}, and a verdict takes at least {}: try --budget {}s",
                           Counted(pairs, "pair"), least, std::ceil(enoughNs / 1e9));
    }

    const PairPlan& m_plan;
    size_t m_cases = 0;
    std::vector<Finding> m_findings;
    std::map<std::string, OpenCase> m_open;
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
    std::optional<Tally> tally;
    double spentNs = 0;
    do {
        const Pair pair = RunPair(run, order.NextFirst());
        if (auto failure = FailureOf(pair, plan.name)) return {std::move(*failure)};
        auto matches = Match(pair.baseline.readings, pair.candidate.readings);
        if (!tally) {
            KeepOnly(plan.only, matches);
            RequireCommonCase(matches);
            tally.emplace(matches, plan);
        }
        tally->Add(matches);
        spentNs += pair.baseline.CostNs() + pair.candidate.CostNs();
    } while (!tally->AllDecided() && spentNs < plan.budgetNs);
    return tally->Finish(spentNs);
}

}  // namespace chika::bench
