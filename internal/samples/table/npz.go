package table

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// readNPZ puts the wanted arrays side by side. Where one is a single number, the file is one run, and each array is part of its row.
func readNPZ(members []*zip.File, o *Options) (*Table, error) {
	t := &Table{Blocks: make([]Block, len(members))}
	arrays := make([]*array, len(members))
	var lengths []string
	rows, single, uneven := 0, false, false
	for i, member := range members {
		name := cleanName(strings.TrimSuffix(member.Name, ".npy"))
		if t.Blocks[i].Name = name; !o.wants(name) && !o.isKey(name) {
			continue
		}
		err := inMember(member, func(a *array, _ io.Reader) error { arrays[i] = a; return nil })
		if !o.wants(name) || errors.Is(err, errTextArray) && !o.Array(name) {
			continue // Labels that were not asked for have no say in the number of rows.
		} else if err != nil {
			return nil, err
		}
		n, _ := arrays[i].dims()
		single, uneven = single || len(arrays[i].shape) == 0, uneven || lengths != nil && n != rows
		rows, lengths = n, append(lengths, fmt.Sprintf("%s has %d", name, n))
	}
	if single {
		rows = 1
	} else if uneven {
		return nil, invalid("its arrays differ in their number of rows (%s); select by name those that have a row for each run", strings.Join(lengths[:min(len(lengths), 10)], ", "))
	}
	for i, a := range arrays {
		if a == nil {
			continue
		}
		if single {
			a.shape = append([]int{1}, a.shape...)
		}
		if n, width := a.dims(); n == rows {
			t.Blocks[i].Width = width
		} else {
			arrays[i] = nil
		}
	}
	var err error
	if t.Rows, err = o.allocate(rows, t.Width()); err != nil {
		return nil, err
	}
	for i, column := 0, 0; i < len(arrays) && err == nil; i++ {
		if arrays[i] != nil {
			err = inMember(members[i], func(_ *array, r io.Reader) error { return arrays[i].fill(r, t.Rows, column) })
		}
		column += t.Blocks[i].Width
	}
	return t, err
}

// inMember calls use with an array's header and the reader of its values.
func inMember(member *zip.File, use func(*array, io.Reader) error) error {
	r, err := member.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	a, err := readArrayHeader(r)
	if err == nil {
		if rows, width := a.dims(); uint64(rows*width*a.size) > member.UncompressedSize64 {
			err = io.ErrUnexpectedEOF
		} else {
			err = use(a, r)
		}
	}
	if err != nil {
		return fmt.Errorf("array %q: %w", excerpt(member.Name), err)
	}
	return nil
}
