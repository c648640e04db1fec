package table

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// DatePrefix starts the text of a workbook's cell that is a date.
const DatePrefix = "the date or time "

var errLargeWorkbook = OverLimit("it is over the limits for a workbook, which are %d MiB unpacked, %d cells and "+
	"%d merged ranges; save it as CSV", maxWorkbookBytes>>20, maxWorkbookCells, maxMerged)

type workbook struct {
	*excelize.File
	words *Words
	// dates says which styles show a number as a date or time.
	dates map[int]bool
	// pending is set by the libraries that write formulas without calculating them, and store 0. Others store no value.
	pending, valueless bool
}

// readWorkbook returns the readings of the sheet that is asked for, or else those of every visible one.
func readWorkbook(content io.Reader, archive *zip.Reader, unpacked int64, o Options) (tables []*Table, err error) {
	defer recoverDamage(&err)
	if _, err := fs.Stat(archive, "xl/workbook.xml"); err != nil {
		return nil, Invalid("it is a zip archive, but neither .xlsx nor .npz; unpack it, or save it as one of those")
	}
	b := &workbook{dates: map[int]bool{}}
	if unpacked > maxWorkbookBytes || !b.survey(archive) {
		return nil, errLargeWorkbook
	}
	// With both limits the same, the library writes no temporary file.
	limits := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes}
	if b.File, err = excelize.OpenReader(content, limits); err != nil {
		return nil, err
	}
	defer b.Close()
	b.readSettings()
	for _, sheet := range b.GetSheetList() {
		if visible, _ := b.GetSheetVisible(sheet); (o.Sheet != "" || !visible) && !strings.EqualFold(o.Sheet, sheet) {
			continue
		}
		b.words = newWords(o.Decimal)
		text, err := b.text(sheet)
		if err != nil && strings.HasSuffix(err.Error(), "is not a worksheet") { // A chart has no error of its own.
			continue
		} else if err != nil {
			return nil, err
		}
		readings, err := readLines(newLineReader(text), Dialect{Separator: "\t"}, o)
		if err != nil {
			return nil, err
		}
		for _, t := range readings {
			t.Sheet, t.Dialect, tables = sheet, Dialect{}, append(tables, t)
		}
	}
	if tables == nil && o.Sheet != "" {
		return nil, Invalid("it has no sheet %q; set sheet to one of %.200q", o.Sheet, b.GetSheetList())
	}
	return append(tables, &Table{}), nil
}

// survey reports whether the cells that the library would allocate are few enough. They are all those to the left of
// any that is stored.
func (b *workbook) survey(archive *zip.Reader) bool {
	cells, merged := 0, 0
	for _, member := range archive.File {
		part, _ := fs.ReadFile(archive, member.Name) // The library reports any damage.
		lastColumn, lastRow := 0, 0
		for rest := range bytes.SplitSeq(part, []byte("r=")) {
			name := bytes.TrimLeft(rest[:min(len(rest), 16)], `"' `)
			if end := bytes.IndexAny(name, `"'`); end < 0 || name[0]-'0' < 10 {
				continue
			} else if column, row, err := excelize.CellNameToCoordinates(string(name[:end])); err == nil {
				if row != lastRow {
					lastColumn = 0
				}
				cells, lastColumn, lastRow = cells+max(column-lastColumn, 1), max(column, lastColumn), row
			}
		}
		merged += bytes.Count(part, []byte("mergeCell "))
		b.valueless = b.valueless || bytes.Contains(part, []byte("</f></c>"))
	}
	return cells <= maxWorkbookCells && merged <= maxMerged
}

// dateCode matches a number format that shows a part of a date or time before any digit,
// leaving aside what is quoted, escaped or in brackets.
var dateCode = Pattern(`(?i)^(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[^"\[\\_*0#?])*[ymdhs]`)

func (b *workbook) readSettings() {
	calculation, _ := b.GetCalcProps() // A workbook that cannot say has no sheets either.
	b.pending = calculation.FullCalcOnLoad != nil && *calculation.FullCalcOnLoad
	for i := 0; ; i++ {
		style, err := b.GetStyle(i)
		if err != nil {
			return
		}
		if id := style.NumFmt; id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 ||
			id >= 50 && id <= 58 || style.CustomNumFmt != nil && dateCode().MatchString(*style.CustomNumFmt) {
			b.dates[i] = true
		}
	}
}

// text gives a sheet as tab-separated text with a line for each row, so that
// titles, units and totals are dealt with as they are in any table.
func (b *workbook) text(sheet string) (io.Reader, error) {
	merged, err := b.GetMergeCells(sheet, true)
	if err != nil {
		return nil, err
	}
	rows, err := b.GetRows(sheet, excelize.Options{RawCellValue: true})
	width := 0
	for i, row := range rows {
		for k, value := range row {
			row[k], width = b.cell(sheet, k+1, i+1, value), max(width, k+1)
		}
	}
	// A merged range stores its value once. It holds for each row, but a title over several columns is not their name.
	for _, cells := range merged {
		column, top, _ := excelize.CellNameToCoordinates(cells.GetStartAxis())
		_, bottom, _ := excelize.CellNameToCoordinates(cells.GetEndAxis())
		for i := top; top > 0 && i < min(bottom, len(rows)) && column <= len(rows[top-1]) && len(rows[i]) > 0; i++ {
			rows[i] = append(rows[i], make([]string, max(column-len(rows[i]), 0))...)
			rows[i][column-1] = rows[top-1][column-1]
		}
	}
	var text bytes.Buffer
	cells := 0
	for _, row := range rows {
		if len(row) > 0 { // A sheet stores no empty cells, so none of its rows is cut short.
			row, cells = append(row, make([]string, width-len(row))...), cells+width
		}
		if text.WriteString(strings.Join(row, "\t") + "\n"); text.Len() > maxWorkbookBytes || cells > maxWorkbookCells {
			return nil, errLargeWorkbook
		}
	}
	return &text, err
}

// cell spells a stored value. What else the cell is, is looked up only where it matters, since that is slow.
func (b *workbook) cell(sheet string, column, row int, value string) string {
	name, _ := excelize.CoordinatesToCellName(column, row)
	isText := func() bool {
		kind, _ := b.GetCellType(sheet, name)
		return kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString ||
			kind == excelize.CellTypeFormula
	}
	if value == "" || value == "0" && b.pending {
		// A formula may well give empty text.
		if formula, _ := b.GetCellFormula(sheet, name); formula != "" && (b.pending || b.valueless || !isText()) {
			return "=..."
		}
		return value
	}
	if _, plain := parsePlain(value); plain && (markOf(value) == '.' || !strings.Contains(value, ".") || !isText()) {
		// A date is stored as a count of days. A spreadsheet that expects decimal commas makes one of 1.5.
		if len(b.dates) > 0 {
			if style, _ := b.GetCellStyle(sheet, name); b.dates[style] && !isText() {
				return DatePrefix + value
			}
		}
		return value
	}
	if x := b.words.Cell(value); isNumber(x) && strings.ContainsAny(value, ",.") {
		return strconv.FormatFloat(x, 'g', -1, 64)
	} else if _, plain := ParseNumber(value); plain && b.words.Word(x).Kind == Text {
		value = "'" + value // As a spreadsheet marks text, so that the table's parser does not take it for a number.
	}
	return `"` + strings.ReplaceAll(CleanName(value), `"`, `""`) + `"`
}
