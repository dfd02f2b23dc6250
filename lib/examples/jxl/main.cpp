// Encodes and decodes a picture with libjxl on a JobSystem, and checks every byte against libjxl on one thread.
#include "example.hpp"
#include "job_runner.hpp"
#include "rounds.hpp"

#include <jxl/decode_cxx.h>
#include <jxl/encode_cxx.h>
#include <jxl/thread_parallel_runner_cxx.h>

namespace example {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint32_t kWidth = 1280;
constexpr uint32_t kHeight = 720;
constexpr JxlPixelFormat kFormat{3, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};

// By default, the calling thread alone.
struct Runner {
    JxlParallelRunner function = nullptr;
    void* pool = nullptr;
};

// Smooth on the left and noisy on the right, so that its parts differ in cost.
Bytes MakePicture() {
    std::mt19937 random(1);
    Bytes pixels;
    for (uint32_t sample = 0; sample < kWidth * kHeight * 3; ++sample) {
        const uint32_t x = sample / 3 % kWidth;
        const uint32_t y = sample / 3 / kWidth;
        const double wave = std::sin(x * (1 + sample % 3) / 90.0 + y * y / 9000.0);
        pixels.push_back(static_cast<uint8_t>(100 + 90 * wave + static_cast<double>(random() % (1 + x / 32))));
    }
    return pixels;
}

Bytes Encode(Runner runner, const Bytes& pixels) {
    const JxlEncoderPtr encoder = JxlEncoderMake(nullptr);
    JxlBasicInfo info;
    JxlEncoderInitBasicInfo(&info);
    info.xsize = kWidth;
    info.ysize = kHeight;
    JxlColorEncoding colours;
    JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);
    if (runner.function != nullptr) JxlEncoderSetParallelRunner(encoder.get(), runner.function, runner.pool);
    JxlEncoderSetBasicInfo(encoder.get(), &info);
    JxlEncoderSetColorEncoding(encoder.get(), &colours);
    JxlEncoderAddImageFrame(JxlEncoderFrameSettingsCreate(encoder.get(), nullptr), &kFormat, pixels.data(),
                            pixels.size());
    JxlEncoderCloseInput(encoder.get());

    Bytes file(pixels.size());
    uint8_t* next = file.data();
    size_t room = file.size();
    Expect(JxlEncoderProcessOutput(encoder.get(), &next, &room) == JXL_ENC_SUCCESS, "the picture is encoded");
    file.resize(file.size() - room);
    return file;
}

Bytes Decode(Runner runner, const Bytes& file) {
    const JxlDecoderPtr decoder = JxlDecoderMake(nullptr);
    if (runner.function != nullptr) JxlDecoderSetParallelRunner(decoder.get(), runner.function, runner.pool);
    JxlDecoderSubscribeEvents(decoder.get(), JXL_DEC_FULL_IMAGE);
    JxlDecoderSetInput(decoder.get(), file.data(), file.size());
    Expect(JxlDecoderProcessInput(decoder.get()) == JXL_DEC_NEED_IMAGE_OUT_BUFFER, "the file holds a picture");
    Bytes pixels(size_t{kWidth} * kHeight * 3);
    JxlDecoderSetImageOutBuffer(decoder.get(), &kFormat, pixels.data(), pixels.size());
    Expect(JxlDecoderProcessInput(decoder.get()) == JXL_DEC_FULL_IMAGE, "the picture is decoded");
    return pixels;
}

void Run(const Tracing& tracing) {
    chika::jobs::JobSystem jobs;
    Expect(jobs.Initialize(), "the job system starts");
    const Runner ours{RunOnJobs, &jobs};
    const Bytes picture = MakePicture();
    const Bytes file = Encode({}, picture);
    const Bytes decoded = Decode({}, file);

    Expect(Encode(ours, picture) == file, "jobs write the same file");
    Expect(Decode(ours, file) == decoded, "jobs read the same pixels");
    Expect(jobs.GetStatistics().submittedJobs != 0, "libjxl used the job system");
    tracing.Record([&] {
        const auto load = [&] { Expect(Decode(ours, file) == decoded, "two pictures can be read at once"); };
        chika::jobs::ParallelInvoke(jobs, "Load", load, load);
    });

    Bytes fromOutside;
    std::thread([&] { fromOutside = Decode(ours, file); }).join();
    Expect(fromOutside == decoded, "a thread of the program's own can use it");
    jobs.Shutdown();
    Expect(Decode(ours, file) == decoded, "it works with no job system running");
    std::printf("%zu bytes of pixels, %zu in the file\n", picture.size(), file.size());
}

void Compare(int rounds) {
    chika::jobs::JobSystem jobs;
    Expect(jobs.Initialize(), "the job system starts");
    // Its caller only waits, so it needs one worker more.
    const JxlThreadParallelRunnerPtr pool = JxlThreadParallelRunnerMake(nullptr, jobs.GetWorkerCount() + 1);
    const auto compare = [&](const char* title, Bytes (*convert)(Runner, const Bytes&), const Bytes& input) {
        Bytes expected = convert({}, input);
        const auto on = [&](const char* name, Runner runner) -> Contender {
            return {name, [&, runner] {
                        Bytes output;
                        const double time = Milliseconds([&] { output = convert(runner, input); });
                        Expect(output == expected, "every pool gives the serial result");
                        return time;
                    }};
        };
        CompareInRounds(
            title, {on("ChikaJobs", {RunOnJobs, &jobs}), on("its own pool", {JxlThreadParallelRunner, pool.get()})},
            rounds);
        return expected;
    };
    compare("libjxl, decoding", Decode, compare("libjxl, encoding", Encode, MakePicture()));
}

}  // namespace
}  // namespace example

int main(int argc, char** argv) {
    return example::Main({argv, argv + argc}, example::Run, example::Compare);
}
