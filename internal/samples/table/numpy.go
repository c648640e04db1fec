package table

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const npyMagic = "\x93NUMPY"

// array is the header of a .npy file. Its values are streamed into a table's rows,
// since a library that returned them as one slice would need a second copy.
type array struct {
	shape   []int
	fortran bool
	size    int
	// decode converts values from their stored form.
	decode func(dst []float64, src []byte)
}

var errTextArray = errors.New("it holds text")

var npyFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*(?:['"]([^'"]*)['"]|(\w+)|\(([^)]*)\))`)
})

func readArrayHeader(r io.Reader) (*array, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil {
		return nil, err
	}
	if version := start[6]; version > 1 {
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return nil, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if string(start[:6]) != npyMagic || length > 1<<20 {
		return nil, invalid("its NumPy header is damaged; save it again")
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	fields := map[string]string{}
	for _, match := range npyFields().FindAllStringSubmatch(string(header), -1) {
		fields[match[1]] = match[2] + match[3] + match[4]
	}
	a := &array{fortran: fields["fortran_order"] == "True"}
	if strings.ContainsAny(fields["descr"], "SU") {
		return nil, invalid("%w; save a plain array of real numbers", errTextArray)
	}
	if a.size, a.decode = decoder(fields["descr"]); a.decode == nil {
		return nil, invalid("it holds records, objects, complex numbers or long doubles; save a plain array of real numbers, such as float64")
	}
	count := 1
	for _, field := range strings.FieldsFunc(fields["shape"], func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 || len(a.shape) >= 64 {
			return nil, invalid("the shape in its NumPy header is damaged; save it again")
		}
		// A length is cut to one that is still past the limits, so that no product overflows.
		n = min(n, MaxValues/count+1)
		a.shape, count = append(a.shape, n), min(count*max(n, 1), MaxValues+1)
	}
	if len(fields) != 3 {
		return nil, invalid("its NumPy header is damaged; save it again")
	}
	return a, nil
}

// decoder returns the size and the conversion of a NumPy type, or nil if it is not a real number.
func decoder(descr string) (int, func(dst []float64, src []byte)) {
	if len(descr) != 3 || !slices.Contains([]string{"f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1"}, descr[1:]) {
		return 0, nil
	}
	size := int(descr[2] - '0')
	return size, func(dst []float64, src []byte) {
		for i := 0; descr[0] == '>' && i < len(dst); i++ {
			slices.Reverse(src[i*size : (i+1)*size])
		}
		switch descr[1:] {
		case "f8":
			for i := range dst {
				dst[i] = finite(math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:])))
			}
		case "f4":
			for i := range dst {
				dst[i] = finite(float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))))
			}
		case "f2":
			for i := range dst {
				dst[i] = half(binary.LittleEndian.Uint16(src[2*i:]))
			}
		default:
			for i := range dst {
				var word [8]byte
				copy(word[8-size:], src[i*size:])
				if bits, spare := binary.LittleEndian.Uint64(word[:]), 64-8*size; descr[1] == 'i' {
					dst[i] = float64(int64(bits) >> spare)
				} else {
					dst[i] = float64(bits >> spare)
				}
			}
		}
	}
}

// half converts an IEEE 754 number of 16 bits.
func half(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	default:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	}
}

// dims returns the length of the first axis, and the number of values along the others.
func (a *array) dims() (rows, width int) {
	rows, width = 1, 1
	for axis, n := range a.shape {
		if axis == 0 {
			rows = n
		} else {
			width = min(width*n, MaxValues+1)
		}
	}
	return rows, width
}

// fill reads the values into the rows from the given column on, with the last axis varying fastest whatever the stored order.
func (a *array) fill(r io.Reader, rows [][]float64, column int) error {
	const piece = 8 << 10
	_, width := a.dims()
	left := len(rows) * width
	raw, buffer := make([]byte, min(left, piece)*a.size), make([]float64, min(left, piece))
	for row, k := 0, 0; left > 0; {
		values := buffer[:min(left, piece)]
		if _, err := io.ReadFull(r, raw[:len(values)*a.size]); err != nil {
			return err
		}
		a.decode(values, raw)
		for left -= len(values); len(values) > 0; {
			if !a.fortran {
				n := copy(rows[row][column+k:column+width], values)
				if values, k = values[n:], k+n; k == width {
					row, k = row+1, 0
				}
				continue
			}
			n, at := min(len(values), len(rows)-row), column+a.reversed(k)
			for i, x := range values[:n] {
				rows[row+i][at] = x
			}
			if values, row = values[n:], row+n; row == len(rows) {
				row, k = 0, k+1
			}
		}
	}
	// Only at the end is the checksum of a compressed file verified.
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return invalid("it goes on after its array, as when several are saved to one open file; stack them, and save that once")
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

// reversed converts a place among the axes after the first from Fortran's order to C's.
func (a *array) reversed(k int) int {
	at := 0
	for _, n := range a.shape[min(1, len(a.shape)):] {
		at, k = at*n+k%n, k/n
	}
	return at
}

func readNPY(s *Stream, o *Options) (*Table, error) {
	a, err := readArrayHeader(s)
	if err != nil {
		return nil, err
	}
	vector := len(a.shape) == 1 && a.shape[0] > 1
	if vector {
		a.shape, a.fortran = []int{1, a.shape[0]}, false
	}
	rows, width := a.dims()
	if need := rows * width * a.size; s.size > 0 && int64(need) > s.size {
		return nil, invalid("it has %d bytes, too few for the shape in its header; it may have been cut short", s.size)
	}
	t := &Table{Blocks: []Block{{Width: width}}, Headerless: true, Vector: vector}
	if t.Rows, err = o.allocate(rows, width); err != nil {
		return nil, err
	}
	return t, a.fill(s, t.Rows, 0)
}
