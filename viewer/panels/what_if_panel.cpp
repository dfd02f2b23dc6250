#include "model/text.hpp"
#include "panels/panels.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

void ShowVerdict(const View& view) {
    if (!view.simulation) return Text("Simulating...", colours::kQuietText);
    const Simulation& simulation = *view.simulation;
    if (!simulation.run) return WrappedText(simulation.problem, colours::kQueued);
    const std::string subject = view.Frame()                            ? "this frame"
                                : view.GetExtents()[0].Frames().empty() ? "this range"
                                                                        : "the median frame";
    std::string text = "Simulated: " + subject + " takes " + FormatDuration(simulation.predictedNs);
    if (simulation.hasChanges) {
        text += " with the changes and " + FormatDuration(simulation.unchangedNs) + " without (" +
                FormatRatio(static_cast<double>(simulation.unchangedNs), static_cast<double>(simulation.predictedNs)) +
                ')';
    }
    WrappedText(text + ". As recorded, it took " + FormatDuration(simulation.recordedNs) + '.', colours::kWhite);
    Hint(kPredictionCaveat);
}

void ShowChanges(View& view) {
    WhatIf& whatIf = *view.whatIf;
    ThreadStepper(whatIf.threads, whatIf.threads);
    std::optional<std::string> slowedAgain;
    int row = 0;
    for (auto& [name, factor] : whatIf.speedups) {
        ImGui::PushID(row++);
        if (ImGui::SmallButton("x")) slowedAgain = name;
        ImGui::SameLine();
        FittedText(LabelFor(name));
        auto shown = static_cast<float>(factor);
        ImGui::SetNextItemWidth(-1);
        if (ImGui::SliderFloat("##factor", &shown, 0.25F, 64, "%.2f times as fast",
                               ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoInput)) {
            factor = shown;
        }
        ImGui::PopID();
    }
    if (slowedAgain) whatIf.speedups.erase(*slowedAgain);
    std::optional<NamePair> restored;
    for (const NamePair& names : whatIf.without) {
        ImGui::PushID(row++);
        if (ImGui::SmallButton("x")) restored = names;
        ImGui::SameLine();
        FittedText(LabelFor(names.second + " not after " + names.first));
        ImGui::PopID();
    }
    if (restored) whatIf.without.erase(*restored);
}

void ShowOpportunities(const WhatIfChoices& choices, WhatIf& whatIf) {
    ForVisibleRows(choices.names.size(), [&](size_t index) {
        const Opportunity& each = choices.names[index];
        const bool isChosen = whatIf.speedups.contains(each.name);
        if (ClickableRow(isChosen) && whatIf.speedups.erase(each.name) == 0) whatIf.speedups[each.name] = 2;
        if (each.place) Hint(LabelFor(each.place->file) + ':' + std::to_string(each.place->line));
        NameAndFigure(LabelFor(each.name), each.gainNs > 0 ? FormatChange(-each.gainNs) : "no gain",
                      each.gainNs > 0 ? colours::kCompleted : colours::kQuietText);
    });
}

void ShowDependencies(const WhatIfChoices& choices, WhatIf& whatIf) {
    if (choices.dependencies.empty()) return WrappedText("No job here has a prerequisite.", colours::kQuietText);
    ForVisibleRows(choices.dependencies.size(), [&](size_t index) {
        const NamePair& names = choices.dependencies[index];
        if (ClickableRow(whatIf.without.contains(names)) && whatIf.without.erase(names) == 0)
            whatIf.without.insert(names);
        FittedText(LabelFor(names.second + " after " + names.first));
    });
}

}  // namespace

void ShowWhatIfPanel(View& view) {
    if (view.follows) return Text("Press P to pause, and then changes can be simulated.", colours::kQuietText);
    ShowVerdict(view);
    const float width = (ImGui::GetContentRegionAvail().x - Em() * 2) / 3;
    const auto beginColumn = [&](const char* title, std::string_view hint) {
        ImGui::BeginGroup();
        Heading(title);
        Hint(hint);
        ImGui::BeginChild(title, {std::max(width, 1.0F), 0});
    };
    const auto endColumn = [] {
        ImGui::EndChild();
        ImGui::EndGroup();
        ImGui::SameLine(0, Em());
    };
    beginColumn("Changes", "The timeline below the recorded one is simulated with these. Esc ends the simulation.");
    ShowChanges(view);
    endColumn();
    beginColumn("Optimise first (simulated gain)",
                "What halving each name's time would save, on the recorded number of threads. Click one to try it.");
    if (view.choices) ShowOpportunities(*view.choices, *view.whatIf);
    endColumn();
    beginColumn("Drop a dependency", "Click one to simulate the run without it.");
    if (view.choices) ShowDependencies(*view.choices, *view.whatIf);
    endColumn();
}

}  // namespace chika::viewer
