#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/outputs.hpp"
#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/markdown.hpp"
#include "report/table.hpp"
#include "results/merge.hpp"
#include "results/results_json.hpp"
#include "support/files.hpp"

namespace chika::bench {
namespace {

struct ReportOptions {
    std::vector<std::string> files;
    std::string html, csv, markdown, out;
};

ExitStatus Report(const ReportOptions& options) {
    std::vector<NamedResults> parts;
    parts.reserve(options.files.size());
    for (const std::string& file : options.files) parts.push_back({file, ReadResults(ReadFile(file), file)});
    const Outputs outputs({options.html, options.csv, options.markdown, options.out}, options.files);
    auto [results, warnings] = Merge(std::move(parts));
    for (std::string& warning : Warnings(results)) warnings.push_back(std::move(warning));

    if (!options.html.empty()) WriteFile(options.html, RenderHtml(results, warnings));
    if (!options.csv.empty()) WriteFile(options.csv, RenderCsv(results));
    if (!options.markdown.empty()) WriteFile(options.markdown, RenderMarkdown(results, warnings));
    if (!options.out.empty()) WriteFile(options.out, WriteResults(results));
    if ((options.html + options.csv + options.markdown + options.out).empty()) outputs.Print(RenderTable(results));
    for (const std::string& warning : warnings) SayWarning(warning);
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
    parser.footer("Example:\n  chikajobs-bench report shard-*.json --html report.html --out merged.json");
    return {&parser, [options] { return Report(*options); }};
}

}  // namespace chika::bench
