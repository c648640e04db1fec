package samples

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/surrogate-operator/internal/samples/table"
	"example.com/surrogate-operator/model/manifest"
)

// settleRoles decides what each column is, from its values in all files: numbers, a category, or of no use to a
// pattern. It blames the files in which the column is something else.
func (r *reader) settleRoles() error {
	var categories []string
	for _, s := range r.selectors {
		s.variables = where(s.variables, func(v *variable) bool {
			used := len(v.pieces) > 0 && r.settleRole(v)
			if !used && (v.name != "" || count(false, v.pieces...).numbers > 0) {
				r.ignore(v.name)
			} else if v.levels != nil && s.input != nil && s.input.Categorical == nil && isPattern(s.name) {
				categories = append(categories, strconv.Quote(v.name))
			}
			return used
		})
	}
	if r.settled != nil { // The model has settled the roles, so there is nothing to choose.
		return nil
	}
	r.set.note("IgnoredColumns", "These columns label the runs or hold no numbers, so they are left out: %s. "+
		"To use one, name it.", r.ignored...)
	r.set.note("Categories", "These text columns are taken as categorical inputs: %s. If one is no parameter, "+
		"name the inputs.", categories...)
	return nil
}

func (r *reader) ignore(name string) {
	if name = strconv.Quote(name); len(r.ignored) < maxOutputs && !slices.Contains(r.ignored, name) {
		r.ignored = append(r.ignored, name)
	}
}

// settleRole reports whether a variable is used.
func (r *reader) settleRole(v *variable) bool {
	s, seen := v.selector, count(v.selector.isHistory(), v.pieces...)
	declared := s.isLabel() || s.input != nil && s.input.Categorical != nil
	textual := s.input != nil && seen.words > seen.numbers && seen.mistyped == 0 &&
		(isPattern(s.name) || s.input.Law.Name() == "")
	unusable := s.pattern == "*" && labelsRuns(v.pieces...) ||
		!declared && seen.numbers+seen.mistyped == 0 && (!textual || !v.isFactor())
	if role := r.settledAs(v).Role; r.settled != nil && !s.isLabel() {
		declared, textual, unusable = role == manifest.RoleCategory, false, role == ""
	}
	if unusable && isPattern(s.name) && !s.isField() {
		return false
	}
	stray := table.Text
	if declared || textual {
		v.levels, stray = map[string]int{}, table.Number
	}
	for i := 0; i < len(v.pieces) && !declared && seen.words > 0; i++ {
		if p, at := v.pieces[i], count(s.isHistory(), v.pieces[i]).first[stray]; at != nil {
			r.blame(p.file, p.LineOf(at[0], at[1]), "%s", p.misfit(at[0], at[1], s.input != nil))
		}
	}
	return true
}

// census counts the cells of a variable. mistyped counts the words that were meant as numbers.
type census struct {
	numbers, words, mistyped int
	// first holds the row and the column of the first cell of each kind.
	first [table.Text + 1][]int
}

// count takes the census of some pieces. The lists of a history may differ in length.
func count(history bool, pieces ...*piece) (seen census) {
	for _, p := range pieces {
		before := seen.numbers
		for row := range p.Rows {
			if !p.HasText && seen.numbers > before { // The rest has no words, and is taken for numbers.
				seen.numbers += len(p.Rows) - row
				break
			}
			for column := range columns(p.spans) {
				word := p.Word(p.cell(row, column))
				if word.Kind == table.Missing || history && table.IsPadding(p.cell(row, column)) {
					continue
				} else if seen.first[word.Kind] == nil {
					seen.first[word.Kind] = []int{row, column}
				}
				if word.Kind == table.Number {
					seen.numbers++
				} else if seen.words++; seen.words <= maxLevels && numberRemedy(word.Text) != "" {
					seen.mistyped++
				}
			}
		}
	}
	return seen
}

// misfit says what is wrong with text in a column of numbers, or with a number in one of text.
func (s *source) misfit(row, column int, input bool) string {
	name, cell := s.columnName(column), s.Rows[row][column]
	text, remedy := table.Excerpt(s.Label(cell)), "correct it, or write NA for a value that is missing"
	switch {
	case table.IsPadding(cell):
		return fmt.Sprintf("the lists in %q differ in length; give every run as many values, "+
			"with NaN where it failed, or set along or reduce", s.blocks[s.blockOf(column)].Name)
	case s.Word(cell).Kind == table.Number:
		return fmt.Sprintf("column %q holds the number %s, where most runs have text; correct it, "+
			"or declare the input categorical", name, text)
	case input:
		remedy = "correct it, write NA for a value that is missing, or declare the input categorical"
	}
	return fmt.Sprintf("column %q holds %q, which is not a number; %s", name, text, cmp.Or(numberRemedy(text), remedy))
}

