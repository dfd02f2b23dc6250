#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/inputs.hpp"
#include "cli/outputs.hpp"
#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/markdown.hpp"
#include "report/table.hpp"
#include "report/trends.hpp"
#include "report/views.hpp"
#include "results/merge.hpp"
#include "results/results_json.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

struct ReportOptions {
    std::vector<std::string> files;
    std::string html, csv, markdown, out, view;
    bool details = false;
    bool thin = false;
    bool trend = false;
    std::string metric = "wall", threshold = "3%", only;
};

ExitStatus ReportTrend(const ReportOptions& options) {
    const auto metric = ParseWord<Metric>("metric", options.metric, kMetricWords);
    const double threshold = ParsePercentage("--threshold", options.threshold);
    const NamePattern only(options.only);
    const Outputs outputs({options.html, options.csv, options.markdown}, options.files);
    std::vector<TrendRun> runs;
    runs.reserve(options.files.size());
    for (const std::string& file : options.files)
        runs.push_back({ReadStoredRun(ReadDocument(file, "a results file"), file, metric), file});
    const Trend trend = FindTrend(std::move(runs), only, threshold);

    if (!options.html.empty()) WriteFile(options.html, RenderHtml(trend));
    if (!options.csv.empty()) WriteFile(options.csv, RenderCsv(trend));
    if (!options.markdown.empty()) WriteFile(options.markdown, RenderMarkdown(trend));
    outputs.Print(Tabulate(trend).Render());
    for (const std::string& warning : trend.warnings) SayWarning(warning);
    return ExitStatus::Success;
}

ExitStatus Report(const ReportOptions& options) {
    const bool hasView = !options.view.empty();
    const View view = hasView ? ParseWord<View>("view", options.view, kViewWords) : View{};
    std::vector<NamedResults> parts;
    parts.reserve(options.files.size());
    for (const std::string& file : options.files)
        parts.push_back({file, ReadResults(ReadDocument(file, "a results file"), file)});
    const Outputs outputs({options.html, options.csv, options.markdown, options.out}, options.files);
    auto [results, warnings] = Merge(std::move(parts));
    for (std::string& warning : Warnings(results)) warnings.push_back(std::move(warning));
    if (options.thin) {
        for (Case& measured : results.cases) {
            for (Series* series : {&measured.wallNs, &measured.cpuNs, &measured.busyNs})
                series->KeepOnlyProcessMedians();
        }
    }

    if (!options.html.empty()) WriteFile(options.html, RenderHtml(results, warnings));
    if (!options.csv.empty()) WriteFile(options.csv, RenderCsv(results));
    if (!options.markdown.empty()) {
        WriteFile(options.markdown,
                  hasView ? RenderMarkdown(Tabulate(results, view), warnings) : RenderMarkdown(results, warnings));
    }
    if (!options.out.empty()) WriteFile(options.out, WriteResults(results));
    for (const std::string& warning : warnings) SayWarning(warning);
    if ((options.html + options.csv + options.markdown + options.out).empty()) {
        const Colour colour{outputs.TakesColour()};
        outputs.Print(hasView ? RenderTable(Tabulate(results, view), colour)
                              : RenderTable(results, options.details ? Detail::Full : Detail::Brief, colour));
    }
    return ExitStatus::Success;
}

}  // namespace

Command AddReport(CLI::App& program) {
    const auto options = std::make_shared<ReportOptions>();
    CLI::App& parser = *program.add_subcommand("report", "Merge results, and make a page of charts or a table");
    parser.add_option("RESULTS", options->files, "Files from `run --out`")->required()->type_name("");
    parser.add_option("--html", options->html, "Write one self-contained page; - is stdout")->type_name("FILE");
    parser.add_option("--csv", options->csv, "Write a row for each case")->type_name("FILE");
    parser.add_option("--markdown", options->markdown, "Write the tables as Markdown")->type_name("FILE");
    parser.add_option("--out", options->out, "Write the merged results as JSON")->type_name("FILE");
    parser.add_flag("--details", options->details, "Print a row for each case, with waits and the scheduler's counts");
    parser.add_flag("--thin", options->thin, "Keep only the median of each process's samples");
    parser.add_option("--view", options->view, "Other tables, also in Markdown: ratios, summary or load")
        ->type_name("NAME");
    CLI::Option* trend =
        parser.add_flag("--trend", options->trend, "Find steps and drift in many runs of the same cases")
            ->excludes("--out", "--thin", "--view", "--details");
    parser.add_option("--metric", options->metric, "What to follow: wall (default), cpu or frameP99")
        ->type_name("NAME")
        ->needs(trend);
    parser.add_option("--threshold", options->threshold, "The least step or drift to name (default: 3%)")
        ->type_name("N%")
        ->needs(trend);
    parser.add_option("--only", options->only, "Follow only the cases whose names match")
        ->type_name("PATTERN")
        ->needs(trend);
    parser.footer("Example:\n  chikajobs-bench report shard-*.json --html report.html --out merged.json");
    return {&parser, [options] { return options->trend ? ReportTrend(*options) : Report(*options); }};
}

}  // namespace chika::bench
