#pragma once

#include <gmock/gmock.h>

#include <chika/trace/read.hpp>

#include <fstream>

#include "../../lib/profiler/tests/scripted_capture.hpp"
#include "../benchmark/made_up_run.hpp"
#include "draw/layout.hpp"
#include "support/platform/temporary.hpp"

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

inline RunPointer MadeUpRun(uint32_t jobs, uint32_t threads = 8) {
    return std::make_shared<const Run>(MakeUpTrace(jobs, threads));
}

// A file with that text, in a folder of its own that is removed afterwards.
class ScratchFile {
public:
    ScratchFile(const std::string& name, std::string_view text) : m_file(name) { Write(text); }
    std::filesystem::path Path() const { return m_file.Path(); }
    void Write(std::string_view text) const { std::ofstream(Path(), std::ios::binary) << text; }

private:
    bench::TemporaryFile m_file;
};

// Each frame takes 1,000 us and is followed by a pause. Frames are numbered from 500. In microseconds:
//   Main      input 0-100, then the loop move in two chunks 100-300 and 300-500, draw 700-1000
//   Worker 1  physics 100-700, sound 700-750
// move, physics and sound follow input, and draw follows move and physics. In the slow frame, draw takes 2,000 us more.
inline std::string DiamondCapture(int frames, int slowFrame = -1) {
    using namespace profiler::detail;
    using enum EventKind;
    // Each frame gets a block of its own, since a capture can be cut into windows only between blocks.
    std::vector<ScriptedCapture> blocks(frames);
    for (int frame = 0; frame < frames; ++frame) {
        ScriptedCapture& capture = blocks[frame];
        const double start = frame * 4000.0 + 10;
        const double end = start + (frame == slowFrame ? 3000 : 1000);
        const auto job = static_cast<uint64_t>(frame + 1) * 10;
        capture.On(1).At(start - 2, Frame, 0, {}, 500 + frame + 1).Submit(start - 1, job, "input");
        capture.Submit(start - 1, job + 1, "move", {job},
                       SubmitValue(QueueKind::Local, profiler::detail::JobKind::Loop, 0, 1));
        capture.Submit(start - 1, job + 2, "physics", {job}).Submit(start - 1, job + 3, "sound", {job});
        capture.Submit(start - 1, job + 4, "draw", {job + 1, job + 2}).At(start - 0.5, WaitBegin, job + 4);
        capture.Run(start, start + 100, job).Run(start + 100, start + 300, job + 1, "", 1);
        capture.Run(start + 300, start + 500, job + 1, "", 2).Run(start + 700.5, end, job + 4);
        capture.At(end + 0.5, WaitEnd, job + 4).At(end + 1, FrameEnd);
        capture.On(2).Run(start + 100.5, start + 700, job + 2).Run(start + 700, start + 750, job + 3);
    }
    profiler::CaptureSnapshot snapshot = blocks.back().Snapshot();
    snapshot.readEvents = [&](const auto& visit) {
        for (const ScriptedCapture& block : blocks) visit(block.stretch);
    };
    std::ostringstream bytes;
    WriteTrace(snapshot, bytes, profiler::TraceFormat::Compact);
    return bytes.str();
}

inline View ViewOf(RunPointer run) {
    View view;
    view.SetRun(0, std::move(run));
    return view;
}

inline Layout LayoutOf(const View& view, float height = 600) {
    return {view, {0, 0, 1150, height}, 15};
}

inline std::vector<std::string_view> TextsOf(const Layer& layer) {
    std::vector<std::string_view> texts;
    std::ranges::transform(layer.labels, std::back_inserter(texts), &Layer::Label::text);
    return texts;
}

// Returns the colour of the box that is painted last there, or 0.
inline Colour ColourAt(const Layer& layer, Point point) {
    Colour colour = 0;
    for (const Layer::Box& box : layer.boxes) colour = box.rect.Contains(point) ? box.colour : colour;
    return colour;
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
