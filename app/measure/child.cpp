#include "measure/child.hpp"

#include "engines/registry.hpp"
#include "measure/process.hpp"
#include "measure/repeat.hpp"
#include "results/summary.hpp"
#include "scenario/scenario_file.hpp"
#include "support/error.hpp"

namespace chika::bench {
namespace {

const EngineKind& EngineFor(const Request& request) {
    try {
        return FindEngine(request.engine);
    } catch (const InputError& error) {
        throw Unsupported(error.what());
    }
}

}  // namespace

Plan PlanFor(const Request& request) {
    // A statement of its own, so that the parsed file is freed before the plan is built.
    Scenario scenario = ScenarioFile(request.scenarioText, request.source).Resolve(request.parameters);
    return MakePlan(std::move(scenario), request.calibration);
}

Response Answer(std::string_view requestText) {
    try {
        const Request request = ReadRequest(requestText);
        const EngineKind& kind = EngineFor(request);
        Workload workload(PlanFor(request));
        auto engine = kind.create(workload, request.threads);
        return TakeSamples(workload, *engine, request.effort);
    } catch (const InputError& error) {
        return Response::Without(ResponseStatus::Refused, error.what());
    } catch (const Unsupported& error) {
        return Response::Without(ResponseStatus::Unsupported, error.what());
    } catch (const VerificationError& error) {
        return Response::Without(ResponseStatus::Failed, std::string("verification failed: ") + error.what());
    } catch (const std::exception& error) {
        return Response::Without(ResponseStatus::Failed, error.what());
    }
}

void AddSamples(Case& measured, const Response& response) {
    measured.wallNs.AddProcess(response.wallNs);
    measured.cpuNs.AddProcess(response.cpuNs);
    measured.busyNs.AddProcess(response.busyNs);
    if (response.frameNs.empty()) return;
    if (!measured.frameNs) measured.frameNs.emplace();
    measured.frameNs->p99ByProcess.push_back(Quantile(response.frameNs, 0.99));
}

Response Ask(const std::string& program, const Request& request, double timeoutNs) {
    const ProcessResult result = RunProcess({program, "measure"}, WriteRequest(request), timeoutNs);
    if (result.exitStatus != 0) return Response::Without(ResponseStatus::Failed, "the process " + result.ending);
    try {
        return ReadResponse(result.output);
    } catch (const InputError& error) {
        return Response::Without(ResponseStatus::Failed, std::string("the process gave no valid ") + error.what());
    }
}

}  // namespace chika::bench
