package table

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"

	"example.com/surrogate-operator/internal/fault"
)

// The limits on a reading. They are documented in docs/sample-files.md.
const (
	// MaxValues bounds the values of all files together. Each takes 8 bytes, and a row counts as rowCost more.
	MaxValues, rowCost  = 400_000_000, 4
	maxRows, maxColumns = 5_000_000, 5_000_000
	// maxBytes bounds a file, both as stored and unpacked, and maxBuffered one that must be held in memory.
	maxBytes, maxBuffered = 16 << 30, 4 << 30
	// maxLine bounds the bytes of one line of text, and maxLines the lines of a file.
	maxLine, maxLines = 128 << 20, 2 * maxRows
	// maxHead bounds the lines above a table, and those of a list of names and values.
	maxHead = 10_000
	// maxAdditions bounds the rows or headers that bring new names, each of which widens all the rows before it.
	maxAdditions = 1_000
	// maxName bounds the bytes of a column's name or a cell of text.
	maxName = 1024
	// The library holds a whole workbook in memory.
	maxWorkbookBytes, maxWorkbookCells, maxMerged = 512 << 20, 5_000_000, 20_000
)

// OverLimit returns the error for samples that are past a limit.
func OverLimit(format string, args ...any) error {
	return fault.Errorf(fault.LimitExceeded, format, args...)
}

// Budget counts values against MaxValues. It is safe for concurrent use.
type Budget struct{ values atomic.Int64 }

// ErrTotal marks the limit that all files reach together, so that no one file is at fault.
var ErrTotal = errors.New("the sample files hold too much")

// reserve counts rows and values against the limit, before they are allocated.
func (b *Budget) reserve(rows, values int) error {
	if values > MaxValues {
		return OverLimit("it holds more than the limit of %d values; save fewer runs or columns", MaxValues)
	}
	if b.values.Add(int64(rowCost*rows+values)) > MaxValues {
		return OverLimit("%w: the limit is %d values; select fewer files, or save fewer columns", ErrTotal, MaxValues)
	}
	return nil
}

// allocate returns rows of zeros, if they are within the limits.
func (b *Budget) allocate(rows, width int) ([][]float64, error) {
	if err := cmp.Or(checkWidth(width), CheckRows(rows)); err != nil {
		return nil, err
	}
	if err := b.reserve(rows, rows*width); err != nil {
		return nil, err
	}
	values, table := make([]float64, rows*width), make([][]float64, rows)
	for i := range table {
		table[i] = values[i*width : (i+1)*width : (i+1)*width]
	}
	return table, nil
}

// CheckRows refuses a table with too many rows.
func CheckRows(rows int) error {
	if rows > maxRows {
		return OverLimit("there are more rows than the limit of %d; select fewer runs", maxRows)
	}
	return nil
}

// countAddition refuses a table that keeps gaining columns, since its size is the square of its file's.
func (t *Table) countAddition(line int) error {
	if t.additions++; t.additions > maxAdditions {
		return OverLimit("%w", &LineError{line, fmt.Sprintf("over the limit of %d rows or headers bring new names; "+
			"use the same names in every run", maxAdditions)})
	}
	return nil
}

func checkWidth(width int) error {
	if width > maxColumns {
		return OverLimit("a row has more than the limit of %d values; save the field on a coarser mesh", maxColumns)
	}
	return nil
}

// checkUnpacked refuses content that is too large, or that grows far more than numbers do when they are unpacked.
func checkUnpacked(unpacked, packed int64) error {
	const free, maxRatio = 64 << 20, 200
	if unpacked > maxBytes || unpacked < 0 {
		return OverLimit("it is over the limit of %d GiB for a file; split it", maxBytes>>30)
	}
	if unpacked > free && unpacked/maxRatio > packed {
		return OverLimit("it unpacks to over %d times its size, which is the limit; store it uncompressed", maxRatio)
	}
	return nil
}
