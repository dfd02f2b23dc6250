#include "report/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "check/change.hpp"
#include "report/findings.hpp"
#include "results/summary.hpp"
#include "support/duration.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

constexpr auto kLeft = TextTable::Align::Left;
constexpr double kLeastLoss = 0.02;

// The cases that differ only in their engine.
struct ViewRow {
    std::string name;
    CaseList cases;
    CaseList references{};  // the serial and floor cases, which use no scheduler and are not ranked

    const Case* TimedOn(std::string_view engine) const {
        const auto found = std::ranges::find(cases, engine, &Case::engine);
        return found != cases.end() && !(*found)->wallNs.samples.empty() ? *found : nullptr;
    }
};

bool HasNoScheduler(const Case* measured) {
    return measured->engine == kSerialEngine || measured->engine == kFloorEngine;
}

std::vector<ViewRow> ViewRowsOf(std::span<const Case> all) {
    std::set<uint32_t> threadCounts;
    for (const Case& measured : all) {
        if (measured.engine != kSerialEngine) threadCounts.insert(measured.threads);
    }
    std::vector<ViewRow> rows;
    for (CaseList& cases : GroupByScenario(all)) {
        const std::vector<std::string> swept = SweptParameters(cases);
        const auto nameOf = [&](const Case& measured) {
            std::string name = measured.scenario;
            for (const Parameter& value : measured.parameters) {
                if (std::ranges::count(swept, value.name) > 0) name += ' ' + Describe({value});
            }
            return threadCounts.size() > 1 ? name + ' ' + Counted(measured.threads, "thread") : name;
        };
        CaseList references;
        std::ranges::copy_if(cases, std::back_inserter(references), HasNoScheduler);
        std::erase_if(cases, HasNoScheduler);
        for (const CaseList& rivals : GroupBy(cases, nameOf)) {
            const Case& first = *rivals.front();
            ViewRow& row = rows.emplace_back(ViewRow{nameOf(first), rivals});
            std::ranges::copy_if(references, std::back_inserter(row.references), [&](const Case* other) {
                return other->parameters == first.parameters &&
                       (other->engine == kSerialEngine || other->threads == first.threads);
            });
        }
    }
    return rows;
}

std::vector<std::string> EnginesIn(const std::vector<ViewRow>& rows) {
    std::vector<std::string> engines;
    for (const ViewRow& row : rows) {
        for (const Case* measured : row.cases) {
            if (std::ranges::count(engines, measured->engine) == 0) engines.push_back(measured->engine);
        }
    }
    return engines;
}

// Our case and the matching case of one other engine.
struct Pairing {
    const ViewRow* row;
    const Case* ours;
    const Case* theirs;
    std::vector<double> ratios = RatiosByRound(theirs->TimeNs().ProcessMedians(), ours->TimeNs().ProcessMedians());
    Change change = ChangeOfMedian(theirs->TimeNs(), ours->TimeNs());
};

std::vector<Pairing> PairingsIn(std::span<const ViewRow> rows) {
    std::vector<Pairing> pairings;
    for (const ViewRow& row : rows) {
        const Case* ours = row.TimedOn(kChikaEngine);
        for (const Case* theirs : row.cases) {
            if (ours && theirs != ours && !theirs->wallNs.samples.empty()) pairings.push_back({&row, ours, theirs});
        }
    }
    return pairings;
}

std::string TimeCell(const Case* measured) {
    return measured ? FormatDuration(measured->TimeNs().Median()) : "";
}

std::string RatioCell(const Change& change) {
    std::string ratio = fmt::format("{:.2f}", 1 + change.estimate);
    if (!change.interval) return ratio;
    return fmt::format("{} ({:.2f} to {:.2f})", ratio, 1 + change.interval->low, 1 + change.interval->high);
}

Section SectionWith(std::string title, std::initializer_list<std::string_view> left,
                    const std::vector<std::string>& right) {
    Section section{std::move(title), {}, {}};
    for (const std::string_view heading : left) section.table.AddColumn(heading, kLeft);
    for (const std::string& heading : right) section.table.AddColumn(heading);
    return section;
}

Section RatiosOfEachCase(const std::vector<ViewRow>& rows) {
    const std::vector<std::string> engines = EnginesIn(rows);
    Section section = SectionWith("The time of a repetition", {"case"}, engines);
    for (const char* heading : {"ours, a task", "our speedup", "ours / the best other (95%)"})
        section.table.AddColumn(heading);
    for (const ViewRow& row : rows) {
        std::vector cells{row.name};
        for (const std::string& engine : engines) cells.push_back(TimeCell(row.TimedOn(engine)));
        if (const Case* ours = row.TimedOn(kChikaEngine)) {
            cells.push_back(ours->work.tasks > 0 ? FormatDuration(ours->TimeNs().Median() / ours->work.tasks) : "");
            cells.push_back(ours->Speedup() ? fmt::format("{:.2f}x", *ours->Speedup()) : "");
        }
        const std::vector<Pairing> pairings = PairingsIn({&row, 1});
        const auto best = std::ranges::max_element(pairings, {}, [](auto& each) { return each.change.estimate; });
        if (best != pairings.end()) cells.push_back(RatioCell(best->change));
        section.table.AddRow(std::move(cells));
    }
    return section;
}

