// The two ends of protocol.hpp.
#pragma once

#include <string>

#include "measure/protocol.hpp"
#include "work/plan.hpp"

namespace chika::bench {

// The request's scenario at its parameters, ready to run. Throws InputError.
Plan PlanFor(const Request& request);

// Does what the request asks, in this process. Whatever goes wrong is in the response.
Response Answer(std::string_view requestText);

// Has `program` answer, in a process of its own. One that crashes, hangs or writes no response has Failed.
// Throws InputError if it cannot be started, and Interrupted.
Response Ask(const std::string& program, const Request& request, double timeoutNs);

// The same, of this program. A scenario that is already read goes to a forked process, which need not read it again.
// Call it only while this process has one thread.
Response AskSelf(const Request& request, double timeoutNs);

// Adds the times of an Ok response to a case, as those of one more process.
void AddSamples(Case& measured, const Response& response);

}  // namespace chika::bench
