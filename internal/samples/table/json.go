package table

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonStart matches any comments and then the start of an object or an array, and not a name such as [Csqn]max.
var jsonStart = Pattern(`^\s*(?:[/#\x60][^\n]*\n\s*)*[\[{][\[{\s]*(?:["}\]/\-\d]|NaN|null|Infinity)`)

// node is a JSON value. An array of scalars has only values, an object names and items, and another array only items.
type node struct {
	values []float64
	names  []string
	items  []node
	list   bool
}

// length returns the number of an array's or an object's elements.
func (n node) length() int {
	if n.list && n.items == nil {
		return len(n.values)
	}
	return len(n.items)
}

func (n node) element(i int) node {
	if n.items == nil {
		return node{values: n.values[i : i+1]}
	}
	return n.items[i]
}

// flatten appends all values, with the last axis varying fastest.
func (n node) flatten(values []float64) []float64 {
	values = append(values, n.values...)
	for _, item := range n.items {
		values = item.flatten(values)
	}
	return values
}

// putNode gives the current row a value. The members of an inner object are named outer.inner.
// A name that the first rows lack is passed over unless it is of use, since each run may have names of its own.
func (r *records) putNode(name string, n node) {
	const firstRows = 8
	if n.names == nil {
		if _, known := r.byName[name]; known || len(r.Rows) < firstRows || r.options.loads(CleanName(name)) {
			r.put(name, n.flatten(nil)...)
		} else {
			r.Partial = true
		}
	} else if name != "" {
		name += "."
	}
	for i, item := range n.items[:min(len(n.names), len(n.items))] {
		r.putNode(name+n.names[i], item)
	}
}

// jsonReader reads JSON Lines, an array of rows, or one object. size counts the values of the current record.
type jsonReader struct {
	*jsontext.Decoder
	*records
	text *strictJSON
	size int
}

