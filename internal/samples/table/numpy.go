package table

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.com/surrogate-operator/internal/npy"
)

// array is a NumPy array whose first axis is the row.
type array struct{ npy.Header }

// readArray reads the header of an array that is stored in so many bytes, or in 0 if that is unknown.
func readArray(r io.Reader, size int64) (array, error) {
	h, err := npy.ReadHeader(r)
	if err == nil && !h.IsReal() && !h.IsText() {
		err = Invalid("it holds records, objects, dates, complex numbers or long doubles; " +
			"save plain arrays of real numbers, such as float64, or of strings")
	} else if err == nil && size > 0 && int64(h.Count()*h.Size()) > size {
		err = Invalid("it has %d bytes, too few for the shape in its header; it may have been cut short", size)
	}
	return array{h}, err
}

// dims returns the length of the first axis, and the number of values along the others.
func (a array) dims() (rows, width int) {
	if len(a.Shape) == 0 {
		return 1, 1
	}
	return a.Shape[0], npy.Header{Shape: a.Shape[1:]}.Count()
}

// fill streams the values into the table from the given column on, with the last axis varying fastest.
func (a array) fill(r io.Reader, t *Table, column int, budget *Budget) error {
	rows, width := a.dims()
	size := a.Size()
	piece := min(rows*width, max(64<<10/size, 1))
	raw, values := make([]byte, piece*size), make([]float64, piece)
	for row, k, at, left := 0, 0, 0, rows*width; left > 0; left -= piece {
		values = values[:min(left, piece)]
		if _, err := io.ReadFull(r, raw[:len(values)*size]); err != nil {
			return err
		}
		text := a.IsText()
		if !text {
			a.Floats(values, raw)
		}
		for i, x := range values {
			if x = Finite(x); text {
				x = t.Cell(a.Text(raw[i*size:][:size]))
			}
			if t.Rows[row][column+at] = x; !a.Fortran {
				if at++; at == width {
					row, at = row+1, 0
				}
			} else if row++; row == rows {
				row, k, at = 0, k+1, a.reversed(k+1)
			}
		}
		if err := budget.reserve(0, t.cost()); err != nil {
			return err
		}
	}
	// Only at the end is the checksum of a compressed file verified.
	if _, err := io.ReadFull(r, make([]byte, 1)); !errors.Is(err, io.EOF) {
		return cmp.Or(err, Invalid("it goes on after its array; if several were saved to it, stack them and save that"))
	}
	return nil
}

// reversed converts a place among the axes after the first from Fortran's order to C's.
func (a array) reversed(k int) (at int) {
	for _, n := range a.Shape[min(1, len(a.Shape)):] {
		at, k = at*n+k%n, k/n
	}
	return at
}

func readNPY(s *Stream, o Options) (*Table, error) {
	a, err := readArray(s, s.size)
	if err != nil {
		return nil, err
	}
	t := &Table{Naming: Headerless, Words: newWords(o.Decimal), Arrays: true}
	if t.Vector = len(a.Shape) == 1 && a.Shape[0] > 1; t.Vector {
		a.Shape = []int{1, a.Shape[0]}
	}
	rows, width := a.dims()
	t.Blocks = []Block{{Width: width}}
	if t.Rows, err = o.allocate(rows, width); err != nil {
		return nil, err
	}
	return t, a.fill(s, t, 0, o.Budget)
}

// readNPZ puts the wanted arrays side by side. Where one is a single number, the file is one run, and each array is
// part of its row. Text and context have no say in the number of rows, and are left out if they have another.
func readNPZ(members []*zip.File, o Options) (t *Table, err error) {
	t = &Table{Blocks: make([]Block, len(members)), Words: newWords(o.Decimal), Arrays: true}
	arrays := map[int]array{}
	var lengths []string
	rows, single, uneven := 0, false, false
	for i, member := range members {
		name := CleanName(strings.TrimSuffix(member.Name, ".npy"))
		if t.Blocks[i].Name = name; o.loads(name) {
			err = inMember(member, func(a array, _ io.Reader) error { arrays[i] = a; return nil })
		}
		switch n, _ := arrays[i].dims(); {
		case !o.wants(name):
			t.Partial = true
		case err != nil:
			return nil, err
		case !arrays[i].IsText():
			single, uneven = single || len(arrays[i].Shape) == 0, uneven || lengths != nil && n != rows
			rows, lengths = n, append(lengths, fmt.Sprintf("%s has %d", name, n))
		case lengths == nil:
			rows = n
		}
	}
	if single {
		rows = 1
	} else if uneven {
		return nil, Invalid("its arrays differ in their number of rows (%.200s); "+
			"select by name those that have a row for each run", strings.Join(lengths, ", "))
	}
	for i, a := range arrays {
		if single {
			a.Shape = append([]int{1}, a.Shape...)
		}
		if n, width := a.dims(); n == rows {
			arrays[i], t.Blocks[i].Width = a, width
		}
	}
	t.Rows, err = o.allocate(rows, Width(t.Blocks))
	for i, column := 0, 0; i < len(members) && err == nil; i, column = i+1, column+t.Blocks[i].Width {
		if t.Blocks[i].Width > 0 {
			fill := func(_ array, r io.Reader) error { return arrays[i].fill(r, t, column, o.Budget) }
			err = inMember(members[i], fill)
		}
	}
	return t, err
}

// inMember calls use with an array's header and the reader of its values.
func inMember(member *zip.File, use func(array, io.Reader) error) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	a, err := readArray(r, int64(member.UncompressedSize64))
	if err != nil {
		return fmt.Errorf("array %q: %w", Excerpt(member.Name), err)
	}
	return use(a, r)
}
