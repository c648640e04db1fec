package table

import (
	"maps"
	"slices"
	"strings"
)

// summary is a row that is labelled as a statistic of the others.
type summary struct {
	row int
	// certain is false for a label such as "max", which a run may have too.
	certain bool
}

// noteLabel records the row that is about to be added, if its label is that of a summary.
func (t *part) noteLabel(label string, o *Options) {
	switch strings.ToLower(strings.TrimSuffix(label, ":")) {
	case "total", "totals", "grand total", "sum", "std", "stdev", "stddev", "std dev", "std. dev.", "sd",
		"standard deviation", "variance", "summe", "gesamt", "somme":
		t.summaries = append(t.summaries, summary{len(t.Rows), true})
	case "mean", "average", "avg", "mittelwert", "moyenne": // The mean is a point that may well be asked about.
		t.summaries = append(t.summaries, summary{len(t.Rows), !o.EveryRow})
	case "min", "max", "minimum", "maximum", "median", "count", "25%", "50%", "75%":
		t.summaries = append(t.summaries, summary{len(t.Rows), false})
	}
}

// dropSummaries removes the totals and averages at the foot of the table. Many such labels are the names of cases.
func (t *part) dropSummaries() {
	const most = 4
	rows, certain, atFoot := len(t.Rows), 0, false
	for _, s := range slices.Backward(t.summaries) {
		if s.row == rows-1 {
			rows, atFoot = s.row, atFoot || s.certain
		}
		if s.certain {
			certain++
		}
	}
	if !atFoot || certain > most {
		return
	}
	t.Skipped = append(t.Skipped, t.Lines[rows:]...)
	slices.Sort(t.Skipped)
	t.Rows, t.Lines, t.Keys = t.Rows[:rows], t.Lines[:rows], t.Keys[:min(rows, len(t.Keys))]
	t.Blanks = slices.DeleteFunc(t.Blanks, func(b Blank) bool { return int(b.Above) > rows })
	maps.DeleteFunc(t.Text, func(_ int, cell Cell) bool { return cell.Row >= rows })
}