// readJSON reads every record. An object or an array of scalars is a row, and another array holds rows.
func readJSON(text io.Reader, o Options) ([]*Table, error) {
	j := &jsonReader{records: newRecords(newWords(o.Decimal), o), text: &strictJSON{Reader: text}}
	j.Decoder = jsontext.NewDecoder(j.text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var record node
	for j.err == nil {
		token, err := j.ReadToken()
		switch kind, line := token.Kind(), j.text.lineAt(j.InputOffset()); {
		case err != nil:
			j.err = err
		case kind == ']', kind == '[' && j.StackDepth() == 1 && strings.ContainsRune("[{]", rune(j.PeekKind())):
		case kind != '{' && kind != '[':
			err := InvalidAt(line, "a JSON record must be an object or an array, and not %q", Excerpt(token.String()))
			return only(&Table{Blocks: j.Blocks, Err: err}, nil)
		default:
			j.size, j.Vector = 0, kind == '[' && j.StackDepth() == 1
			record = j.parse(token)
			j.putNode("", record)
			j.endRow(line)
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](j.err); ok {
		cause := Excerpt(syntax.Err.Error())
		if errors.Is(syntax, io.ErrUnexpectedEOF) {
			cause = "the file ends inside a record; it may have been cut short"
		}
		err := InvalidAt(j.text.lineAt(syntax.ByteOffset), "it is not valid JSON: %s", cause)
		return only(&Table{Blocks: append(j.Blocks, blocksOf(record.names)...), Err: err}, nil)
	} else if !errors.Is(j.err, io.EOF) {
		return nil, j.err
	}
	j.err, j.Vector = nil, j.Vector && len(j.Rows) == 1 && len(record.values) > 1
	if len(j.Lines) > 1 && j.Lines[0] == j.Lines[1] {
		j.Lines = nil
	}
	tables := []*Table{j.finish()}
	if j.err == nil && len(j.Rows) == 1 && record.names != nil {
		tables = j.asTables(record)
	}
	return tables, j.err
}

// parse reads the array or object that a token opens.
func (j *jsonReader) parse(opening jsontext.Token) node {
	const maxDepth = 32
	n := node{list: opening.Kind() == '['}
	if j.StackDepth() > maxDepth {
		j.err = OverLimit("its JSON is nested more than %d deep", maxDepth)
	}
	for j.err == nil {
		token, err := j.ReadToken()
		if err == nil && token.Kind() == '"' && !n.list {
			n.names = append(n.names, token.String())
			token, err = j.ReadToken()
		}
		j.size++
		switch j.err = cmp.Or(err, checkWidth(j.size)); {
		case j.err != nil || token.Kind() == ']' || token.Kind() == '}':
			return n
		case token.Kind() == '[' || token.Kind() == '{':
			for value := range slices.Chunk(n.values, 1) {
				n.items = append(n.items, node{values: value})
			}
			n.items, n.values = append(n.items, j.parse(token)), nil
		case n.list && n.items == nil:
			n.values = append(n.values, j.scalar(token))
		default:
			n.items = append(n.items, node{values: []float64{j.scalar(token)}})
		}
	}
	return n
}

func (j *jsonReader) scalar(token jsontext.Token) float64 {
	switch text := token.String(); token.Kind() {
	case 'n':
		return empty
	case '"':
		return j.Cell(text)
	default:
		x, k := parseCell(text, '.')
		return j.value(text, x, k)
	}
}

// asTables returns the readings of a file with one object: as one run, by its columns, or by a list of records in it.
func (j *jsonReader) asTables(root node) []*Table {
	const most = 8
	tables := []*Table{&j.Table}
	build := func(rows int, put func(r *records, row int)) {
		r := newRecords(j.Words, j.options)
		for row := range rows {
			put(r, row)
			r.endRow(row + 1)
		}
		tables, j.err = append(tables, r.finish()), cmp.Or(j.err, r.err)
	}
	if runs, likely := root.asColumns(); runs > 0 {
		build(runs, func(r *records, row int) {
			for k, column := range root.items {
				r.putNode(root.names[k], column.element(row))
			}
		})
		if likely {
			slices.Reverse(tables)
		}
	}
	for _, member := range root.items {
		if member.length() > 0 {
			j.Hint = `its one JSON object is read as one run; from pandas, save a table with orient="records"`
		}
		if member.list && len(member.items) > 0 && member.items[0].names != nil && len(tables) < most {
			build(len(member.items), func(r *records, row int) { r.putNode("", member.items[row]) })
		}
	}
	return tables
}

// asColumns returns the number of runs, if an object's members may be columns: arrays of one length, or objects
// with the same labels of the rows, as pandas writes by default. It says whether that is likelier than one run.
func (n node) asColumns() (runs int, likely bool) {
	first := n.items[0]
	for _, column := range n.items {
		if column.length() != first.length() || !slices.Equal(column.names, first.names) ||
			slices.ContainsFunc(column.items, func(cell node) bool { return cell.names != nil }) {
			return 0, false
		}
	}
	// With numbers on both axes there could also be an object for each row. Runs are taken to outnumber columns.
	switch numbered := isWhole(strings.Join(first.names, "")); {
	case first.list:
		return first.length(), len(n.items) > 1 && first.length() > 1
	case isWhole(strings.Join(n.names, "")) && (!numbered || first.length() <= len(n.items)):
		return 0, false
	default:
		return first.length(), numbered
	}
}

// strictJSON makes JSON of what Python writes, byte for byte: NaN becomes an empty string,
// Infinity a number that overflows, and a comment spaces. It also counts the lines.
type strictJSON struct {
	io.Reader
	inString, escaped, inComment bool
	// word is the rest of the word that is being replaced, and with the rest of what replaces it.
	word, with string
	// read counts the bytes, and quoted those before the last string. ends holds the ends of the lines after the first
	// so many.
	read, quoted int64
	ends         []int64
	lines        int
}

func (s *strictJSON) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	for i, c := range p[:n] {
		switch {
		case s.inString:
			s.inString, s.escaped = s.escaped || c != '"', !s.escaped && c == '\\'
		case s.word != "" && s.word[0] != c:
			p[i], s.word = 0, ""
		case s.word != "":
			p[i], s.word, s.with = s.with[0], s.word[1:], s.with[1:]
		case c == '\n':
			s.ends, s.inComment = append(s.ends, s.read+int64(i)), false
		case s.inComment || c == '/' || c == '#' || c == '`':
			p[i], s.inComment = ' ', c != '\r'
		case c == 'N':
			p[i], s.word, s.with = '"', "aN", `" `
		case c == 'I':
			p[i], s.word, s.with = '1', "nfinity", "e999999"
		case c == '"':
			s.inString, s.quoted = true, s.read+int64(i)
		}
	}
	if s.read += int64(n); s.inString && s.read-s.quoted > maxLine || len(s.ends) > maxLines {
		return 0, OverLimit("a JSON string is over the limit of %d MiB, or a record over %d lines",
			maxLine>>20, maxLines)
	}
	return n, err
}

// lineAt returns the line of a place in the text. No earlier place may be asked for afterwards.
func (s *strictJSON) lineAt(offset int64) int {
	for len(s.ends) > 0 && s.ends[0] < offset {
		s.ends, s.lines = s.ends[1:], s.lines+1
	}
	return s.lines + 1
}
