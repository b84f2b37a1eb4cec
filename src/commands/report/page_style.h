#pragma once

#include <string_view>

namespace weir::commands {

// The colours are the editor's, from web/src/ui/tokens.css.
constexpr std::string_view kReportStyle = R"css(
:root {
  color-scheme: light dark;
  --canvas: #f4f5f7; --surface: #ffffff; --sunken: #f7f8fa; --border: #e2e5ea;
  --border-strong: #c9ced6; --wire: #98a1ae; --text: #1b2027; --muted: #5a6472; --accent: #0f766e;
  --good: #17703a; --good-soft: #e5f5ea; --warning: #875400; --warning-soft: #fdf2d9;
  --danger: #b4232c; --danger-soft: #fdeceb; --blue: #1f5cc0; --blue-soft: #e8f0fd;
  --code: ui-monospace, "JetBrains Mono", Menlo, Consolas, monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --canvas: #101317; --surface: #181c21; --sunken: #14171c; --border: #2a303a;
    --border-strong: #3f4754; --wire: #5d6878; --text: #e5e8ed; --muted: #9ba5b4; --accent: #4cc9b8;
    --good: #6bd08f; --good-soft: #173022; --warning: #ebba5c; --warning-soft: #352a13;
    --danger: #ff918c; --danger-soft: #3b1e20; --blue: #84b4ff; --blue-soft: #1a2a45;
  }
}
.valid, .passed { --tone: var(--good); --tint: var(--good-soft); }
.stale, .warning { --tone: var(--warning); --tint: var(--warning-soft); }
.failed, .error { --tone: var(--danger); --tint: var(--danger-soft); }
.new, .info, .output { --tone: var(--blue); --tint: var(--blue-soft); }

* { box-sizing: border-box; margin: 0; }
body {
  max-width: 1160px; margin: auto; padding: 48px 24px; background: var(--canvas);
  color: var(--text); font: 14px/1.55 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
a { color: var(--accent); text-underline-offset: 2px; }
h1 { font-size: 28px; line-height: 1.25; letter-spacing: -0.01em; }
h2 { font-size: 17px; }
h3 { margin: 20px 0 8px; font-size: 13px; }
h1, h2, h3, th { font-weight: 600; }
h2 span, h3 span, th span, .muted { color: var(--muted); font-weight: 400; }
h2 span, h3 span { margin-left: 6px; }
header > * + *, section > p { margin-top: 6px; }
header p:last-child { margin-top: 14px; }
footer { margin-top: 24px; font-size: 12px; }
.prose { max-width: 76ch; white-space: pre-line; }
.badge {
  display: inline-block; padding: 1px 10px; border-radius: 12px; background: var(--tint);
  color: var(--tone); font-size: 12px; font-weight: 500; white-space: nowrap;
}

nav, section {
  margin-top: 16px; padding: 20px 24px; border: 1px solid var(--border); border-radius: 10px;
  background: var(--surface); scroll-margin-top: 16px;
}
section:target { border-color: var(--accent); }
.title { display: flex; gap: 16px; align-items: baseline; justify-content: space-between; }

nav { margin-top: 24px; max-height: 75vh; overflow: auto; }
svg { display: block; margin: auto; }
svg path { fill: none; stroke: var(--wire); stroke-width: 1.25; }
svg rect { fill: var(--sunken); stroke: var(--border-strong); }
svg .failed rect { stroke: var(--tone); }
svg a:hover rect, svg a:focus rect { stroke: var(--accent); }
svg circle { fill: var(--tone); }
svg text { fill: var(--text); font-size: 13px; font-weight: 600; }
svg .detail { fill: var(--muted); font-size: 12px; font-weight: 400; }

.rows { width: fit-content; max-width: 100%; overflow-x: auto; }
.rows, pre, img { border: 1px solid var(--border); border-radius: 6px; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 14px; text-align: left; vertical-align: top; white-space: pre; }
th { background: var(--sunken); }
th span { display: block; font: 11px/1.5 var(--code); }
td { border-top: 1px solid var(--border); }
td i { color: var(--muted); }
.number { text-align: right; }

ul { padding: 0; list-style: none; }
li { display: grid; grid-template-columns: 80px minmax(0, 1fr); gap: 6px 8px; margin-top: 6px; }
li > .badge { place-self: start; margin-top: 1px; }
li > .rows { grid-column: 2; }
li p { white-space: pre-wrap; }
code, pre { font: 12px/1.6 var(--code); }
pre { padding: 8px 12px; background: var(--sunken); white-space: pre-wrap; }
img { display: block; max-width: 100%; margin-top: 12px; background: #ffffff; }

@media print {
  body { padding: 0; background: none; }
  nav { max-height: none; }
  svg { min-width: 0 !important; }
  section { break-inside: avoid; }
}
)css";

}  // namespace weir::commands
