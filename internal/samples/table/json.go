package table

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
)

// isJSON reports whether text starts, after any comments, with an object or an array, and not with a name such as [Csqn]max.
func isJSON(start string) bool {
	for start = strings.TrimSpace(start); isComment(start) || strings.HasPrefix(start, "```"); {
		start = strings.TrimSpace(start[lineEnd(start):])
	}
	inner := strings.TrimLeft(start, "[{ \t\r\n")
	return len(inner) < len(start) && inner != "" &&
		(strings.IndexByte(`"}]-0123456789`, inner[0]) >= 0 || strings.HasPrefix(inner, "NaN") || strings.HasPrefix(inner, "null") || strings.HasPrefix(inner, "Infinity"))
}

// jsonReader reads JSON Lines, an array of rows, or one object. It has its own tokeniser
// because Python writes the result of a failed run as NaN, which encoding/json refuses.
type jsonReader struct {
	*bufio.Scanner
	table   Table
	options *Options
	strays  strayNumbers
	line    int32
	// places holds the number and the first column of each block, by name.
	places map[string]place
	width  int
	row    []float64
	key    string
	// name is the path of the value being read, and list holds the values of an array.
	name []byte
	list []float64
	// arrays describes the arrays of the first record, by name, in case they are a table's columns.
	arrays map[string]*jsonArray
	// members lists the values of the first record's inner objects, for the same reason.
	members []member
	// bare says that a row was an array that no other encloses.
	bare bool
}

type place struct{ block, column int }

const maxDepth = 32

func readJSON(r io.Reader, o *Options) (*Table, error) {
	j := &jsonReader{Scanner: bufio.NewScanner(r), options: o, strays: strayNumbers{decimal: o.Decimal}, line: 1, places: map[string]place{}, arrays: map[string]*jsonArray{}}
	j.Buffer(nil, 1<<20)
	j.Split(j.token)
	for j.Scan() {
		if err := j.rows(0); err != nil {
			return nil, err
		}
	}
	if err := j.Err(); err != nil {
		return nil, err
	}
	return j.finish()
}

// rows reads the value at the current token: an object or an array of numbers is a row, and another array holds rows.
func (j *jsonReader) rows(depth int) error {
	line, opening := j.line, j.Bytes()[0]
	j.row, j.key, j.name, j.list = j.row[:0], "", j.name[:0], j.list[:0]
	switch {
	case opening == '{':
		if err := j.object(depth); err != nil {
			return err
		}
		return j.addRow(line)
	case opening != '[' || depth > 1:
		return j.syntax(fmt.Sprintf("a record must be an object or an array of numbers, and not start with %q", excerpt(j.Text())))
	}
	first, err := j.next()
	if err == nil && first != '{' && first != '[' && first != ']' {
		if err := j.array(depth); err != nil {
			return err
		}
		j.bare = depth == 0
		return j.addRow(line)
	}
	for err == nil && first != ']' {
		if err = j.rows(depth + 1); err == nil {
			first, err = j.next()
		}
	}
	return err
}

// object reads the members that follow an opening brace. Those of an inner object are named outer.inner.
func (j *jsonReader) object(depth int) error {
	if depth > maxDepth {
		return j.syntax("it is nested too deeply")
	}
	for prefix := len(j.name); ; {
		first, err := j.next()
		if err != nil || first == '}' {
			return err
		}
		if first != '"' {
			return j.syntax(fmt.Sprintf("expected a name in quotes, and found %q", excerpt(j.Text())))
		}
		j.name = append(j.name[:prefix], unquote(j.Bytes())...)
		if first, err = j.next(); err != nil {
			return err
		}
		if depth == 1 && prefix > 0 && len(j.table.Rows) == 0 {
			if err := j.noteMember(prefix); err != nil {
				return err
			}
		}
		switch j.list = j.list[:0]; first {
		case '{':
			j.name = append(j.name, '.')
			err = j.object(depth + 1)
		case '[':
			if _, err = j.next(); err == nil {
				err = j.array(depth + 1)
			}
		case '}', ']':
			err = j.syntax("a name has no value")
		default:
			err = j.scalar()
		}
		if err != nil {
			return err
		}
	}
}

