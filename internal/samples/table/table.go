// Package table reads one file of any known format into rows of numbers.
// It knows nothing of inputs, outputs or other files.
package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
)

// The limits on a reading. They are documented in docs/sample-files.md.
const (
	// MaxBytes bounds a file, both as stored and unpacked.
	MaxBytes = 16 << 30
	// MaxRows bounds the rows of a table.
	MaxRows = 5_000_000
	// MaxColumns bounds the values in one row.
	MaxColumns = 5_000_000
	// MaxValues bounds the values of all files together. Each takes 8 bytes of memory, and a row counts as rowCost more.
	MaxValues = 400_000_000
	rowCost   = 4
	// maxLine bounds the bytes of one line of text, and maxLines the lines of a file.
	maxLine, maxLines = 128 << 20, 2 * MaxRows
	// maxName bounds the bytes of a column's name or a row's key.
	maxName = 1024
)

// Table is the content of a file.
type Table struct {
	// Blocks lie side by side, in the order of the values in a row.
	Blocks []Block
	// Headerless says that the file names nothing. It then has one block.
	Headerless bool
	// InDoubt says that the first row of such a file may as well be a header of column numbers.
	InDoubt bool
	// Hint is a likely reason why a column that is looked for is not among the blocks. It may be empty.
	Hint string
	// Vector says that the file is an array with one axis. It is given as one row.
	Vector bool
	// Rows hold NaN for whatever is not a finite number. A nil row was cut short, and has no values.
	Rows [][]float64
	// Lines are the rows' line numbers, in a format that has lines.
	Lines []int32
	// Blanks lists the empty lines below the header.
	Blanks []Blank
	// Text holds, by column, the first cell that is neither a number nor a mark of a missing one.
	Text map[int]Cell
	// Key names the column that Options.Key chose, if any, and Keys are its cells.
	Key  string
	Keys []string
	// Skipped lists the lines, other than empty ones and comments above the table, that are neither header nor row.
	Skipped []int32
	// Kept lists the last lines that are labelled as a total or a mean, but whose numbers are not.
	Kept []int32
}

// Block is one named column, or the columns of one named array.
type Block struct {
	Name string
	// Width is 0 for an array that was not read.
	Width int
}

// ColumnName returns the name of the block's i-th column.
func (b Block) ColumnName(i int) string {
	if b.Width == 1 {
		return b.Name
	}
	return b.Name + "_" + strconv.Itoa(i+1)
}

// Blank is an empty line, which may stand for a run that failed.
type Blank struct {
	// Above is the number of rows above it.
	Above int32
	// Bare says that it has not even a separator.
	Bare bool
}

// Cell is a piece of text where a number may have been expected.
type Cell struct {
	Row  int
	Text string
}

// Width returns the number of values in a row.
func (t *Table) Width() int {
	width := 0
	for _, b := range t.Blocks {
		width += b.Width
	}
	return width
}

// Stand turns a vector into a column.
func (t *Table) Stand() {
	values := t.Rows[0]
	t.Blocks, t.Rows, t.Vector = []Block{{Width: 1}}, slices.Collect(slices.Chunk(values, 1)), false
}

// Place says where a row is, for a message.
func (t *Table) Place(row int) string {
	if t.Lines != nil {
		return fmt.Sprintf("line %d", t.Lines[row])
	}
	return fmt.Sprintf("row %d", row+1)
}

// noteText records a cell of text, if it is the first in its column.
func (t *Table) noteText(column, row int, text string) {
	if first, ok := t.Text[column]; ok && first.Row <= row {
		return
	}
	if t.Text == nil {
		t.Text = map[int]Cell{}
	}
	t.Text[column] = Cell{row, excerpt(text)}
}

