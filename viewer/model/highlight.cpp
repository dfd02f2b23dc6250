#include "model/highlight.hpp"

#include "model/text.hpp"

namespace chika::viewer {

Highlight::Highlight(const Run& run, std::vector<SliceIndex> slices) : inOrder(std::move(slices)) {
    std::stable_sort(inOrder.begin(), inOrder.end());
    inOrder.erase(std::unique(inOrder.begin(), inOrder.end()), inOrder.end());
    rows = ArrangeInRows(run.trace, run.states, inOrder);
    std::ranges::stable_sort(inOrder, {}, [&](SliceIndex slice) { return run.trace.slices[slice].startNs; });
}

Highlight Search(const Run& run, std::string_view text) {
    std::vector<bool> matches;
    matches.reserve(run.labels.size());
    for (const std::string& label : run.labels) matches.push_back(ContainsText(label, text));
    std::vector<SliceIndex> slices;
    for (SliceIndex index = 0; index < run.trace.slices.size(); ++index) {
        const Slice& slice = run.trace.slices[index];
        if ((slice.kind == SliceKind::Job || slice.kind == SliceKind::Scope) && matches[slice.name]) {
            slices.push_back(index);
        }
    }
    return {run, std::move(slices)};
}

}  // namespace chika::viewer