func unquote(token []byte) []byte {
	if token[0] != '"' {
		return token
	}
	var s string
	if bytes.IndexByte(token, '\\') >= 0 && json.Unmarshal(token, &s) == nil {
		return []byte(s)
	}
	return token[1 : len(token)-1]
}

func (j *jsonReader) number() (float64, kind) {
	if token := j.Bytes(); token[0] == '"' {
		return j.strays.parse(string(unquote(token)))
	}
	return parseCell(j.Text(), '.')
}

func (j *jsonReader) scalar() error {
	if j.options.Key != nil && (j.table.Key == "" && j.options.isKey(string(j.name)) || j.table.Key == string(j.name)) {
		j.table.Key, j.key = string(j.name), cleanKey(string(unquote(j.Bytes())))
	}
	x, k := j.number()
	if k != missing {
		j.list = append(j.list, x)
	}
	if k == text {
		return j.store(string(unquote(j.Bytes())))
	}
	return j.store("")
}

// array reads, from its first element on, an array of any depth as one list.
func (j *jsonReader) array(depth int) error {
	problem, a := "", &jsonArray{}
	key := len(j.table.Rows) == 0 && j.options.isKey(string(j.name))
	for open := 1; ; {
		switch first := j.Bytes()[0]; first {
		case '[', '{':
			if open++; depth+open > maxDepth {
				return j.syntax("it is nested too deeply")
			}
		case ']', '}':
			if open--; open == 0 {
				if len(j.table.Rows) == 0 {
					j.arrays[cleanName(string(j.name))] = new(*a)
				}
				return j.store(problem)
			}
		default:
			x, k := j.number()
			if k == text && problem == "" {
				problem, a.textAt = string(unquote(j.Bytes())), a.length
			}
			if key {
				a.keys = append(a.keys, cleanKey(string(unquote(j.Bytes()))))
			}
			j.list = append(j.list, x)
			if err := checkWidth(len(j.list)); err != nil {
				return err
			}
		}
		if open == 1 {
			a.endElement(len(j.list))
		}
		if _, err := j.next(); err != nil {
			return err
		}
	}
}

// store puts the list into the row under the current name. The first values under a name set its width.
func (j *jsonReader) store(problem string) error {
	at, known := j.places[string(j.name)]
	if !known || at.block < 0 && len(j.list) > 0 {
		if at = (place{-1, j.width}); len(j.list) > 0 {
			at.block, j.width = len(j.table.Blocks), j.width+len(j.list)
			j.table.Blocks = append(j.table.Blocks, Block{cleanName(string(j.name)), len(j.list)})
		}
		j.places[string(j.name)] = at
		if err := checkWidth(max(j.width, len(j.places))); err != nil {
			return err
		}
	}
	if len(j.list) == 0 {
		return nil
	}
	j.row = padded(j.row, j.width)
	if width := j.table.Blocks[at.block].Width; width == len(j.list) {
		copy(j.row[at.column:], j.list)
	} else {
		problem = fmt.Sprintf("%d values, after %d in earlier rows", len(j.list), width)
	}
	if problem != "" {
		j.table.noteText(at.column, len(j.table.Rows), problem)
	}
	return nil
}

func padded(row []float64, width int) []float64 {
	n := len(row)
	row = slices.Grow(row, width-n)[:width]
	fillMissing(row[n:])
	return row
}

func (j *jsonReader) addRow(line int32) error {
	t := &j.table
	t.Rows, t.Lines = append(t.Rows, slices.Clone(j.row)), append(t.Lines, line)
	if t.Key != "" {
		t.Keys = append(append(t.Keys, make([]string, len(t.Rows)-1-len(t.Keys))...), j.key)
	}
	return cmp.Or(CheckRows(len(t.Rows)), j.options.reserve(1, len(j.row)))
}
