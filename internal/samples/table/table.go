// Package table decodes one file of any known format. It knows nothing of inputs, outputs or other
// files, so where a file can be read in several ways it returns them all, and the caller chooses.
package table

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
)

// Table is one reading of a file. The readings of a file may share their rows.
type Table struct {
	// Blocks lie side by side, in the order of the values in a row.
	Blocks []Block
	Naming Naming
	// Rows hold finite numbers, and NaN for any other cell: Word says what it was. A nil row was cut short.
	Rows [][]float64
	*Words
	// Lines are those of the rows, in a format that has lines. Gaps are the empty ones, which may be runs that failed.
	Lines, Gaps []int
	// valueLines holds the lines of each row's values, where each has its own.
	valueLines [][]int
	// additions counts the rows or headers that brought new names.
	additions int
	// Skipped is the lines, other than empty ones and comments above the table, that are neither header nor row.
	Skipped Skipped
	// HeaderLine is the line of the names, and UnitsLine that of the units.
	HeaderLine, UnitsLine int
	// CutAbove is a line of numbers above the first row, which is too short to be one.
	CutAbove int
	// InDoubt says that the first row may as well be a header of column numbers.
	InDoubt bool
	// Unended says that the last row ends the file, with no line end.
	Unended bool
	// Arrays says that the file holds NumPy arrays, which have neither an index nor totals.
	Arrays bool
	// Parquet says that the file's folders may name more of its columns.
	Parquet bool
	// Partial says that some columns were not loaded, for want of being selected.
	Partial bool
	// Vector says that the file is an array with one axis. It is given as one row.
	Vector bool
	Dialect
	// Sheet names the sheet of a workbook, and Part counts the tables of a report from 0.
	Sheet string
	Part  int
	// Hint is a likely reason why a column that is looked for is not among the blocks. It may be empty.
	Hint string
	// Err says why a file with these names cannot be read.
	Err error
}

// Naming is the way in which a file names its columns.
type Naming uint8

// The ways.
const (
	// Header is a line of names, or the names that a format stores.
	Header Naming = iota
	// Headerless is none. The table has one block, which leaves out the empty cell after a separator that ends every
	// row.
	Headerless
	// Comment is a comment with a word for each column, which may be a coincidence.
	Comment
	// Pairs is a name beside each value, and Prose the same among the other lines of a log.
	Pairs
	Prose
)

// Block is one named column, or the columns of one named array. Its width is 0 if it was not read.
type Block struct {
	Name, Unit string
	Width      int
	// Added says that the column is not in the file.
	Added bool
}

// ColumnName returns the name of the block's i-th column.
func (b Block) ColumnName(i int) string {
	if b.Width == 1 {
		return b.Name
	}
	return b.Name + "_" + strconv.Itoa(i+1)
}

func blocksOf(names []string) []Block {
	blocks := make([]Block, len(names))
	for i, name := range names {
		blocks[i] = Block{Name: CleanName(name), Width: 1}
	}
	return blocks
}

// Width returns the number of columns in some blocks.
func Width(blocks []Block) (width int) {
	for _, b := range blocks {
		width += b.Width
	}
	return width
}

// Skipped counts some lines, and gives the first and the last of them.
type Skipped struct{ Count, First, Last int }

func (s *Skipped) add(line int) { s.merge(Skipped{1, line, line}) }

func (s *Skipped) merge(more Skipped) {
	if s.Count == 0 || more.Count > 0 && more.First < s.First {
		s.First = more.First
	}
	s.Count, s.Last = s.Count+more.Count, max(s.Last, more.Last)
}

// Line returns the line of a row, or else its number from 1.
func (t *Table) Line(row int) int {
	if t.Lines != nil {
		return t.Lines[row]
	}
	return row + 1
}

// LineOf is Line for one of a row's values.
func (t *Table) LineOf(row, column int) int {
	if t.valueLines != nil && column < len(t.valueLines[row]) {
		return t.valueLines[row][column]
	}
	return t.Line(row)
}

// Stand turns a vector into a column.
func (t *Table) Stand() {
	t.Blocks, t.Rows, t.Lines = []Block{{Width: 1}}, slices.Collect(slices.Chunk(t.Rows[0], 1)), nil
}

// Drop passes over some rows. It does not touch what the table shares with another.
func (t *Table) Drop(drop func(row int) bool) {
	rows, lines := make([][]float64, 0, len(t.Rows)), make([]int, 0, len(t.Rows))
	for i, row := range t.Rows {
		if !drop(i) {
			rows, lines = append(rows, row), append(lines, t.Line(i))
		} else if t.Line(i) != t.HeaderLine {
			t.Skipped.add(t.Line(i))
		}
	}
	t.Rows, t.Lines = rows, lines
}

// addRow appends a row that has been reserved.
func (t *Table) addRow(row []float64, line int) error {
	if n := len(t.Rows); n == cap(t.Rows) { // On its own, append grows a long slice by only a quarter.
		t.Rows, t.Lines = slices.Grow(t.Rows, n), slices.Grow(t.Lines, n)
	}
	t.Rows, t.Lines = append(t.Rows, row), append(t.Lines, line)
	return CheckRows(len(t.Rows))
}

// widen pads the rows that were read before the table had all its columns.
func (t *Table) widen(b *Budget, pad float64) error {
	width, lacking := Width(t.Blocks), 0
	for _, row := range t.Rows {
		lacking += max(width-len(row), 0)
	}
	err := b.reserve(0, lacking)
	for i, row := range t.Rows {
		if row != nil && err == nil {
			t.Rows[i] = padded(row, width, pad)
		}
	}
	return err
}

// padded lengthens a row with copies of a cell.
func padded(row []float64, width int, pad float64) []float64 {
	for row = slices.Grow(row, max(width-len(row), 0)); len(row) < width; {
		row = append(row, pad)
	}
	return row
}

// Options are the settings for one file.
type Options struct {
	// Columns reports whether a column must be loaded, in a format that can leave some out. Nil is all columns.
	Columns func(name string) bool
	// Context reports whether another is worth loading, since it may label the runs or order a history.
	Context func(name string) bool
	Sheet   string
	Decimal recipe.Decimal
	Header  recipe.Header
	// Prose has text read for the names and values among its other lines.
	Prose bool
	// Budget is shared by the files that are held together.
	*Budget
}

func (o Options) wants(name string) bool { return o.Columns == nil || o.Columns(name) }
func (o Options) loads(name string) bool { return o.wants(name) || o.Context(name) }

// LineError is a fault at one line of a file.
type LineError struct {
	Line  int
	Cause string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Invalid returns the error for a fault in the content of the samples.
func Invalid(format string, args ...any) error {
	return fault.Errorf(fault.InvalidSamples, format, args...)
}

// InvalidAt is Invalid for one line of a file.
func InvalidAt(line int, format string, args ...any) error {
	return Invalid("%w", &LineError{line, fmt.Sprintf(format, args...)})
}
