#include "measure/rounds.hpp"

#include <algorithm>
#include <map>
#include <random>

#include "measure/child.hpp"
#include "results/serial_time.hpp"
#include "support/error.hpp"
#include "support/platform/clocks.hpp"
#include "support/platform/interrupt.hpp"

namespace chika::bench {
namespace {

// The time limit of a group, for each of its cases. A group that has used it up gets no further rounds, unless the user
// set their number. A single turn that takes this long is not retried on a busy machine.
constexpr double kPatienceForEachCaseNs = 1e9;

void DropMeasurements(Case& measured, CaseStatus status, std::string message) {
    Case blank;
    blank.scenario = measured.scenario;
    blank.parameters = measured.parameters;
    blank.engine = measured.engine;
    blank.threads = measured.threads;
    blank.status = status;
    blank.message = std::move(message);
    measured = std::move(blank);
}

void SetSerialTimes(CaseGroup& group) {
    const auto found = std::ranges::find(group.cases, kSerialEngine, &Case::engine);
    if (found == group.cases.end() || found->wallNs.samples.empty()) return;
    for (Case& measured : group.cases) {
        if (measured.wallNs.samples.empty()) continue;
        measured.serialNs = found->TimeNs().Median();
        if (measured.work == found->work) continue;
        DropMeasurements(measured, CaseStatus::Failed, "verification failed: its work differs from the serial run's");
    }
}

class RoundRunner {
public:
    RoundRunner(const RoundSettings& settings, std::span<const GroupSweep> sweeps, GuardCounts& guard)
        : m_settings(settings), m_guard(guard), m_rounds(settings.rounds > 0 ? settings.rounds : kUsualRounds) {
        for (const GroupSweep& sweep : sweeps) m_turns += static_cast<double>(sweep.size()) * m_rounds;
    }

    void Run(GroupSweep& sweep) {
        std::map<const CaseGroup*, double> keptNs;
        for (uint32_t round = 0; round < m_rounds; ++round) {
            for (CaseGroup* group : Shuffled(sweep)) {
                const bool tooSlow = m_settings.rounds == 0 && keptNs[group] > PatienceNs(*group);
                if (!tooSlow && !m_settings.hasEnough(group->cases)) keptNs[group] += TakeTurn(*group);
                ++m_turnsDone;
            }
        }
    }

    void MoveCases(CaseGroup& group, std::vector<Case>& cases) {
        SetSerialTimes(group);
        for (Case& measured : group.cases) {
            const bool hidden = group.hidesSerial && measured.engine == kSerialEngine;
            if (measured.status == CaseStatus::Ok && (hidden || measured.wallNs.samples.empty())) continue;
            if (measured.frameNs) static_cast<Percentiles&>(*measured.frameNs) = Percentiles::Of(m_frameNs[&measured]);
            cases.push_back(std::move(measured));
        }
    }

private:
    using Responses = std::vector<std::pair<Case*, Response>>;

    static double PatienceNs(const CaseGroup& group) { return kPatienceForEachCaseNs * group.cases.size(); }

    template <class Item>
    std::vector<Item*> Shuffled(std::vector<Item>& items) {
        std::vector<Item*> order;
        order.reserve(items.size());
        for (Item& item : items) order.push_back(&item);
        std::ranges::shuffle(order, m_random);
        return order;
    }

    // Runs the group's turn, and retries it if the machine was busy. Returns the duration of the attempt that was kept.
    double TakeTurn(CaseGroup& group) {
        const bool guarded =
            m_settings.machineIsFree && std::ranges::any_of(group.cases, [](auto& each) { return each.threads > 1; });
        for (uint32_t attempt = 1;; ++attempt) {
            // Check for a free machine first, because that is cheaper than a turn that must be discarded.
            for (uint32_t look = 0; guarded && !m_wasFree && look < m_settings.attempts; ++look) {
                m_wasFree = m_settings.machineIsFree();
            }
            const double start = NowNs();
            const Responses responses = RunEachCase(group);
            const double elapsedNs = NowNs() - start;
            m_wasFree = guarded && m_wasFree && m_settings.machineIsFree();
            const bool busy = guarded && !m_wasFree;
            if (busy && attempt < m_settings.attempts && elapsedNs < PatienceNs(group)) {
                ++m_guard.discardedTurns;
                continue;
            }
            m_guard.turns += guarded;
            m_guard.busyTurns += busy;
            Record(responses);
            return elapsedNs;
        }
    }

    // A failure is recorded at once, even if the turn is discarded later, because a busy machine does not excuse it.
    Responses RunEachCase(CaseGroup& group) {
        Responses responses;
        double turnsDone = m_turnsDone;
        try {
            for (Case* measured : Shuffled(group.cases)) {
                m_settings.progress(turnsDone / m_turns, *measured);
                turnsDone += 1.0 / group.cases.size();
                if (measured->status != CaseStatus::Ok) continue;
                Response response = group.measure(*measured);
                switch (response.status) {
                    case ResponseStatus::Refused: throw InputError(response.message);
                    case ResponseStatus::Unsupported:
                        DropMeasurements(*measured, CaseStatus::Skipped, response.message);
                        break;
                    case ResponseStatus::Failed:
                        DropMeasurements(*measured, CaseStatus::Failed, response.message);
                        break;
                    case ResponseStatus::Ok: responses.emplace_back(measured, std::move(response));
                }
            }
        } catch (const Interrupted&) {
            Record(responses);
            throw;
        }
        return responses;
    }

    void Record(const Responses& responses) {
        for (const auto& [measured, response] : responses) {
            measured->work = response.work;
            measured->amounts = response.amounts;
            measured->emulated = response.emulated;
            measured->statistics = response.statistics;
            if (response.queueWaitNs) measured->queueWaitNs = response.queueWaitNs;
            AddSamples(*measured, response);
            std::ranges::copy(response.frameNs, std::back_inserter(m_frameNs[measured]));
        }
    }

    const RoundSettings& m_settings;
    GuardCounts& m_guard;
    uint32_t m_rounds;
    double m_turns = 0;
    double m_turnsDone = 0;
    bool m_wasFree = false;
    std::map<const Case*, std::vector<double>> m_frameNs;
    std::mt19937 m_random{std::random_device{}()};
};

}  // namespace

void MeasureInRounds(std::vector<GroupSweep> sweeps, const RoundSettings& settings, Results& results) {
    RoundRunner runner(settings, sweeps, results.guard);
    try {
        for (GroupSweep& sweep : sweeps) runner.Run(sweep);
    } catch (const Interrupted&) {
        results.interrupted = true;
    }
    for (GroupSweep& sweep : sweeps) {
        for (CaseGroup& group : sweep) runner.MoveCases(group, results.cases);
    }
    ShareSerialTimes(results.cases);
}

}  // namespace chika::bench