var (
	// dressed matches a number before a unit, as in "1.5 mm", or in one of Python's lists or types.
	dressed = table.Pattern(`^(?:[-+]?\d+(?:[.,]\d+ ?| )[\pL°][\pL/²³]{0,5}$|` +
		`[-+]?\d*\.\d+(?:[eE][-+]?\d+)? |(?:np\.\w+|array|tensor)?[\[(]+ *-?\d+\.)`)
	// dated matches a date or a time of day.
	dated = table.Pattern(`\d[-/.]\d\d?[-/.]\d\d|\d:\d\d|^` + table.DatePrefix)
)

// numberRemedy says how to mend text that was meant as a number. It is empty for any other text.
func numberRemedy(text string) string {
	number, percent := strings.CutSuffix(text, "%")
	switch _, numeric := table.ParseNumber(strings.ReplaceAll(strings.ReplaceAll(number, ",", ""), "'", "")); {
	case strings.HasPrefix(text, "="):
		return "open the file in a spreadsheet and save it, so that its formulas are calculated"
	case numeric && percent:
		return "write it without the percent sign"
	case numeric:
		return "set decimal to Point or Comma, and use that mark throughout the file"
	case dressed().MatchString(text):
		return "write plain numbers, one in a cell and without units, or leave the column out by naming the others"
	default:
		return ""
	}
}

// isFactor reports whether text that a pattern has caught is a parameter: every run has
// one of a few levels, each used twice on average, and it does not tell how the run went.
func (v *variable) isFactor() bool {
	const most = 32
	const records = "status state result outcome converged convergence success exit message remark remarks comment " +
		"comments note notes host hostname node machine user author operator date time timestamp version commit " +
		"file filename path folder batch"
	// Files side by side may repeat a label, so runs are counted for each kind of file.
	levels, runs, mostRuns := map[string]bool{}, map[string]int{}, 0
	for _, p := range v.pieces {
		for row, cells := range p.Rows {
			if level := p.label(row, p.first()); cells != nil && !levels[level] {
				if levels[level] = true; level == "" || len(levels) > most || dated().MatchString(level) {
					return false
				}
			}
		}
		runs[kin(p.Name)] += p.count()
		mostRuns = max(mostRuns, runs[kin(p.Name)])
	}
	return len(levels) > 1 && mostRuns >= 2*len(levels) && !isAmong(v.name, records)
}

// labelsRuns reports whether a column tells the runs apart, by its name or by counting them.
// One called Id or index may also be a current or a refractive index, but then it has fractions.
func labelsRuns(pieces ...*piece) bool {
	name, named := pieces[0].columnName(pieces[0].first()), pieces[0].Naming != table.Headerless
	whole := func() bool {
		return !slices.ContainsFunc(pieces, func(p *piece) bool { return p.hasFraction(p.first()) })
	}
	if named && (name == "" || isBookkeeping(name) && whole()) {
		return true
	}
	// Batches may count on from one another, or each from the start.
	return !slices.ContainsFunc(pieces, func(p *piece) bool { return p.first() != 0 || p.size() <= 2 || p.Arrays }) &&
		whole() && (numbersRuns(pieces...) ||
		slices.ContainsFunc(pieces, func(p *piece) bool { return numbersRuns(p) }))
}

func (s *source) hasFraction(column int) bool {
	return slices.ContainsFunc(s.Rows, func(row []float64) bool {
		return row != nil && row[column] > math.Floor(row[column])
	})
}

// numbersRuns reports whether a column of whole numbers counts the runs from 0 or 1, in any order and with few gaps,
// and for too long to be a parameter's levels.
func numbersRuns(pieces ...*piece) bool {
	const fewest = 10
	var numbers []float64
	for _, p := range pieces {
		for run := range p.count() {
			if row := p.rowsOf(run)[0]; p.Rows[row] != nil {
				numbers = append(numbers, p.value(row, p.first()))
			}
		}
	}
	slices.Sort(numbers)
	n := len(numbers)
	return n >= fewest && (numbers[0] == 0 || numbers[0] == 1) && numbers[n-1] <= float64(n+n/4+1) &&
		len(slices.Compact(numbers)) == n
}

// isFieldValue reports whether a column belongs to a field that takes all of a file's.
func (s *source) isFieldValue(column int) bool {
	if s.Naming == table.Headerless {
		return true
	}
	p := &piece{source: s, spans: []span{{column, column + 1}}}
	seen := count(false, p)
	return !s.blocks[s.blockOf(column)].Added && !labelsRuns(p) && (seen.words == 0 || seen.numbers+seen.mistyped > 0)
}