bool IsAuto(const Parameter& value) {
    return SameWord(value.Text(), "auto");
}

// Whether `other` is the plain variant to compare `ours` with. That is "X" for "recorded-X" and "invoked-X", and
// "halved-X" for "X". For a case with an "auto" parameter, it is the same case with a fixed value.
bool IsPlainFormOf(const Case& ours, const Case& other) {
    if (other.threads != ours.threads) return false;
    if (other.scenario == "halved-" + ours.scenario) return true;
    if (ours.scenario == "recorded-" + other.scenario || ours.scenario == "invoked-" + other.scenario) return true;
    const auto fixes = [](const Parameter& own, const Parameter& value) {
        return IsAuto(own) ? !IsAuto(value) : own == value;
    };
    return other.scenario == ours.scenario && &other != &ours &&
           std::ranges::equal(ours.parameters, other.parameters, fixes);
}

Section RatiosToReferences(const std::vector<ViewRow>& rows) {
    Section section = SectionWith("Beside no scheduler, and beside our own best plain form", {"case", "beside"},
                                  {"ours", "that", "ours / that (95%)"});
    for (const ViewRow& row : rows) {
        const Case* ours = row.TimedOn(kChikaEngine);
        if (ours == nullptr) continue;
        const auto add = [&](const std::string& name, const Case* other) {
            if (other->wallNs.samples.empty()) return;
            section.table.AddRow(
                {row.name, name, TimeCell(ours), TimeCell(other), RatioCell(Pairing{&row, ours, other}.change)});
        };
        for (const Case* reference : row.references) add(reference->engine, reference);
        const bool hasOtherForms = std::ranges::any_of(ours->parameters, IsAuto) || ours->parameters.empty();
        if (!hasOtherForms) continue;
        const ViewRow* best = nullptr;
        const auto timeOf = [](const ViewRow& each) { return each.TimedOn(kChikaEngine)->TimeNs().Median(); };
        for (const ViewRow& other : rows) {
            if (!other.TimedOn(kChikaEngine) || !IsPlainFormOf(*ours, *other.TimedOn(kChikaEngine))) continue;
            if (best == nullptr || timeOf(other) < timeOf(*best)) best = &other;
        }
        if (best != nullptr) add(best->name, best->TimedOn(kChikaEngine));
    }
    return section;
}

// Returns the geometric mean of the cases' ratios. Its interval comes from the geometric mean of each round.
Change OverallChange(const std::vector<Pairing>& pairings) {
    const double count = static_cast<double>(pairings.size());
    double meanLog = 0;
    std::vector<double> rounds(pairings.front().ratios.size(), 1);
    for (const Pairing& pairing : pairings) {
        meanLog += std::log1p(pairing.change.estimate) / count;
        rounds.resize(std::min(rounds.size(), pairing.ratios.size()));
        for (size_t i = 0; i < rounds.size(); ++i) rounds[i] *= std::pow(pairing.ratios[i], 1 / count);
    }
    Change change = ChangeOverRounds(rounds);
    change.estimate = std::expm1(meanLog);
    if (auto& interval = change.interval) {
        interval = {std::min(interval->low, change.estimate), std::max(interval->high, change.estimate)};
    }
    return change;
}

std::vector<Pairing> PairingsWith(const std::string& engine, std::vector<Pairing> pairings) {
    std::erase_if(pairings, [&](const Pairing& pairing) { return pairing.theirs->engine != engine; });
    return pairings;
}

std::vector<Section> SummaryOf(const std::vector<ViewRow>& rows) {
    std::vector<Pairing> pairings = PairingsIn(rows);
    Section overall =
        SectionWith("Our time over that of each other engine", {"engine"}, {"cases", "geometric mean (95%)"});
    for (const std::string& engine : EnginesIn(rows)) {
        const std::vector<Pairing> own = PairingsWith(engine, pairings);
        if (!own.empty()) overall.table.AddRow({engine, FormatCount(own.size()), RatioCell(OverallChange(own))});
    }
    if (pairings.empty()) overall.notes.emplace_back("No case was timed both on chika and on another engine.");

    std::erase_if(pairings, [](const Pairing& pairing) { return pairing.change.estimate <= kLeastLoss; });
    if (pairings.empty()) return {overall};
    std::ranges::stable_sort(pairings, std::greater(), [](auto& pairing) { return pairing.change.estimate; });
    Section losses =
        SectionWith("Where we take over 2% longer", {"case", "than"}, {"ours", "theirs", "ours / theirs (95%)"});
    for (const Pairing& loss : pairings) {
        losses.table.AddRow(
            {loss.row->name, loss.theirs->engine, TimeCell(loss.ours), TimeCell(loss.theirs), RatioCell(loss.change)});
    }
    return {overall, losses};
}

