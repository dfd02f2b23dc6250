// `capture` and `convert`.
#include <fmt/format.h>

#include <chika/live/detail/client.hpp>
#include <chika/profiler/detail/write_capture.hpp>
#include <fstream>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "cli/part_options.hpp"
#include "support/duration.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/platform/interrupt.hpp"
#include "support/text.hpp"

namespace chika::bench {
namespace {

struct CaptureCommandOptions {
    std::string address, out;
    std::optional<std::string> seconds;
};

struct ConvertOptions {
    std::string file, out;
    PartOptions part;
};

void SaveCapture(profiler::detail::CapturePart part, const std::string& path) {
    const ProgressBar bar;
    part.progress = [&](double share) { bar.Show(share, "writing"); };
    const auto check = [](const profiler::ProfilerResult& result) {
        if (!result) throw InputError(result.error);
    };
    if (path == kStandardOutput) {
        return WriteFile(path, [&](std::ostream& stream) {
            check(profiler::detail::WriteCapture(part, stream, profiler::TraceFormat::ChromeJson));
        });
    }
    const DraftFile draft(path);
    check(profiler::detail::WriteCapture(part, PathOf(draft.Path())));
    draft.Commit();
}

double ParseSeconds(const std::optional<std::string>& text) {
    constexpr double kMostSeconds = 1e7;
    const std::optional<double> seconds = text ? ParseNumber(*text) : kMostSeconds;
    if (seconds && *seconds > 0 && *seconds <= kMostSeconds) return *seconds;
    throw InputError("--seconds takes a number above 0, up to 10,000,000, not " + Quoted(*text));
}

// A .chika file is written in whole records as they arrive, so it stays readable even if either program is killed.
ExitStatus SaveLiveCapture(const CaptureCommandOptions& options) {
    using Clock = std::chrono::steady_clock;
    const std::chrono::duration<double> length(ParseSeconds(options.seconds));
    const Outputs outputs({options.out}, {});
    const bool writesAsItComes = options.out.ends_with(".chika");
    profiler::detail::LiveClient client(options.address);
    profiler::detail::CaptureParser& parser = client.Parser();
    CatchInterrupts();
    std::ofstream file;
    const auto save = [&](std::string_view bytes) {
        if (!file.is_open()) file.open(PathOf(options.out), std::ios::binary);
        if (file << bytes << std::flush) return;
        throw InputError(fmt::format("cannot write {}: {}", options.out, std::generic_category().message(errno)));
    };
    // --seconds counts from the first byte received. Until then, a timeout of five seconds applies.
    Clock::time_point start = Clock::now();
    const auto patience = [&] { return parser.HasBegun() ? length : std::chrono::duration<double>(5); };
    while (!client.IsOver() && !WasInterrupted() && Clock::now() - start < patience()) {
        const bool hadBegun = parser.HasBegun();
        const std::string_view records = client.Receive(std::chrono::milliseconds(50));
        if (!hadBegun && parser.HasBegun()) start = Clock::now();
        if (!writesAsItComes || records.empty()) continue;
        save(records);
        parser.Index().ForgetBefore(INT64_MAX);
    }
    if (!parser.HasBegun() && WasInterrupted()) return ExitStatus::Interrupted;
    if (!parser.HasBegun()) {
        throw InputError(!client.Error().empty()
                             ? client.Error()
                             : options.address + " sent no capture in five seconds; is one running?");
    }

    if (!client.Error().empty()) SayWarning(client.Error());
    if (client.IsOver() && !parser.HasEnded()) SayWarning("the program ended without closing its LiveServer");
    if (parser.Index().DroppedEvents() > 0) {
        SayWarning(Counted(parser.Index().DroppedEvents(), "event") +
                   " could not be sent in time; a larger ring keeps more");
    }
    const auto durationNs = static_cast<double>(parser.Index().DurationNs());
    if (!writesAsItComes) {
        SaveCapture({parser.Index()}, options.out);
    } else if (!parser.HasEnded()) {
        save(profiler::detail::kCompactEnding);
    }
    Say(fmt::format("wrote {}: {}", options.out, FormatDuration(durationNs)));
    return WasInterrupted() && options.seconds ? ExitStatus::Interrupted : ExitStatus::Success;
}

ExitStatus Convert(const ConvertOptions& options) {
    const Outputs outputs({options.out}, {&options.file, 1});
    const trace::Recording recording(PathOf(options.file));
    if (recording.Capture() == nullptr) throw InputError(options.file + ": it is not a .chika capture");
    for (const std::string& warning : recording.Outline().warnings) SayWarning(options.file + ": " + warning);
    profiler::detail::CapturePart part{*recording.Capture()};
    if (const auto range = options.part.RangeIn(recording)) part.range = {range->startNs, range->endNs};
    SaveCapture(part, options.out);
    return ExitStatus::Success;
}

}  // namespace

Command AddCapture(CLI::App& program) {
    const auto options = std::make_shared<CaptureCommandOptions>();
    CLI::App& parser = *program.add_subcommand("capture", "Save what a running program's LiveServer sends");
    parser.add_option("HOST:PORT", options->address, "Where it listens")->required()->type_name("");
    parser.add_option("--seconds", options->seconds, "How long (default: until Ctrl+C, or the program's end)")
        ->type_name("N");
    parser.add_option("--out", options->out, "A .chika file; any other name gets Chrome JSON")
        ->required()
        ->type_name("FILE");
    parser.footer("Example:\n  chikajobs-bench capture localhost:7350 --seconds 10 --out game.chika");
    return {&parser, [options] { return SaveLiveCapture(*options); }};
}

Command AddConvert(CLI::App& program) {
    const auto options = std::make_shared<ConvertOptions>();
    CLI::App& parser =
        *program.add_subcommand("convert", "Turn a .chika capture into Chrome JSON, or save a part of it");
    parser.add_option("CAPTURE", options->file, "A .chika file")->required()->type_name("");
    parser.add_option("--out", options->out, "A .chika file, or else JSON; .gz compresses, and - is stdout")
        ->required()
        ->type_name("FILE");
    options->part.AddTo(parser);
    parser.footer("Example:\n  chikajobs-bench convert game.chika --from 90s --to 95s --out part.json");
    return {&parser, [options] { return Convert(*options); }};
}

}  // namespace chika::bench
