#include "fuzzer.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/size.hpp"
#include "scenario/writer.hpp"
#include "support/error.hpp"
#include "work/plan.hpp"

namespace chika::bench {

void Fuzz(std::string_view input) {
    Scenario scenario;
    try {
        const ScenarioFile file(input, "input.json");
        file.UnusedParameters();
        scenario = file.Resolve(file.Points().back());
    } catch (const InputError&) {
        return;
    }
    const std::string text = WriteScenario(scenario);
    Require(WriteScenario(ReadScenario(text)) == text, "a written scenario reads back the same");

    // A few bytes may rightly ask for millions of tasks, which would only slow the search.
    const Size size = SizeOf(scenario);
    if (size.tasks + size.dependencies < 5000) MakePlan(std::move(scenario), {.computeNs = 1, .memoryNs = 1});
}

}  // namespace chika::bench
