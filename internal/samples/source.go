package samples

import (
	"cmp"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"example.com/surrogate-operator/internal/samples/table"
)

// source is one file's table, and its place in the set.
type source struct {
	name string
	*table.Table
	*header
	// serves lists the variables that it holds values of.
	serves []*variable
	// runs holds, for each of the file's runs, the set's row.
	runs  []int
	shape shape
	// unreadable is the fault in a text file that seems to hold no samples.
	unreadable error
}

// shape says which values of a table make one run.
type shape int

const (
	rowPerRun shape = iota
	// columnPerRun is a matrix of snapshots, as reduced-order codes save them.
	columnPerRun
	// filePerRun is one run's field, spread over the rows.
	filePerRun
)

func newSource(name string, t *table.Table, known *headers) *source {
	s := &source{name: name, Table: t, header: known.share(t.Blocks)}
	t.Blocks = s.blocks
	return s
}

// value returns the number in a cell, or NaN.
func (s *source) value(row, column int) float64 {
	if s.Rows[row] == nil {
		return math.NaN()
	}
	return s.Rows[row][column]
}

// hasNumber reports whether a column holds a number, or text that was meant as one.
func (s *source) hasNumber(column int) bool {
	return slices.ContainsFunc(s.Rows, func(row []float64) bool { return row != nil && !math.IsNaN(row[column]) }) ||
		numberRemedy(s.Text[column].Text) != ""
}

// describe lists the columns for a message.
func (s *source) describe() string {
	names := make([]string, len(s.blocks))
	for i, b := range s.blocks {
		if names[i] = strconv.Quote(b.Name); b.Width > 1 {
			names[i] = strconv.Quote(b.ColumnName(0)) + " to " + strconv.Quote(b.ColumnName(b.Width-1))
		}
	}
	return list(names, 20) + s.hint()
}

const notUTF8 = "it is not in UTF-8; save it so, which a spreadsheet calls CSV UTF-8"

// hint gives a likely cause of a column that is not found, to end a message with. It may be empty.
func (s *source) hint() string {
	switch {
	case s.garbled:
		return " (" + notUTF8 + ")"
	case s.Hint != "":
		return " (" + s.Hint + ")"
	default:
		return ""
	}
}

// isGarbled reports whether a name had bytes that are not UTF-8.
func isGarbled(name string) bool { return strings.ContainsRune(name, utf8.RuneError) }

// checkText refuses a selected column that holds text.
func (s *source) checkText(column int) error {
	cell, ok := s.Text[column]
	if !ok {
		return nil
	}
	remedy := cmp.Or(numberRemedy(cell.Text), "correct it, or write NA for a value that is missing")
	return invalid("%s, %s: column %q holds %q, which is not a number; %s", s.name, s.Place(cell.Row), s.columnName(column), cell.Text, remedy)
}

// numberRemedy says how to mend text that was meant as a number. It is empty for any other text.
func numberRemedy(text string) string {
	number, percent := strings.CutSuffix(text, "%")
	switch _, numeric := table.ParseNumber(strings.NewReplacer(",", "", "'", "").Replace(number)); {
	case strings.HasPrefix(text, "="):
		return "open the file in a spreadsheet and save it, so that its formulas are calculated"
	case numeric && percent:
		return "write it without the percent sign"
	case numeric:
		return "set decimal to Point or Comma, and use that mark throughout the file"
	case dressedNumber().MatchString(text):
		return "write plain numbers, one in a cell and without units, or leave the column out by naming the others"
	default:
		return ""
	}
}

