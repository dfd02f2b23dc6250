#include "panels/names_panel.hpp"

#include "draw/charts.hpp"
#include "model/text.hpp"
#include "panels/tips.hpp"
#include "panels/widgets.hpp"
#include "panels/words.hpp"

namespace chika::viewer {
namespace {

struct TableColumn {
    const char* title;
    NameColumn column;
    bool sortsAtFirst = false;
};

constexpr TableColumn kNameColumns[] = {{"Name", NameColumn::Name},     {"Runs", NameColumn::Count},
                                        {"Own", NameColumn::Own, true}, {"Total", NameColumn::Total},
                                        {"Median", NameColumn::Median}, {"p99", NameColumn::P99},
                                        {"Max", NameColumn::Longest}};
constexpr TableColumn kDifferenceColumns[] = {{"Name", NameColumn::Name},         {"Runs A", NameColumn::FirstCount},
                                              {"Runs B", NameColumn::OtherCount}, {"Own A", NameColumn::FirstOwn},
                                              {"Own B", NameColumn::OtherOwn},    {"B - A", NameColumn::Change, true},
                                              {"Change", NameColumn::Ratio}};

std::string CellText(const NameRow& row, NameColumn column) {
    const NameTimes& first = row.times[0];
    const auto runs = [&](size_t side) {
        const double count = row.Runs(side);
        return count >= 100 || count == std::round(count) ? FormatCount(std::llround(count)) : FormatFixed(count, 2);
    };
    switch (column) {
        case NameColumn::Count: return FormatCount(first.runs.count);
        case NameColumn::Own: return FormatDuration(first.ownNs);
        case NameColumn::Total: return FormatDuration(first.totalNs);
        case NameColumn::Median: return FormatDuration(first.runs.p50Ns);
        case NameColumn::P99: return FormatDuration(first.runs.p99Ns);
        case NameColumn::Longest: return FormatDuration(first.runs.maxNs);
        case NameColumn::FirstCount: return runs(0);
        case NameColumn::FirstOwn: return FormatDuration(row.OwnNs(0));
        case NameColumn::OtherCount: return runs(1);
        case NameColumn::OtherOwn: return FormatDuration(row.OwnNs(1));
        case NameColumn::Change: return FormatChange(row.ChangeNs());
        case NameColumn::Ratio:
            return FormatRatio(static_cast<double>(row.OwnNs(0)), static_cast<double>(row.OwnNs(1)));
        case NameColumn::Name: break;
    }
    return std::string(row.label);
}

void ShowNameRow(View& view, const NameRow& row, std::span<const TableColumn> columns) {
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    const ImVec2 start = ImGui::GetCursorPos();
    if (ImGui::Selectable("##row", row.label == view.chosenName, ImGuiSelectableFlags_SpanAllColumns)) {
        view.chosenName = row.label;
    }
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)) view.search = row.label;
    ImGui::SetCursorPos(start);
    const size_t side = row.times[0].runs.count > 0 || view.SideCount() == 1 ? 0 : 1;
    Swatch(NameColour(view.sides[side], row.times[side].name));
    FittedText(row.label);
    for (const TableColumn& each : columns.subspan(1)) {
        ImGui::TableNextColumn();
        const bool change = each.column == NameColumn::Change || each.column == NameColumn::Ratio;
        FittedText(CellText(row, each.column), change ? ChangeColour(row.OwnNs(0), row.OwnNs(1)) : colours::kText,
                   Align::Right);
    }
}

void ShowHeadlines(const View& view) {
    if (!view.sides[0].findings || !view.sides[1].findings) return Text("Analysing...", colours::kQuietText);
    if (!ImGui::BeginTable("headlines", 4, ImGuiTableFlags_NoPadInnerX)) return;
    ImGui::TableSetupColumn("what", ImGuiTableColumnFlags_WidthFixed);
    for (const auto& [name, before, after] : CompareRuns(*view.sides[0].findings, *view.sides[1].findings)) {
        ImGui::TableNextColumn();
        Text(name, colours::kQuietText);
        for (const auto& [text, colour] :
             {std::pair(FormatDuration(before), colours::kSides[0]),
              std::pair(FormatDuration(after), colours::kSides[1]),
              std::pair(FormatRatio(static_cast<double>(before), static_cast<double>(after)),
                        ChangeColour(before, after))}) {
            ImGui::TableNextColumn();
            FittedText(text, colour, Align::Right);
        }
    }
    ImGui::EndTable();
}

