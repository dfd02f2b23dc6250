#include "fuzzer.hpp"
#include "report/csv.hpp"
#include "report/html/page.hpp"
#include "report/markdown.hpp"
#include "report/table.hpp"
#include "results/merge.hpp"
#include "results/results_json.hpp"
#include "support/error.hpp"

namespace chika::bench {

void Fuzz(std::string_view input) {
    Results results;
    try {
        results = Merge({{"input.json", ReadResults(input, "input.json")}}).results;
    } catch (const InputError&) {
        return;
    }
    const std::string text = WriteResults(results);
    Require(WriteResults(ReadResults(text, "written.json")) == text, "written results read back the same");

    const std::vector<std::string> warnings = Warnings(results);
    RenderTable(results);
    RenderCsv(results);
    RenderMarkdown(results, warnings);
    RenderHtml(results, warnings);
}

}  // namespace chika::bench