Section LoadOfEachCase(const std::vector<ViewRow>& rows) {
    const std::vector<std::string> engines = EnginesIn(rows);
    Section section =
        SectionWith("CPU time as a share of one core, and waits for a thread", {"case", "figure"}, engines);
    for (const ViewRow& row : rows) {
        const auto add = [&](const std::string& figure, const std::function<std::string(const Case&)>& cellOf) {
            std::vector cells{row.name, figure};
            for (const std::string& engine : engines)
                cells.push_back(row.TimedOn(engine) ? cellOf(*row.TimedOn(engine)) : "");
            if (std::ranges::count(cells, "") < std::ssize(engines)) section.table.AddRow(std::move(cells));
        };
        add("CPU", [](const Case& c) {
            const bool known = !c.cpuNs.samples.empty() && c.wallNs.Median() > 0;
            return known ? fmt::format("{:.2f}%", 100 * c.cpuNs.Median() / c.wallNs.Median()) : "";
        });
        for (const auto& wait : {std::pair("wait p50", &Percentiles::p50),
                                 {"wait p99", &Percentiles::p99},
                                 {"wait worst", &Percentiles::max}}) {
            add(wait.first,
                [&](const Case& c) { return c.queueWaitNs ? FormatDuration(*c.queueWaitNs.*wait.second) : ""; });
        }
    }
    return section;
}

void AddNotesOnCases(const std::vector<ViewRow>& rows, std::vector<std::string>& notes) {
    for (const ViewRow& row : rows) {
        for (const Case* measured : row.cases) {
            if (measured->status == CaseStatus::Ok) continue;
            notes.push_back(fmt::format("{}: {} on {}: {}.", row.name,
                                        kStatusWords[static_cast<size_t>(measured->status)], measured->engine,
                                        measured->message));
        }
    }
}

void AddNotesOnMethod(const Results& results, std::vector<std::string>& notes) {
    std::set<size_t> rounds;
    for (const Case& measured : results.cases) {
        if (measured.status == CaseStatus::Ok) rounds.insert(measured.wallNs.ProcessMedians().size());
    }
    if (rounds.empty()) return;
    notes.push_back((rounds.size() > 1 ? fmt::format("{} to ", *rounds.begin()) : "") +
                    Counted(*rounds.rbegin(), "round") + '.');
    if (const GuardCounts& guard = results.guard; guard.turns > 0) {
        notes.back() += fmt::format(" Of {}, {} did not have two free cores; {} more were discarded for that.",
                                    Counted(guard.turns, "turn"), guard.busyTurns, guard.discardedTurns);
    }
    std::vector where{results.origin.date.substr(0, 10), Describe(results.machine), Describe(results.build)};
    where.insert(where.end(), results.libraries.begin(), results.libraries.end());
    std::erase(where, "");
    notes.push_back(fmt::format("{}.", fmt::join(where, "; ")));
}

}  // namespace

std::vector<Section> Tabulate(const Results& results, View view) {
    const std::vector<ViewRow> rows = ViewRowsOf(results.cases);
    std::vector<Section> sections =
        view == View::Summary ? SummaryOf(rows)
                              : std::vector{view == View::Ratios ? RatiosOfEachCase(rows) : LoadOfEachCase(rows)};
    if (view == View::Ratios) {
        if (Section references = RatiosToReferences(rows); !references.table.Columns().empty())
            sections.push_back(std::move(references));
    }
    AddNotesOnCases(rows, sections.back().notes);
    std::ranges::move(NotesOnEmulation(results.cases), std::back_inserter(sections.back().notes));
    AddNotesOnMethod(results, sections.back().notes);
    return sections;
}

std::string OverallRatios(const Results& results) {
    const std::vector<ViewRow> rows = ViewRowsOf(results.cases);
    const std::vector<Pairing> pairings = PairingsIn(rows);
    std::vector<std::string> ratios;
    for (const std::string& engine : EnginesIn(rows)) {
        const std::vector<Pairing> own = PairingsWith(engine, pairings);
        if (!own.empty()) ratios.push_back(fmt::format("{:.2f} of {}'s", 1 + OverallChange(own).estimate, engine));
    }
    if (ratios.empty()) return "";
    return fmt::format("Over all scenarios, chika's time is {} (geometric means).", fmt::join(ratios, ", "));
}

bool RatiosAreWithin(std::span<const Case> cases, double margin) {
    const std::vector<ViewRow> rows = ViewRowsOf(cases);
    return std::ranges::all_of(PairingsIn(rows), [&](const Pairing& pairing) {
        const auto& [estimate, interval] = pairing.change;
        return interval && (1 + interval->high) <= (1 + estimate) * (1 + margin) &&
               (1 + estimate) <= (1 + interval->low) * (1 + margin);
    });
}

}  // namespace chika::bench
