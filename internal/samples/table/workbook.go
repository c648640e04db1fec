package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/surrogate-operator/internal/fault"
)

// A workbook is read with archive/zip and encoding/xml alone. The cells' stored values are
// all that is needed, and the spreadsheet libraries add milliseconds to every start of the program.
type workbook struct {
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		ID    string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Parts []struct {
		ID     string `xml:"Id,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
	Strings []richText `xml:"si"`
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
	Calculation struct {
		// Pending is set by the libraries that write formulas without calculating them.
		Pending bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
}

// dateCode matches a number format that shows a part of a date or time before any digit,
// leaving aside what is quoted, escaped or in brackets.
var dateCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^"\[\\_*0#?])*[ymdhs]`)
})

// dateStyles returns the styles, as cells refer to them, that show a number as a date or time.
func (b *workbook) dateStyles() map[string]bool {
	custom, dates := map[int]bool{}, map[string]bool{}
	for _, format := range b.Formats {
		custom[format.ID] = dateCode().MatchString(format.Code)
	}
	for i, style := range b.Styles {
		id := style.Format
		builtIn := id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58
		if date, defined := custom[id]; date || builtIn && !defined {
			dates[strconv.Itoa(i)] = true
		}
	}
	return dates
}

type richText struct {
	Plain string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t richText) String() string { return t.Plain + strings.Join(t.Runs, "") }

// readWorkbook reads the sheet that is asked for, or else the only visible one with numbers under a name that is.
func readWorkbook(archive *zip.Reader, o *Options) (*Table, error) {
	var book workbook
	for i, name := range []string{"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/sharedStrings.xml", "xl/styles.xml"} {
		err := decodePart(archive, name, &book)
		switch absent := errors.Is(err, fs.ErrNotExist); {
		case absent && i == 0:
			return nil, invalid("it is a zip archive, but neither .xlsx nor .npz; unpack it, or save it as one of those")
		case err != nil && !absent:
			return nil, err
		}
	}
	var all, named, others []string
	tables := map[string]*Table{}
	var failure error
	for _, sheet := range book.Sheets {
		all = append(all, sheet.Name)
		if o.Sheet != "" && !strings.EqualFold(o.Sheet, sheet.Name) || o.Sheet == "" && strings.HasSuffix(strings.ToLower(sheet.State), "hidden") {
			continue
		}
		t, err := book.readSheet(archive, sheet.ID, o)
		switch {
		case err != nil:
			failure = errors.Join(failure, fmt.Errorf("sheet %q: %w", excerpt(sheet.Name), err))
		case len(t.Rows) > 0 && slices.ContainsFunc(t.Blocks, func(b Block) bool { return o.Named(b.Name) }):
			named = append(named, sheet.Name)
		case len(t.Rows) > 0:
			others = append(others, sheet.Name)
		}
		tables[sheet.Name] = t
	}
	if named == nil {
		named = others
	}
	switch {
	case len(named) > 1 || failure != nil && len(tables) > 1:
		return nil, errors.Join(invalid("several of its sheets may hold the samples; set sheet to one of %.200q", all), failure)
	case failure != nil:
		return nil, failure
	case len(tables) == 0 && o.Sheet != "":
		return nil, invalid("it has no sheet %q; set sheet to one of %.200q", o.Sheet, all)
	case named == nil:
		return &Table{}, nil
	default:
		return tables[named[0]], nil
	}
}

// maxPart bounds the parts of a workbook that are held in memory whole.
const maxPart = 256 << 20

func decodePart(archive *zip.Reader, name string, book *workbook) error {
	part, err := archive.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	if info, err := part.Stat(); err == nil && info.Size() > maxPart {
		return fault.Errorf(fault.LimitExceeded, "its text is over the limit of %d MiB for a workbook; save it as CSV", maxPart>>20)
	}
	return xml.NewDecoder(part).Decode(book)
}

func (b *workbook) readSheet(archive *zip.Reader, id string, o *Options) (*Table, error) {
	name := ""
	for _, part := range b.Parts {
		if part.ID == id {
			if name = path.Join("xl", part.Target); strings.HasPrefix(part.Target, "/") {
				name = part.Target[1:]
			}
		}
	}
	part, err := archive.Open(name)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	sheet := &sheetText{decoder: xml.NewDecoder(part), book: b, dates: b.dateStyles(), numbers: strayNumbers{decimal: o.Decimal}}
	return readDelimited(&lineReader{reader: sheet}, &dialect{separator: '\t', grid: true}, o)
}
