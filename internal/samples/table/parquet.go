package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"example.com/surrogate-operator/internal/npy"
)

// leaf is one stored column of a Parquet file. A list column is a block of values.
type leaf struct {
	file *parquet.File
	parquet.LeafColumn
}

// readParquet loads the columns that are of use, and the first few others, where a table has its labels and its
// coordinate under any name.
func readParquet(s *Stream, o Options) (t *Table, err error) {
	defer recoverDamage(&err)
	file, err := openParquet(s)
	if err != nil {
		return nil, err
	}
	t = &Table{Words: newWords(o.Decimal), Parquet: true}
	var leaves []leaf
	others := 4
	for _, path := range file.Schema().Columns() {
		column, _ := file.Schema().Lookup(path...)
		l, block := leaf{file, column}, Block{Name: columnName(path, column.MaxRepetitionLevel)}
		load := o.loads(block.Name)
		if !load && others > 0 && column.MaxRepetitionLevel == 0 {
			load, others = true, others-1
		}
		if t.Partial = t.Partial || !load; load {
			if block.Width, err = l.width(); err != nil {
				return nil, fmt.Errorf("column %q: %w", block.Name, err)
			}
		}
		leaves, t.Blocks = append(leaves, l), append(t.Blocks, block)
	}
	t.Rows, err = o.allocate(int(max(file.NumRows(), 0)), Width(t.Blocks))
	for i, column := 0, 0; i < len(leaves) && err == nil; i, column = i+1, column+t.Blocks[i].Width {
		if t.Blocks[i].Width > 0 {
			err = leaves[i].fill(t, column, t.Blocks[i].Width, o.Budget)
		}
	}
	return t, err
}

// columnName joins a column's path, without the two levels that stand between each of its lists and the elements.
func columnName(path []string, lists int) string {
	path = slices.Clone(path)
	for range lists {
		if i := slices.Index(path[1:], "list") + 1; i > 0 {
			path = slices.Delete(path, i, min(i+2, len(path)))
		}
	}
	return CleanName(strings.Join(path, "."))
}

// each visits the column's values in order, with the place of each in its list, until visit fails.
func (l leaf) each(visit func(v parquet.Value, place int) error) (err error) {
	buffer, place := make([]parquet.Value, min(l.file.NumRows()+16, 1024)), 0
	for _, group := range l.file.RowGroups() {
		values := parquet.NewColumnChunkValueReader(group.ColumnChunks()[l.ColumnIndex])
		for err = nil; err == nil; {
			var n int
			n, err = values.ReadValues(buffer)
			for i := 0; i < n && err == nil; i, place = i+1, place+1 {
				if buffer[i].RepetitionLevel() == 0 {
					place = 0
				}
				err = visit(buffer[i], place)
			}
		}
		if _ = values.Close(); !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

// width checks the column's pages, and returns the length of its longest list, or 1 for a plain column.
func (l leaf) width() (int, error) {
	longest, err := 1, l.checkPages()
	if err == nil && l.MaxRepetitionLevel > 0 {
		err = l.each(func(_ parquet.Value, place int) error {
			longest = max(longest, place+1)
			return checkWidth(longest)
		})
	}
	return longest, err
}

// fill gives the rows their values. A file with too many makes it panic, like other damage.
func (l leaf) fill(t *Table, column, width int, budget *Budget) error {
	convert, lengths := l.converter(t.Words), make([]int32, 0, len(t.Rows))
	err := l.each(func(v parquet.Value, place int) error {
		if place == 0 {
			lengths = append(lengths, 0)
		}
		row := len(lengths) - 1
		if lengths[row]++; v.IsNull() {
			t.Rows[row][column : column+width][place] = empty
		} else if t.Rows[row][column : column+width][place] = convert(v); t.bytes >= 8 {
			return budget.reserve(0, t.cost())
		}
		return nil
	})
	for row, length := range lengths {
		t.endList(t.Rows[row][column:column+width], int(length))
	}
	if len(lengths) != len(t.Rows) {
		return cmp.Or(err, errPage)
	}
	return err
}

// converter returns the function that makes a cell of one of the column's values. A date or a time is no quantity.
func (l leaf) converter(w *Words) func(parquet.Value) float64 {
	stored, signed := l.Node.Type(), func(v parquet.Value) float64 { return float64(v.Int64()) }
	none := func(parquet.Value) float64 { return empty }
	if stored.Kind() == parquet.Int32 {
		signed = func(v parquet.Value) float64 { return float64(v.Int32()) }
	}
	switch logical := cmp.Or(stored.LogicalType(), &format.LogicalType{}).Value.(type) {
	case *format.TimestampType, *format.DateType, *format.TimeType:
		return none
	case *format.UUIDType:
		return func(v parquet.Value) float64 {
			b := v.ByteArray()
			return w.Cell(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		}
	case *format.Float16Type:
		return func(v parquet.Value) float64 { return npy.Half(binary.LittleEndian.Uint16(v.ByteArray())) }
	case *format.DecimalType:
		if stored.Kind() >= parquet.ByteArray {
			signed = twosComplement
		}
		return func(v parquet.Value) float64 { return Finite(signed(v) / math.Pow10(int(logical.Scale))) }
	case *format.IntType:
		if !logical.IsSigned {
			return func(v parquet.Value) float64 { return float64(v.Uint64() & (1<<logical.BitWidth - 1)) }
		}
	}
	switch stored.Kind() {
	case parquet.Double:
		return func(v parquet.Value) float64 { return Finite(v.Double()) }
	case parquet.Float:
		return func(v parquet.Value) float64 { return Finite(float64(v.Float())) }
	case parquet.Boolean, parquet.Int32:
		return signed
	case parquet.Int64:
		return func(v parquet.Value) float64 {
			if x := signed(v); math.Abs(x) < MaxWhole {
				return x
			}
			return w.value(v.String(), signed(v), Number)
		}
	case parquet.Int96:
		return none
	default:
		return func(v parquet.Value) float64 { return w.Cell(string(v.ByteArray())) }
	}
}

// twosComplement converts a signed big-endian whole number of any length.
func twosComplement(v parquet.Value) float64 {
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	x, _ := n.Float64()
	return x
}
