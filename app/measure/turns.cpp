#include "measure/turns.hpp"

#include <algorithm>
#include <random>

#include "engines/registry.hpp"
#include "measure/child.hpp"
#include "measure/cpu_clock.hpp"
#include "measure/interrupt.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

// No further round starts unasked once a point has taken this long for each of its cases.
constexpr double kPatienceForEachCaseNs = 1e9;

struct Contender {
    Case measured;
    bool reported = true;
    std::vector<double> frameNs;
};

struct Contest {
    const Point* point;
    std::vector<Contender> contenders;
    double elapsedNs = 0;
};

Contest MakeContest(const Point& point, const TurnSettings& settings) {
    Contest contest{&point, {}};
    const auto add = [&](std::string_view engine, uint32_t threads) -> Contender& {
        Contender& contender = contest.contenders.emplace_back();
        contender.measured.scenario = point.name;
        contender.measured.parameters = point.parameters;
        contender.measured.engine = engine;
        contender.measured.threads = threads;
        return contender;
    };
    for (const std::string& engine : settings.engines) {
        if (engine == kSerialEngine) {
            add(engine, 1);
        } else {
            for (const uint32_t threads : ThreadCounts(point, settings)) add(engine, threads);
        }
    }
    if (std::ranges::count(settings.engines, kSerialEngine) == 0) add(kSerialEngine, 1).reported = false;
    return contest;
}

void Withdraw(Contender& contender, CaseStatus status, std::string message) {
    const Case old = std::exchange(contender.measured, {});
    Case& measured = contender.measured;
    measured.scenario = old.scenario;
    measured.parameters = old.parameters;
    measured.engine = old.engine;
    measured.threads = old.threads;
    measured.status = status;
    measured.message = std::move(message);
    contender.reported = true;
}

void Record(Contender& contender, const Response& response) {
    switch (response.status) {
        case ResponseStatus::Refused: throw InputError(response.message);
        case ResponseStatus::Unsupported: return Withdraw(contender, CaseStatus::Skipped, response.message);
        case ResponseStatus::Failed: return Withdraw(contender, CaseStatus::Failed, response.message);
        case ResponseStatus::Ok: break;
    }
    Case& measured = contender.measured;
    measured.work = response.work;
    measured.statistics = response.statistics;
    if (response.queueWaitNs) measured.queueWaitNs = response.queueWaitNs;
    AddSamples(measured, response);
    contender.frameNs.insert(contender.frameNs.end(), response.frameNs.begin(), response.frameNs.end());
}

void Conclude(Contest& contest, std::vector<Case>& cases) {
    const auto isSerial = [](const Contender& contender) { return contender.measured.engine == kSerialEngine; };
    const Case serial = std::ranges::find_if(contest.contenders, isSerial)->measured;
    for (Contender& contender : contest.contenders) {
        Case& measured = contender.measured;
        if (measured.status == CaseStatus::Ok && measured.wallNs.samples.empty()) continue;
        if (measured.status == CaseStatus::Ok && !serial.wallNs.samples.empty()) {
            measured.serialNs = serial.TimeNs().Median();
            if (measured.work != serial.work) {
                Withdraw(contender, CaseStatus::Failed, "verification failed: its work differs from the serial run's");
            }
        }
        if (auto& frames = measured.frameNs) frames = {Percentiles::Of(contender.frameNs), frames->p99ByProcess};
        if (contender.reported) cases.push_back(std::move(measured));
    }
}

class Referee {
public:
    Referee(const TurnSettings& settings, const TurnHooks& hooks, std::span<const Contest> contests)
        : m_settings(settings),
          m_hooks(hooks),
          m_rounds(settings.processes > 0 ? settings.processes : kUsualProcesses) {
        for (const Contest& contest : contests) m_turns += static_cast<double>(contest.contenders.size()) * m_rounds;
    }

    // The points of one sweep are compared too, so each round visits them all.
    void RunRounds(std::span<Contest> sweep) {
        for (uint32_t round = 0; round < m_rounds; ++round) {
            for (Contest* contest : Shuffled(sweep)) {
                const auto cases = static_cast<double>(contest->contenders.size());
                if (m_settings.processes == 0 && contest->elapsedNs > kPatienceForEachCaseNs * cases) {
                    m_turnsDone += cases;
                    continue;
                }
                for (Contender* contender : Shuffled(std::span(contest->contenders))) TakeTurn(*contest, *contender);
            }
        }
    }

private:
    template <class Item>
    std::vector<Item*> Shuffled(std::span<Item> items) {
        std::vector<Item*> order;
        order.reserve(items.size());
        for (Item& item : items) order.push_back(&item);
        std::ranges::shuffle(order, m_random);
        return order;
    }

    void TakeTurn(Contest& contest, Contender& contender) {
        const Case& measured = contender.measured;
        m_hooks.progress(m_turnsDone++ / m_turns, measured);
        if (measured.status != CaseStatus::Ok) return;
        const Point& point = *contest.point;
        Request request =
            point.RequestFor(measured.engine, measured.threads, m_settings.calibration, m_settings.effort);
        request.effort.queueWaits = measured.engine != kSerialEngine && measured.wallNs.samples.empty();
        const double start = NowNs();
        Record(contender, m_hooks.ask(request, point.TimeoutNs(request.effort)));
        contest.elapsedNs += NowNs() - start;
    }

    const TurnSettings& m_settings;
    const TurnHooks& m_hooks;
    uint32_t m_rounds;
    double m_turns = 0;
    double m_turnsDone = 0;
    std::mt19937 m_random{std::random_device{}()};
};

}  // namespace

std::vector<uint32_t> ThreadCounts(const Point& point, const TurnSettings& settings) {
    if (!settings.threads.empty()) return settings.threads;
    return {point.threads.value_or(settings.defaultThreads)};
}

void MeasureInTurns(std::span<const Point> points, const TurnSettings& settings, const TurnHooks& hooks,
                    Results& results) {
    std::vector<Contest> contests;
    contests.reserve(points.size());
    for (const Point& point : points) contests.push_back(MakeContest(point, settings));

    Referee referee(settings, hooks, contests);
    try {
        for (auto first = contests.begin(); first != contests.end();) {
            const auto inAnotherFile = [&](const Contest& other) { return other.point->text != first->point->text; };
            const auto last = std::find_if(first, contests.end(), inAnotherFile);
            referee.RunRounds({first, last});
            first = last;
        }
    } catch (const Interrupted&) {
        results.interrupted = true;
    }
    for (Contest& contest : contests) Conclude(contest, results.cases);
}

}  // namespace chika::bench
