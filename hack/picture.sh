#!/usr/bin/env bash
# Writes docs/report.svg, the README's picture: three plots from the report of the borehole example, side by side.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

bin/simulate borehole --count 100 --out "$work/runs"
bin/surrogate fit -f examples/borehole/manifests.yaml "$work/runs" --target 0.5% --out "$work/model"

# plot X TITLE prints the report's plot of that title, with its left edge at X.
plot() {
  grep -qF "aria-label=\"$2\"" "$work/model/report.html" || { echo "The report has no plot '$2'." >&2; exit 1; }
  echo "<g transform=\"translate($1 36)\">"
  echo "<text y=\"-10\" font-size=\"14\" font-weight=\"bold\" fill=\"#1c232d\">$2</text>"
  sed -n "/aria-label=\"$2\"/,/<\/svg>/p" "$work/model/report.html" | sed '1,/xmlns:xlink/d; $d'
  echo '</g>'
}

{
  echo '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1080 296" stroke-linecap="round" stroke-linejoin="round">'
  echo '<style>text { font-family: "Liberation Sans", Arial, Helvetica, sans-serif !important; }</style>'
  echo '<rect width="1080" height="296" rx="6" fill="white"/>'
  plot 14 'Predicted against held-out values'
  plot 372 'Learning curve'
  plot 730 'Sobol indices'
  echo '</svg>'
} >"$work/report.svg"
cp "$work/report.svg" docs/report.svg