void ShowHistogram(View& view, size_t sideCount) {
    const std::shared_ptr<const Histogram> histogram = view.histogram;
    if (!histogram) return;
    Heading(histogram->label, colours::kText);
    const auto isEmpty = [](const auto& bins) { return std::ranges::max(bins, {}, &Histogram::Bin::count).count == 0; };
    if (std::ranges::all_of(std::span(histogram->bins).first(sideCount), isEmpty)) {
        return WrappedText("It does not run in this range.", colours::kQuietText);
    }
    const Rect rect = Reserve("histogram", std::clamp(ImGui::GetContentRegionAvail().y - 2, Em() * 4, Em() * 14));
    Paint(DrawHistogram(*histogram, sideCount, rect, Em()));
    if (!ImGui::IsItemHovered()) return;
    const size_t index = BinAt(rect, ImGui::GetMousePos().x);
    const size_t side = sideCount == 2 && ImGui::GetMousePos().y > rect.MiddleY() - Em() * 0.65F ? 1 : 0;
    const Histogram::Bin& bin = histogram->bins[side][index];
    if (bin.count == 0) return;
    {
        const Tip tip;
        Text(FormatCount(bin.count, "run") + " of " + FormatDuration(std::llround(histogram->EdgeNs(index))) + " to " +
             FormatDuration(std::llround(histogram->EdgeNs(index + 1))));
        Text("Click to go to the longest.", colours::kQuietText);
    }
    if (!ImGui::IsItemClicked()) return;
    view.SelectSlice(side, bin.longest);
    view.RevealSelection();
}

}  // namespace

void NamesPanel::DrawTable(View& view) {
    const std::span<const TableColumn> columns = m_compares ? kDifferenceColumns : kNameColumns;
    constexpr ImGuiTableFlags kFlags =
        ImGuiTableFlags_Sortable | ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY | ImGuiTableFlags_PadOuterX;
    if (!ImGui::BeginTable(m_compares ? "differences" : "names", static_cast<int>(columns.size()), kFlags)) return;
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableSetupColumn(columns[0].title, ImGuiTableColumnFlags_WidthStretch);
    for (const TableColumn& each : columns.subspan(1)) {
        ImGui::TableSetupColumn(each.title,
                                ImGuiTableColumnFlags_WidthFixed | ImGuiTableColumnFlags_PreferSortDescending |
                                    (each.sortsAtFirst ? ImGuiTableColumnFlags_DefaultSort : 0),
                                Em() * 4.5F);
    }
    HeaderRow(1, static_cast<int>(columns.size()));

    NameOrder order{.filter = view.search, .firstRunOnly = !m_compares};
    if (const ImGuiTableSortSpecs* sort = ImGui::TableGetSortSpecs(); sort != nullptr && sort->SpecsCount > 0) {
        order.column = columns[sort->Specs->ColumnIndex].column;
        order.descending = sort->Specs->SortDirection == ImGuiSortDirection_Descending;
    }
    if (m_rows != view.names || m_order != order) {
        m_rows = view.names;
        m_order = order;
        m_sorted = SortNames(*m_rows, m_order);
    }
    ForVisibleRows(m_sorted.size(), [&](size_t index) { ShowNameRow(view, *m_sorted[index], columns); });
    ImGui::EndTable();
}

void NamesPanel::Draw(View& view) {
    if (!view.names) return Text("Analysing...", colours::kQuietText);
    const float sideWidth = std::min(ImGui::GetContentRegionAvail().x * 0.32F, Em() * 24);
    ImGui::BeginChild("table", {-sideWidth - Em() / 2, 0});
    DrawTable(view);
    ImGui::EndChild();
    ImGui::SameLine(0, Em() / 2);
    ImGui::BeginChild("histogram");
    if (m_compares) ShowHeadlines(view);
    ShowHistogram(view, m_compares ? 2 : 1);
    ImGui::EndChild();
}

}  // namespace chika::viewer
