package table

import (
	"encoding/xml"
	"strconv"
	"strings"
)

// sheetText gives a sheet as tab-separated text with a line for each row, so that
// titles, units and totals are dealt with as they are in any table.
type sheetText struct {
	decoder *xml.Decoder
	book    *workbook
	dates   map[string]bool
	numbers strayNumbers
	pending []byte
	// row counts the rows so far.
	row int
}

// sheetCell is a cell as it is stored.
type sheetCell struct {
	kind, style string
	value       []byte
	// stored says that it has a value, if only an empty one.
	formula, stored bool
}

// Excel's own limits.
const maxSheetRows, maxSheetColumns = 1 << 20, 1 << 14

func (s *sheetText) Read(p []byte) (int, error) {
	for len(s.pending) == 0 {
		if err := s.nextRow(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

func (s *sheetText) nextRow() error {
	var cells []string
	var c sheetCell
	column, inValue, phonetic := -1, false, false
	for {
		token, err := s.decoder.Token()
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "row":
				number, _ := strconv.Atoi(attribute(token, "r"))
				for s.row++; s.row < min(number, maxSheetRows); s.row++ {
					s.pending = append(s.pending, '\n')
				}
			case "c":
				column = columnOf(attribute(token, "r"), column+1)
				c = sheetCell{kind: attribute(token, "t"), style: attribute(token, "s"), value: c.value[:0]}
			case "f":
				c.formula = true
			case "v", "t":
				inValue, c.stored = !phonetic, true
			case "rPh":
				phonetic = true
			}
		case xml.CharData:
			if inValue && len(c.value) < maxName {
				c.value = append(c.value, token...)
			}
		case xml.EndElement:
			switch inValue = false; token.Name.Local {
			case "rPh":
				phonetic = false
			case "c":
				if (len(c.value) > 0 || c.formula) && column >= len(cells) && column < maxSheetColumns {
					cells = append(append(cells, make([]string, column-len(cells))...), s.cell(c))
				}
			case "row":
				s.pending = append(s.pending, strings.Join(cells, "\t")+"\n"...)
				return nil
			}
		}
	}
}

func (s *sheetText) cell(c sheetCell) string {
	const uncalculated = "=..."
	value := string(c.value)
	switch c.kind {
	case "", "n", "b":
		switch value = strings.TrimSpace(value); {
		case c.formula && (value == "" || value == "0" && s.book.Calculation.Pending):
			return uncalculated
		case s.dates[c.style]:
			// A date is stored as a count of days. A spreadsheet that expects decimal commas makes one of 1.5.
			return "the date or time " + value
		default:
			return value
		}
	case "str":
		if !c.stored {
			return uncalculated
		}
	case "s":
		if i, err := strconv.Atoi(value); err == nil && i >= 0 && i < len(s.book.Strings) {
			value = s.book.Strings[i].String()
		} else {
			value = "a damaged cell"
		}
	}
	if x, k := s.numbers.parse(value); k == number && strings.ContainsAny(value, ",.") {
		return strconv.FormatFloat(x, 'g', -1, 64)
	} else if _, plain := ParseNumber(value); k == text && plain {
		value = "'" + value // As a spreadsheet marks text, so that the table's parser does not take it for a number.
	}
	return `"` + strings.ReplaceAll(cleanName(value), `"`, `""`) + `"`
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnOf returns the column, counted from 0, of a reference such as AB12. A cell may have none.
func columnOf(reference string, otherwise int) int {
	column := 0
	for i := 0; i < min(len(reference), 4) && reference[i]-'A' < 26; i++ {
		column = 26*column + int(reference[i]-'A') + 1
	}
	if column == 0 {
		return otherwise
	}
	return column - 1
}