// Options are the settings of a reading. One value serves all its files, concurrently.
type Options struct {
	// Named reports whether the caller asks for a name. It tells a header from the lines around it.
	Named func(name string) bool
	// Array reports whether the caller asks for an array: by its name, by that of one of its columns, or as the key.
	Array func(name string) bool
	// Everything says that arrays are read even if they are not asked for.
	Everything bool
	// Positional says that the caller can do without names, so that a comment is a header only if it has one that is asked for.
	Positional bool
	// EveryRow says that the caller answers row by row, so that no line that may be a row is passed over.
	EveryRow bool
	// Identifier reports whether a name is that of a column that numbers the runs. It may be nil.
	Identifier func(name string) bool
	// Key reports whether a column's cells are wanted as text. It may be nil.
	Key     func(name string) bool
	Sheet   string
	Decimal recipe.Decimal

	values atomic.Int64
}

func (o *Options) wants(name string) bool { return o.Everything || o.Array(name) }
func (o *Options) isKey(name string) bool { return o.Key != nil && o.Key(name) }

// ErrTotal marks the limits that all files reach together, so that no one file is at fault.
var ErrTotal = errors.New("the sample files hold too much")

// reserve counts rows and values against the limits, before they are allocated.
func (o *Options) reserve(rows, values int) error {
	if o.values.Add(int64(rowCost*rows+values)) > MaxValues {
		return fault.Errorf(fault.LimitExceeded, "%w: the limit is %d values; select fewer files, or save fewer columns", ErrTotal, MaxValues)
	}
	return nil
}

// CheckRows refuses a table with too many rows.
func CheckRows(rows int) error {
	if rows > MaxRows {
		return fault.Errorf(fault.LimitExceeded, "there are more rows than the limit of %d; select fewer runs", MaxRows)
	}
	return nil
}

// allocate returns rows of zeros, if they are within the limits.
func (o *Options) allocate(rows, width int) ([][]float64, error) {
	if err := cmp.Or(checkWidth(width), CheckRows(rows)); err != nil {
		return nil, err
	}
	if err := o.reserve(rows, rows*width); err != nil {
		return nil, err
	}
	values, table := make([]float64, rows*width), make([][]float64, rows)
	for i := range table {
		table[i] = values[i*width : (i+1)*width : (i+1)*width]
	}
	return table, nil
}

func checkWidth(width int) error {
	if width > MaxColumns {
		return fault.Errorf(fault.LimitExceeded, "a row has more than the limit of %d values; save the field on a coarser mesh, or in parts", MaxColumns)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fault.Errorf(fault.InvalidSamples, format, args...)
}

func fillMissing(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}

// finite returns x, or NaN for an infinity.
func finite(x float64) float64 { return x + (x - x) }

// excerpt shortens a user's text for a message.
func excerpt(text string) string {
	const length = 60
	if len(text) > length {
		text = text[:length] + "..."
	}
	return strings.ToValidUTF8(strings.Clone(text), "?")
}

// cleanName returns a column's name as it is matched and shown.
func cleanName(name string) string {
	name = strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), maxName)], "\ufffd"))
	name = strings.Map(func(r rune) rune {
		switch {
		case r == '\ufeff' || r == '\u200b' || r == 0:
			return -1
		case r < ' ' || r == '\u00a0':
			return ' '
		default:
			return r
		}
	}, name)
	// An apostrophe keeps a spreadsheet from taking such a name for a formula.
	if len(name) > 1 && name[0] == '\'' && strings.IndexByte("=+-@", name[1]) >= 0 {
		return name[1:]
	}
	return name
}

// cleanKey returns a row's key in a form in which 7, 007 and 7.0 are the same.
func cleanKey(key string) string {
	key = cleanName(key)
	if x, err := strconv.ParseFloat(key, 64); err == nil && math.Abs(x) < 1<<53 {
		return numberKey(x)
	}
	return key
}

func numberKey(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// numberKeys takes the keys from the values, if the format has not given them as text.
func (t *Table) numberKeys(o *Options) {
	column := 0
	for _, b := range t.Blocks {
		if t.Keys == nil && b.Width == 1 && o.isKey(b.Name) {
			t.Key, t.Keys = b.Name, make([]string, len(t.Rows))
			for i, row := range t.Rows {
				if row != nil {
					t.Keys[i] = numberKey(row[column])
				}
			}
		}
		column += b.Width
	}
}
