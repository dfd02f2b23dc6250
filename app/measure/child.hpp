// Both ends of the protocol in protocol.hpp: asking a child process to time a case, and answering in that process.
#pragma once

#include <string>

#include "measure/protocol.hpp"
#include "work/plan.hpp"

namespace chika::bench {

// Builds the plan for the request's scenario and parameters. Throws InputError.
Plan PlanFor(const Request& request);

// Carries out the request in this process. Errors are returned in the response instead of thrown.
Response Answer(std::string_view requestText);

// Runs `program` as a child process to answer the request. If it crashes, hangs or writes no response, the status is
// Failed. Throws InputError if the program cannot be started. May also throw Interrupted.
Response Ask(const std::string& program, const Request& request, double timeoutNs);

// Like Ask, with this program as the child. If Request::alreadyRead is set, it forks instead, so that the child need
// not parse the scenario again. Call it only while this process has a single thread.
Response AskSelf(const Request& request, double timeoutNs);

// Adds the times of an Ok response to a case, as those of one more process.
void AddSamples(Case& measured, const Response& response);

}  // namespace chika::bench