// dressedNumber matches a number before a unit, as in "1.5 mm", or as Python prints it in a list or a type, as in "np.float64(1.5)".
var dressedNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-+]?\d+(?:[.,]\d+ ?| )[\pL°][\pL/²³]{0,5}$|(?:np\.\w+|array|tensor)?[\[(]+ *-?\d+\.)`)
})

// span is a range of columns.
type span struct{ from, to int }

func extend(spans []span, from, to int) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].to == from {
		spans[last].to = to
		return spans
	}
	return append(spans, span{from, to})
}

func width(spans []span) int {
	n := 0
	for _, s := range spans {
		n += s.to - s.from
	}
	return n
}

// columns ranges over the columns of spans.
func columns(spans []span) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for _, s := range spans {
			for column := s.from; column < s.to; column++ {
				if !yield(column) {
					return
				}
			}
		}
	}
}

// header is the names of a table's columns. Files with the same names share one, and so are searched once.
type header struct {
	blocks, folded []table.Block
	// starts holds each block's first column, and then the table's width.
	starts []int
	found  map[search][]span
	// garbled says that some name was not in UTF-8.
	garbled bool
}

type search struct {
	pattern string
	loose   bool
}

func newHeader(blocks []table.Block) *header {
	h := &header{blocks: blocks, starts: make([]int, len(blocks)+1), found: map[search][]span{}}
	for i, b := range blocks {
		h.starts[i+1], h.garbled = h.starts[i]+b.Width, h.garbled || isGarbled(b.Name)
	}
	return h
}

func (h *header) size() int { return h.starts[len(h.blocks)] }

func (h *header) columnName(column int) string {
	i := sort.SearchInts(h.starts, column+1) - 1
	return h.blocks[i].ColumnName(column - h.starts[i])
}

// find returns the columns that a name or a pattern selects. An array's name selects all its columns.
// A loose search ignores letter case.
func (h *header) find(pattern string, loose bool) []span {
	key := search{pattern, loose}
	if spans, ok := h.found[key]; ok {
		return spans
	}
	blocks := h.blocks
	if loose {
		blocks, pattern = h.foldedBlocks(), fold(pattern)
	}
	var spans []span
	// A column that is really called "p*" is not a pattern for others.
	if isPattern(pattern) && pattern != "*" {
		if i := slices.IndexFunc(blocks, func(b table.Block) bool { return b.Name == pattern && b.Width > 0 }); i >= 0 {
			h.found[key] = []span{{h.starts[i], h.starts[i+1]}}
			return h.found[key]
		}
	}
	prefix := pattern[:strings.IndexAny(pattern+"*", "*?")]
	for i, b := range blocks {
		switch {
		case b.Width == 0:
		case matches(pattern, b.Name):
			spans = extend(spans, h.starts[i], h.starts[i+1])
		case b.Width > 1 && (strings.HasPrefix(prefix, b.Name+"_") || strings.HasPrefix(b.Name, prefix) && prefix != pattern):
			for k := range b.Width {
				if matches(pattern, b.ColumnName(k)) {
					spans = extend(spans, h.starts[i]+k, h.starts[i]+k+1)
				}
			}
		}
	}
	h.found[key] = spans
	return spans
}

func (h *header) foldedBlocks() []table.Block {
	for _, b := range h.blocks[len(h.folded):] {
		h.folded = append(h.folded, table.Block{Name: fold(b.Name), Width: b.Width})
	}
	return h.folded
}

// headers holds the distinct headers of a reading. It is safe for concurrent use.
type headers struct {
	mutex sync.Mutex
	known map[uint64][]*header
}

var headerSeed = maphash.MakeSeed()

func (hs *headers) share(blocks []table.Block) *header {
	var hash maphash.Hash
	hash.SetSeed(headerSeed)
	for _, b := range blocks {
		maphash.WriteComparable(&hash, b)
	}
	key := hash.Sum64()
	hs.mutex.Lock()
	defer hs.mutex.Unlock()
	for _, h := range hs.known[key] {
		if slices.Equal(h.blocks, blocks) {
			return h
		}
	}
	if hs.known == nil {
		hs.known = map[uint64][]*header{}
	}
	h := newHeader(blocks)
	hs.known[key] = append(hs.known[key], h)
	return h
}
