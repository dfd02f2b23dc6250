#pragma once

#include <string_view>

namespace chika::bench {

inline constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1c2430; --soft: #5c6878; --line: #dfe3e9;
        --bad: #c0262d; --warning: #fff4d6; --winner: #d3f3e0 }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --card: #1b212a; --ink: #e4e9f0; --soft: #9aa7b8; --line: #303946; --bad: #ff8585;
          --warning: #3a3014; --winner: #17482f }
}
.c0 { --c: #2f7fd6 } .c1 { --c: #e8772e } .c2 { --c: #1fa27a } .c3 { --c: #c25db0 }
.c4 { --c: #bfa00f } .c5 { --c: #47b8dc } .c6 { --c: #d94a55 } .c7 { --c: #8a86a3 }
* { box-sizing: border-box }
body { max-width: 1240px; margin: 0 auto; padding: 24px; background: var(--page); color: var(--ink);
       font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; overflow-wrap: anywhere }
h1 { margin: 0; font-size: 26px }
h2 { margin: 40px 0 8px; font-size: 20px }
header p, footer, small, summary { color: var(--soft); font-weight: 400 }
header p { margin: 4px 0 16px }
footer { margin-top: 32px; font-size: 13px }
summary { margin: 12px 0; cursor: pointer }
nav { display: flex; flex-wrap: wrap; gap: 8px }
nav a, figure, .table { background: var(--card); border: 1px solid var(--line); border-radius: 8px }
nav a { padding: 3px 12px; color: inherit; text-decoration: none }
nav a:hover { border-color: var(--soft) }
nav a.bad, .bad { color: var(--bad) }
.warnings { padding: 10px 16px 10px 32px; border-radius: 8px; background: var(--warning) }
.notes { margin: 0 0 12px; padding-left: 20px }
.table { max-height: 520px; margin: 16px 0; overflow: auto }
table { width: 100%; border-collapse: collapse; font-size: 13.5px; white-space: nowrap }
th, td { padding: 4px 12px; text-align: right }
th { position: sticky; top: 0; padding-block: 8px; background: var(--card); color: var(--soft); font-weight: 600 }
td { border-top: 1px solid var(--line) }
tr:hover td { background: var(--page) }
.left { text-align: left }
.answer { margin: 0 0 8px; font-weight: 600 }
.winner { margin: 0 -6px; padding: 1px 6px; border-radius: 4px; background: var(--winner); color: inherit; font-weight: 600 }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)); gap: 16px }
figure { margin: 0; padding: 12px 16px; break-inside: avoid }
figcaption { margin-bottom: 8px; font-weight: 600 }
small { margin-left: 4px; font-size: 13px }
svg { display: block; width: 100% }
text { fill: var(--soft); font-size: 12px; text-anchor: middle }
text.y { text-anchor: end; dominant-baseline: middle }
.grid { stroke: var(--line) }
.curve { stroke: var(--c); fill: var(--c) }
polyline { fill: none; stroke-width: 2 }
.curve:hover polyline { stroke-width: 3.5 }
circle { stroke: transparent; stroke-width: 12 }
.ideal { --c: var(--soft); stroke: var(--soft); stroke-width: 1; stroke-dasharray: 4 4 }
.legend { display: flex; flex-wrap: wrap; gap: 0 16px; margin: 4px 0 0; padding: 0; list-style: none; font-size: 13px }
.legend li::before { content: ""; display: inline-block; width: 14px; margin: 0 6px 3px 0; border-top: 3px solid var(--c) }
.legend .ideal::before { border-top: 2px dashed var(--c) }
.rows { display: grid; grid-template-columns: fit-content(40%) 1fr auto; gap: 4px 12px; align-items: center;
        font-size: 13px }
.rows b { font-weight: 400; text-align: right; white-space: nowrap }
.bars .rows { grid-template-columns: fit-content(40%) 1fr auto auto }
.bars i { display: block; min-width: 2px; height: 14px; border-radius: 3px; background: var(--c) }
.frames .rows { grid-template-columns: fit-content(40%) 1fr auto auto auto }
.frames .stack { display: grid }
.frames i { grid-area: 1 / 1; min-width: 2px; height: 14px; border-radius: 3px; background: var(--c) }
.frames .p99 { opacity: .45 } .frames .worst { opacity: .2 }
.strips, .frames { grid-column: 1 / -1 }
.strips svg { height: 24px; border-radius: 4px; background: var(--page) }
.strips path { vector-effect: non-scaling-stroke }
.scale { display: flex; flex-wrap: wrap; justify-content: space-between; color: var(--soft) }
.box { fill: var(--c); opacity: .18 }
.median { stroke: var(--soft) }
.dots { stroke: var(--c); stroke-width: 3.5; stroke-linecap: round; opacity: .75 }
@media print { .table { max-height: none } nav { display: none } }
)";

}  // namespace chika::bench
