#pragma once

#include <gmock/gmock.h>

#include <chika/trace/read.hpp>

#include "../benchmark/made_up_run.hpp"
#include "draw/layout.hpp"

namespace chika::viewer {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Inside a test, Run is GoogleTest's function.
using RunPointer = std::shared_ptr<const Run>;

constexpr int64_t kUs = 1000;

inline std::filesystem::path SamplePath(const char* name) {
    return std::filesystem::path(CHIKA_VIEWER_SAMPLES) / name;
}

// level.json, in microseconds, with frames from 0 and from 650:
//   Main      manifest 10-200, mesh 210-600 around a scope 300-400, publish 700-1000
//   Worker 1  asleep 0-210, steals texture at 220, which runs 230-400 and fails; mipmap is cancelled at 401
// mesh and texture follow manifest, mipmap follows texture, and publish follows mesh and texture.
inline RunPointer Sample(const char* name = "level.json") {
    return std::make_shared<const Run>(ReadTrace(SamplePath(name)), SamplePath(name));
}

inline RunPointer RunOfText(const std::string& json) {
    std::istringstream stream(json);
    return std::make_shared<const Run>(ReadTrace(stream));
}

inline RunPointer MadeUpRun(uint32_t jobs) {
    return std::make_shared<const Run>(MakeUpTrace(jobs));
}

inline View ViewOf(RunPointer run) {
    View view;
    view.SetRun(0, std::move(run));
    return view;
}

inline Layout LayoutOf(const View& view, float height = 600) {
    return {view, {0, 0, 1150, height}, 15};
}

inline JobIndex JobCalled(const Run& run, std::string_view label) {
    for (JobIndex job = 0; job < run.trace.jobs.size(); ++job) {
        if (run.LabelOf(job) == label) return job;
    }
    throw std::out_of_range("no job is called " + std::string(label));
}

inline void SelectCalled(View& view, std::string_view label) {
    view.SelectJob(0, JobCalled(*view.sides[0].run, label));
}

inline std::string SelectedLabel(const View& view) {
    const Selection& selection = view.Selected();
    if (selection.slice == kNone) return "";
    const Run& run = *view.sides[selection.side].run;
    return run.labels[run.trace.slices[selection.slice].name];
}

}  // namespace chika::viewer
