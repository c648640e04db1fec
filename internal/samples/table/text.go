package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/fault"
)

// UnrelatedError is a fault in a text file that mentions none of the names that are asked for. It may be just a log.
type UnrelatedError struct{ error }

func (e UnrelatedError) Unwrap() error { return e.error }

func readText(s *Stream, o *Options) (*Table, error) {
	head, _ := s.Peek(s.Size())
	start := string(head)
	t, err := parseText(s.Text(), o)
	if bad := new(*fault.Error); errors.As(err, bad) && (*bad).Reason == fault.InvalidSamples && !mentions(start, o) {
		return nil, UnrelatedError{err}
	}
	return t, err
}

// mentions reports whether the start of a file may hold a name that is asked for.
func mentions(start string, o *Options) bool {
	for _, separators := range []string{",;|\t\r\n\"", ",;|\t\r\n\"=:#% "} {
		for word := range strings.FieldsFuncSeq(start, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			if o.Named(cleanName(word)) {
				return true
			}
		}
	}
	return strings.Contains(start, "\x00")
}

// parseText reads JSON, a list of names and values, or a delimited table.
func parseText(r io.Reader, o *Options) (*Table, error) {
	start := make([]byte, 512)
	n, err := io.ReadFull(r, start)
	if n == 0 && errors.Is(err, io.EOF) {
		return &Table{}, nil
	}
	// Whatever ended this read short will end the next one too.
	r = io.MultiReader(bytes.NewReader(start[:n]), r)
	switch {
	case bytes.Count(start[:n], []byte{0}) > n/16:
		return nil, invalid("it is not in a known format; text must be UTF-8, or UTF-16 with a byte-order mark")
	case isJSON(string(start[:n])):
		return readJSON(r, o)
	default:
		return readDelimited(&lineReader{reader: r, quotes: true}, nil, o)
	}
}

// readDelimited reads a table in the given dialect, or in the one that its first lines show.
func readDelimited(reader *lineReader, given *dialect, o *Options) (*Table, error) {
	lines, sampled, err := readHead(reader)
	if err != nil {
		return nil, err
	}
	pairs := readPairs(lines, o)
	for ; pairs != nil && !reader.done && len(lines) < maxHead; pairs = readPairs(lines, o) {
		if lines, err = reader.more(lines); err != nil {
			return nil, err
		}
	}
	if pairs != nil && reader.done {
		return pairs, o.reserve(1, len(pairs.Blocks))
	}
	if given == nil {
		found := findDialect(lines[:sampled], o.Decimal)
		given = &found
	}
	l, err := findLayout(lines[:sampled], *given, o)
	if err != nil {
		return nil, err
	}
	if l == nil {
		if !reader.done || sampled < len(lines) {
			return nil, invalid("its first %d lines hold no table of numbers; leave the file out, or remove what is above the table", sampled)
		}
		return failedRuns(lines, o)
	}
	p := &rowParser{layout: l, options: o, key: slices.IndexFunc(l.names, o.isKey)}
	t := p.newTable()
	for i, above := range lines[:l.first] {
		if i != l.header && !isComment(above.text) && !l.isBlank(above.text) {
			t.Skipped = append(t.Skipped, above.number)
		}
	}
	if err := p.parseAll(t, lines[l.first:], reader); err != nil {
		return nil, err
	}
	if err := t.dropSummaries(o); err != nil {
		return nil, err
	}
	// The rows of a matrix without names need not be runs.
	if !o.EveryRow && !t.Headerless {
		t.dropUnlabelled()
	}
	return &t.Table, p.checkNames(t, lines[max(l.header, 0)].number)
}

// maxHead bounds the lines above a table, and those of a list of names and values.
const maxHead = 10_000

// readHead reads enough lines to show the layout, and says how many of those that it returns are enough.
func readHead(reader *lineReader) (lines []line, sampled int, err error) {
	const enoughRows, fewRows, manyBytes, maxBytes = 50, 3, 32 << 10, 16 << 20
	var rows, rowBytes, allBytes int
	for {
		for ; sampled < len(lines); sampled++ {
			if rows >= enoughRows || rows >= fewRows && rowBytes > manyBytes || sampled >= maxHead || sampled >= fewRows && allBytes > maxBytes {
				return lines, sampled, nil
			}
			s := lines[sampled].text
			if allBytes += len(s); !isComment(s) && looksLikeRow(s) {
				rows, rowBytes = rows+1, rowBytes+len(s)
			}
		}
		if reader.done {
			return lines, sampled, nil
		}
		if lines, err = reader.more(lines); err != nil {
			return nil, 0, err
		}
	}
}

// looksLikeRow reports whether digits make up much of a line that is not a setting, as in "steps = 100".
func looksLikeRow(s string) bool {
	s = s[:min(len(s), 4<<10)]
	digits, letters := 0, 0
	for i := range len(s) {
		if s[i]-'0' < 10 {
			digits++
		} else if s[i]|0x20-'a' < 26 {
			letters++
		}
	}
	return digits > 0 && 8*digits > letters && !strings.Contains(s, ": ") && !strings.Contains(s, " = ")
}

// failedRuns reads a file without a number. Under a header that the caller asks for, its lines are runs that failed.
func failedRuns(lines []line, o *Options) (*Table, error) {
	for i, l := range lines {
		for _, separator := range []byte(",\t; ") {
			d := dialect{separator: separator}
			names, _ := (&layout{dialect: d, width: MaxColumns}).namesOf(l.text, isComment(l.text), o)
			if !slices.ContainsFunc(names, o.Named) || slices.ContainsFunc(lines[i+1:], func(l line) bool { return len(d.split(l.text)) > len(names) }) {
				continue
			}
			p := &rowParser{layout: &layout{dialect: d, names: names, width: len(names), needed: len(names)}, options: o, key: slices.IndexFunc(names, o.isKey)}
			t := p.newTable()
			return &t.Table, p.parse(t, lines[i+1:])
		}
		if !isComment(l.text) {
			break
		}
	}
	return &Table{}, nil
}
