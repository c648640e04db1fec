package table

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var (
	tecplotStart = Pattern(`(?i)^\s*(?:(?:title|filetype)\s*=|(variables)\s*=)`)
	// tecplotNames matches the list of variables, up to the next record.
	tecplotNames    = Pattern(`(?is)\bvariables\s*=(.*?)(?:\n\s*(?:zone\b|\w*auxdata\b|\w+\s*=)|$)`)
	tecplotName     = Pattern(`"[^"]*"|'[^']*'|[^\s,"'\\]+`)
	tecplotSetting  = Pattern(`(\w+)\s*=\s*("[^"]*"|\([^)]*\)|[^\s,]+)`)
	tecplotUnusable = Pattern(`(?i)cellcentered|varsharelist|passivevarlist|\n\s*geometry\b`)
)

// isTecplot looks ahead for a list of variables among the first records.
func isTecplot(lines *lineReader) bool {
	for i := range maxHead {
		if l, ok := lines.peek(i); !ok || !isBare(l) && !l.comment {
			if match := tecplotStart().FindStringSubmatch(l.text); match == nil || match[1] != "" {
				return match != nil
			}
		}
	}
	return false
}

// zone is the values below some of Tecplot's records.
type zone struct {
	values []float64
	// lines holds the line of each point's first value.
	lines []int
	// points is the size that the zone declares, or 0. block says that it gives one variable after another.
	points int
	block  bool
	// lined says that its first line is one whole point.
	lined bool
}

// readTecplot reads Tecplot's ASCII format. The points of all zones are the rows, and the elements are passed over.
func readTecplot(lines *lineReader, o Options) (t *Table, err error) {
	t = &Table{Words: newWords(o.Decimal)}
	var z zone
	var records []byte
	for l := range lines.all {
		switch cells := split(nil, strings.ReplaceAll(l.text, ",", " "), " "); {
		case len(cells) == 0 || l.comment:
		case t.Blocks == nil && len(records) == 0,
			strings.Contains(l.text, `"`) || kindOf(cells[0][strings.Index(cells[0], "*")+1:]) == Text:
			records = append(append(records, '\n'), l.text...)
			err = checkWidth(len(records))
		default:
			if len(records) > 0 {
				err = z.end(t, l.number-1)
				z, records = t.startZone(string(records), l.number-1), records[:0]
			}
			if err = cmp.Or(err, CheckRows(z.points)); err == nil && t.Err == nil {
				err = z.add(t, cells, l.number, o.Budget)
			}
		}
		if err != nil || t.Err != nil {
			return t, err
		}
	}
	return t, cmp.Or(lines.err(), z.end(t, lines.count))
}

// startZone takes in the records that end on the given line.
func (t *Table) startZone(records string, line int) (z zone) {
	blocks := t.Blocks
	if list := tecplotNames().FindStringSubmatch(records); list != nil {
		blocks = unquotedBlocks(tecplotName().FindAllString(list[1], -1))
	}
	if t.Blocks == nil {
		t.Blocks, t.HeaderLine = blocks, line
	}
	settings := map[string]string{}
	for _, match := range tecplotSetting().FindAllStringSubmatch(strings.ToUpper(records), -1) {
		settings[match[1]] = match[2]
	}
	size := func(name string) int { n, _ := strconv.Atoi(settings[name]); return min(max(n, 0), maxRows+1) }
	packing := settings["F"] + settings["DATAPACKING"]
	z.points, z.block = cmp.Or(size("N"), size("NODES")), strings.HasSuffix(packing, "BLOCK")
	// Programs that write ordered points often declare their number wrongly, and Tecplot's count would drop runs.
	counted := z.block || strings.HasPrefix(packing, "FE")
	if counted && z.points == 0 {
		if z.points = size("I"); !strings.HasPrefix(packing, "FE") {
			z.points = min(z.points*max(size("J"), 1), maxRows+1) * max(size("K"), 1)
		}
	}
	if found := tecplotUnusable().FindString(records); found != "" {
		t.Err = InvalidAt(line, "it uses %s; save just the variables, all at the nodes and none shared",
			CleanName(found))
	} else if len(blocks) == 0 || !slices.Equal(blocks, t.Blocks) {
		t.Err = InvalidAt(line, "it lists no variables, or others than above; give all zones of a file the same")
	} else if counted && z.points == 0 {
		t.Err = InvalidAt(line, "its zone does not say how many points it has")
	}
	return z
}

// add takes the values on a line, of which 3*0.5 is three.
func (z *zone) add(t *Table, cells []string, line int, budget *Budget) error {
	width := len(t.Blocks)
	if whole := len(cells) == width && !z.block; len(z.values) == 0 {
		z.lined = whole
	} else if whole && z.lined && len(z.values)%width != 0 {
		t.Err = InvalidAt(z.lines[len(z.lines)-1], "the point does not have %d values, as others do; remove it", width)
	}
	for _, cell := range cells {
		repeats := 1
		if count, value, ok := strings.Cut(cell, "*"); ok && isWhole(count) && len(count) < 8 {
			repeats, _ = strconv.Atoi(count)
			cell = value
		}
		if err := cmp.Or(budget.reserve(0, repeats+t.cost()), CheckRows(len(z.lines))); err != nil {
			return err
		}
		for x := t.Cell(cell); repeats > 0 && (z.points == 0 || len(z.values) < z.points*width); repeats-- {
			if z.block && len(z.values) < z.points || !z.block && len(z.values)%width == 0 {
				z.lines = append(z.lines, line)
			}
			z.values = append(z.values, x)
		}
	}
	return nil
}

// end makes rows of the values.
func (z *zone) end(t *Table, line int) (err error) {
	width := len(t.Blocks)
	if z.block && len(z.values) < z.points*width {
		return InvalidAt(line, "the zone ends after %d of its %d values; it may be cut short",
			len(z.values), z.points*width)
	}
	for i := 0; i < len(z.lines) && err == nil; i++ {
		var row []float64
		for k := 0; z.block && k < width; k++ {
			row = append(row, z.values[k*z.points+i])
		}
		if end := (i + 1) * width; !z.block && end <= len(z.values) {
			row = z.values[i*width : end : end]
		}
		err = t.addRow(row, z.lines[i])
	}
	return err
}
