#include "measure/child.hpp"

#include "engines/registry.hpp"
#include "measure/repeat.hpp"
#include "results/summary.hpp"
#include "scenario/scenario_file.hpp"
#include "support/error.hpp"
#include "support/platform/process.hpp"
#include "support/platform/system.hpp"

namespace chika::bench {
namespace {

const EngineKind& EngineFor(const Request& request) {
    try {
        return FindEngine(request.engine);
    } catch (const InputError& error) {
        throw Unsupported(error.what());
    }
}

// Runs `measure`, and turns what it throws into a response.
template <class Measure>
Response Reporting(const Measure& measure) {
    try {
        return measure();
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

Response MeasurePlan(const Request& request, Plan plan) {
    Workload workload(std::move(plan));
    KeepFreedMemory();
    const auto engine = EngineFor(request).create(workload, request.threads);
    return TakeSamples(workload, *engine, request.effort);
}

Response ResponseOf(const ProcessResult& result) {
    if (result.exitStatus != 0) return Response::Without(ResponseStatus::Failed, "the process " + result.ending);
    try {
        return ReadResponse(result.output);
    } catch (const InputError& error) {
        return Response::Without(ResponseStatus::Failed, std::string("the process gave no valid ") + error.what());
    }
}

}  // namespace

Plan PlanFor(const Request& request) {
    // A statement of its own, so that the parsed file is freed before the plan is built.
    Scenario scenario = ScenarioFile(request.scenarioText, request.source).Resolve(request.parameters);
    return MakePlan(std::move(scenario), request.calibration);
}

Response Answer(std::string_view requestText) {
    return Reporting([&] {
        const Request request = ReadRequest(requestText);
        return MeasurePlan(request, PlanFor(request));
    });
}

void AddSamples(Case& measured, const Response& response) {
    measured.wallNs.AddProcess(response.wallNs);
    measured.cpuNs.AddProcess(response.cpuNs);
    measured.busyNs.AddProcess(response.busyNs);
    if (response.frameNs.empty()) return;
    if (!measured.frameNs) measured.frameNs.emplace();
    measured.frameNs->p99ByProcess.push_back(Quantile(response.frameNs, 0.99));
    measured.frameNs->p50ByProcess.push_back(Median(response.frameNs));
}

Response Ask(const std::string& program, const Request& request, double timeoutNs) {
    return ResponseOf(RunProcess({program, "measure"}, {timeoutNs}, WriteRequest(request)));
}

Response AskSelf(const Request& request, double timeoutNs) {
    // Fork only where parsing again would be slow. A newly started program gets its own memory layout, which makes the
    // samples independent.
    if constexpr (kCanFork) {
        const auto measure = [&] {
            return MeasurePlan(request, MakePlan(std::move(*request.alreadyRead), request.calibration));
        };
        if (request.alreadyRead)
            return ResponseOf(RunForked([&] { return WriteResponse(Reporting(measure)); }, timeoutNs));
    }
    return Ask(OwnProgram(), request, timeoutNs);
}

}  // namespace chika::bench
