#pragma once

#include <chika/trace/read.hpp>

#include "../../profiler/tests/scripted_capture.hpp"

#include <gmock/gmock.h>

namespace chika::trace {

using profiler::detail::ScriptedCapture;
using profiler::detail::SubmitValue;
using enum profiler::detail::EventKind;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline Trace ReadText(const std::string& text) {
    std::istringstream stream(text);
    return ReadTrace(stream);
}

inline Trace StopAndRead() {
    profiler::StopCapture();
    return TraceOf(profiler::Snapshot());
}

inline JobIndex JobNamed(const Trace& trace, std::string_view name) {
    for (JobIndex index = 0; index < trace.jobs.size(); ++index) {
        if (trace.names[trace.jobs[index].name] == name) return index;
    }
    throw std::out_of_range("no job is named " + std::string(name));
}

inline std::vector<std::string> NamesOf(const Trace& trace, std::span<const JobIndex> jobs) {
    std::vector<std::string> names;
    for (const JobIndex job : jobs) names.push_back(trace.names[trace.jobs[job].name]);
    return names;
}

}  // namespace chika::trace
