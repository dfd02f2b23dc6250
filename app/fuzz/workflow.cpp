#include "scenario/workflow.hpp"

#include "fuzzer.hpp"
#include "scenario/scenario_file.hpp"
#include "scenario/writer.hpp"
#include "support/error.hpp"

namespace chika::bench {

void Fuzz(std::string_view input) {
    Scenario scenario;
    try {
        scenario = ImportWorkflow(input, "input.json").scenario;
    } catch (const InputError&) {
        return;
    }
    const std::string text = WriteScenario(scenario);
    Require(WriteScenario(ReadScenario(text)) == text, "an imported workflow reads back the same");
}

}  // namespace chika::bench
