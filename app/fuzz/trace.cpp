#include <chika/trace.hpp>
#include <chika/trace/replay.hpp>
#include <sstream>

#include "fuzzer.hpp"

namespace chika::bench {

void Fuzz(std::string_view input) {
    trace::Trace read;
    try {
        std::istringstream stream{std::string(input)};
        read = trace::ReadTrace(stream);
    } catch (const trace::TraceError&) {
        return;
    }
    const trace::Analysis analysis = trace::Analyze(read);
    Require(analysis.criticalPathNs <= analysis.workNs, "the critical path is a part of the work");
    trace::Advise(read, analysis);
    trace::Limitations(read);
    if (!trace::Frames(read).empty()) trace::AnalyzeFrame(read, trace::ChooseFrame(read, "worst"));
    const uint32_t threads[] = {1, 3};
    trace::Predict(read, threads);
    trace::detail::BuildReplay(read, analysis.range);
}

}  // namespace chika::bench
