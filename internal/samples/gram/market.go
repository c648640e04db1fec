package gram

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"strings"

	"example.com/surrogate-operator/internal/samples/table"
)

const (
	banner = "%matrixmarket"
	// maxEntries bounds the stored entries of a Matrix Market file. It is documented in docs/sample-files.md.
	maxEntries = 100_000_000
)

var marketHeader = table.Pattern(
	`^\s*%+matrixmarket\s+\S+\s+(coordinate|array)\s+(?:real|double|integer)\s+(general|symmetric)\s*$`)

// market reads a file in the Matrix Market exchange format.
type market struct {
	*bufio.Scanner
	line    int
	numbers []float64
	err     error
}

// next reads the next line of data, which must have so many numbers, and reports whether there was one.
func (m *market) next(count int) bool {
	for m.numbers = m.numbers[:0]; len(m.numbers) == 0 && m.err == nil && m.Scan(); {
		m.line++
		text, _, _ := strings.Cut(m.Text(), "%")
		for field := range strings.FieldsSeq(text) {
			x, ok := table.ParseNumber(field)
			if m.numbers = append(m.numbers, x); !ok {
				m.err = table.InvalidAt(m.line, "%.40q is not a finite number", field)
			}
		}
	}
	if m.err = cmp.Or(m.err, m.Err()); m.err == nil && len(m.numbers) > 0 && len(m.numbers) != count {
		m.err = table.InvalidAt(m.line, "it has %d numbers where Matrix Market has %d", len(m.numbers), count)
	}
	return m.err == nil && len(m.numbers) > 0
}

// within reports whether x is a whole number from low to high.
func within(x float64, low, high int) bool {
	return x == math.Trunc(x) && x >= float64(low) && x <= float64(high)
}

func readMarket(r io.Reader, n int) (Matrix, error) {
	m := &market{Scanner: bufio.NewScanner(r), line: 1}
	m.Scan()
	header := marketHeader().FindStringSubmatch(strings.ToLower(m.Text()))
	if header == nil {
		return nil, table.InvalidAt(1, "the matrix must be coordinate or array, real or integer, "+
			"and general or symmetric")
	}
	coordinate, mirrored, sizes, perEntry := header[1] == "coordinate", header[2] == "symmetric", 2, 1
	if coordinate {
		sizes, perEntry = 3, 3
	}
	if !m.next(sizes) {
		return nil, cmp.Or(m.err, io.ErrUnexpectedEOF)
	}
	rows, columns := int(min(m.numbers[0], math.MaxInt32)), int(min(m.numbers[1], math.MaxInt32))
	vector, count := min(rows, columns) == 1 && rows*columns == n, float64(rows*columns)
	if coordinate {
		count = m.numbers[2]
	} else if mirrored && !vector {
		count = float64(n * (n + 1) / 2)
	}
	if !vector && (rows != n || columns != n) {
		return nil, wrongSize(rows, columns, n)
	} else if !within(count, 0, maxEntries) {
		return nil, table.OverLimit("it declares %g entries, and the limit is %d; use a vector of weights",
			count, maxEntries)
	}
	diagonal, entries := make([]float64, n), []entry{}
	// An array is stored by columns: only from the diagonal down, if it is symmetric.
	for read, row, column := 0, 0, 0; read < int(count); read++ {
		if !m.next(perEntry) {
			return nil, cmp.Or(m.err, table.Invalid("it ends after %d of its %d entries; it may be cut short",
				read, int(count)))
		} else if coordinate && (!within(m.numbers[0], 1, rows) || !within(m.numbers[1], 1, columns)) {
			return nil, table.InvalidAt(m.line, "the entry is outside the matrix; Matrix Market counts from 1")
		} else if coordinate {
			row, column = int(m.numbers[0])-1, int(m.numbers[1])-1
		}
		if value := m.numbers[perEntry-1]; vector || row == column {
			diagonal[max(row, column)] += value
		} else if value != 0 {
			entries = append(entries, entry{int32(row), int32(column), value})
		}
		if row++; row == rows {
			if row, column = 0, column+1; mirrored && !vector {
				row = column
			}
		}
	}
	if m.next(perEntry) || m.err != nil {
		return nil, cmp.Or(m.Err(), table.InvalidAt(m.line, "it follows the %d entries that are declared", int(count)))
	}
	return newSparse(diagonal, entries, mirrored)
}
