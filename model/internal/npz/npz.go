// Package npz stores a model's arrays as NumPy's savez does: .npy files in an
// uncompressed zip archive. It reads only what it writes, and never allocates
// more than the archive's own size, whatever the headers claim.
package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/npy"
)

// Number is a type of element.
type Number interface{ float64 | int32 }

// overhead is more than an entry's zip and .npy headers take.
const overhead = 512

func typeOf[T Number]() string {
	if _, ok := any(T(0)).(float64); ok {
		return "<f8"
	}
	return "<i4"
}

// Writer collects arrays. The zero value is ready for use.
type Writer struct {
	entries []func(*zip.Writer) error
	size    int
}

// Add adds an array in row-major order, unless it is empty. The values must not change before Bytes is called.
func Add[T Number](w *Writer, name string, values []T, shape ...int) {
	if len(values) == 0 {
		return
	}
	if shape == nil {
		shape = []int{len(values)}
	}
	w.size += overhead + binary.Size(values)
	w.entries = append(w.entries, func(archive *zip.Writer) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if _, err := entry.Write(npy.Header{Type: typeOf[T](), Shape: shape}.Append(nil)); err != nil {
			return err
		}
		// binary.Write copies what it is given, and a field's modes can take gigabytes.
		for chunk := range slices.Chunk(values, 4096) {
			if err := binary.Write(entry, binary.LittleEndian, chunk); err != nil {
				return err
			}
		}
		return nil
	})
}

// Bytes returns the archive. The same arrays give the same bytes.
func (w *Writer) Bytes() ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, w.size+overhead))
	archive := zip.NewWriter(buffer)
	for _, write := range w.entries {
		if err := write(archive); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}

// Reader takes arrays from an archive, and remembers the first error.
type Reader struct {
	entries map[string][]byte
	err     error
}

// NewReader returns a reader of the archive.
func NewReader(data []byte) (*Reader, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	r, end := &Reader{entries: map[string][]byte{}}, int64(0)
	for _, file := range archive.File {
		start, err := file.DataOffset()
		if err != nil || file.Method != zip.Store || start < end || start > int64(len(data)) ||
			file.CompressedSize64 > uint64(int64(len(data))-start) {
			return nil, fmt.Errorf("%q is compressed or out of place", file.Name)
		}
		end = start + int64(file.CompressedSize64)
		r.entries[strings.TrimSuffix(file.Name, ".npy")] = data[start:end]
	}
	return r, nil
}

// Err returns the first error of Vector or Matrix.
func (r *Reader) Err() error { return r.err }

// Vector takes an array of one dimension. It is nil if there is none of that name.
func Vector[T Number](r *Reader, name string) []T {
	values, _ := take[T](r, name, 1)
	return values
}

// Matrix takes an array of two dimensions. It is nil if there is none of that name.
func Matrix[T Number](r *Reader, name string) (values []T, rows, columns int) {
	values, shape := take[T](r, name, 2)
	if values == nil {
		return nil, 0, 0
	}
	return values, shape[0], shape[1]
}

// take returns an array that has so many axes, and whose entry holds exactly the values that its header declares.
func take[T Number](r *Reader, name string, axes int) ([]T, []int) {
	entry, ok := r.entries[name]
	if !ok || r.err != nil {
		return nil, nil
	}
	delete(r.entries, name)
	rest := bytes.NewBuffer(entry)
	h, err := npy.ReadHeader(rest)
	if err == nil && h.Type == typeOf[T]() && !h.Fortran && len(h.Shape) == axes && h.Count() > 0 &&
		h.Count()*h.Size() == rest.Len() {
		values := make([]T, h.Count())
		if _, err := binary.Decode(rest.Bytes(), binary.LittleEndian, values); err == nil {
			return values, h.Shape
		}
	}
	r.err = fmt.Errorf("the array %s has the wrong type or shape", name)
	return nil, nil
}
