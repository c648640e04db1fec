package samples

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/samples/table"
)

// file is a sample file with the reading of it that was chosen.
type file struct {
	File
	reading
	header *header
	// labelled lists its last lines that are labelled as a total, but are runs.
	labelled []int
	// bad is why the file has been set aside, if it has.
	bad error
	// folder is that of the campaign's run that the file belongs to, if any. point says that the file gives its inputs.
	folder string
	point  bool
}

func (f File) unpack(ctx context.Context, parse func(*table.Stream) error) error {
	r, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer r.Close()
	return table.Unpack(ctx, r, f.Size, parse)
}

func (r *reader) decodeAll(ctx context.Context, files []File) error {
	campaigns := map[string]bool{}
	for _, f := range where(files, func(f File) bool { return path.Base(f.Name) == format.Point }) {
		campaigns[path.Dir(f.Name)] = true
	}
	r.files = mapped(files, func(f File) *file {
		return &file{File: f, folder: nearestFolder(campaigns, f.Name), point: path.Base(f.Name) == format.Point}
	})
	if err := r.decodeEach(ctx, r.files, r.Decimal); err != nil {
		return err
	}
	// In 1,234 the comma is a decimal mark if the files like this one have it so. Their points prove no thousands.
	usual := r.dialect()
	doubtful := func(f *file) bool {
		return f.table.Doubtful && f.table.Separator == usual.Separator && usual.Decimal == recipe.DecimalComma
	}
	if err := r.decodeEach(ctx, where(r.files, doubtful), usual.Decimal); err != nil {
		return err
	}
	r.addPartitions()
	return nil
}

// decodeEach gives each file its table, or marks it as bad. An error is no fault of one file alone.
func (r *reader) decodeEach(ctx context.Context, files []*file, decimal recipe.Decimal) error {
	// Small objects wait on the network, and large ones on the processors.
	const manyReaders, largeFile = 32, 1 << 20
	group, running := errgroup.WithContext(ctx)
	if group.SetLimit(manyReaders); len(files) > 0 && files[len(files)/2].Size > largeFile {
		group.SetLimit(min(2*runtime.GOMAXPROCS(0), manyReaders))
	}
	for i := 0; i < len(files) && running.Err() == nil; i++ {
		group.Go(func() error {
			f := files[i]
			if f.bad = r.decode(running, f, decimal); f.bad != nil {
				f.reading = reading{table: &table.Table{}}
			}
			f.header = r.share(f.table.Blocks)
			f.table.Blocks = f.header.blocks
			if errors.Is(f.bad, table.ErrTotal) {
				return f.bad
			} else if f.bad != nil && !errors.As(f.bad, new(*fault.Error)) {
				return inFile(f.Name, f.bad)
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (r *reader) decode(ctx context.Context, f *file, decimal recipe.Decimal) (err error) {
	o := table.Options{Columns: r.asked.wants, Context: isContext, Sheet: r.Sheet, Decimal: decimal, Budget: &r.budget}
	if i := slices.IndexFunc(r.Headers, func(h recipe.Header) bool { return matchesFile(h.File, f.Name) }); i >= 0 {
		o.Header = r.Headers[i]
	}
	if f.reading, err = r.asked.read(ctx, f.File, o); err != nil {
		return err
	}
	if f.table.Partial && r.asked.takesWhole(f) {
		o.Columns = nil
		if f.reading, err = r.asked.read(ctx, f.File, o); err != nil {
			return err
		}
	}
	// Text is read a second way if that may find more names: two columns below a comment of one word may be one with
	// decimal commas, and a file that is mostly no table may be a log, with names and values among its lines.
	const largest = 256 << 20
	t := f.table
	isGain := func(name string) bool {
		return r.asked.isName(name) && (t.Err != nil || !slices.Contains(f.named, name))
	}
	o.Prose = t.Skipped.Count >= len(t.Rows) || t.HasText && len(f.named) == 0
	if t.Hint != "" && t.Separator == "," && table.Width(t.Blocks) == 2 && !t.HasText {
		o.Prose, o.Decimal = false, cmp.Or(decimal, recipe.DecimalComma)
	}
	if (o.Prose || o.Decimal != decimal) && t.Sheet == "" && !t.Arrays && !t.Parquet && f.Size < largest {
		other, err := r.asked.read(ctx, f.File, o)
		if err == nil && len(other.named) >= len(f.named) && slices.ContainsFunc(other.named, isGain) {
			f.reading = other
		}
	}
	f.labelled, err = f.table.DropSummaries(r.Outputs == nil)
	return err
}

// addPartitions gives files the columns that their folders name, as in mesh=fine/part-0.parquet. In other formats than
// Parquet such a folder may only repeat an input, so there it must be selected by name and in no file, and goes to
// the files of results.
func (r *reader) addPartitions() {
	stored := map[string]bool{}
	outputs := where(r.asked.selectors, func(s *selector) bool { return s.output != nil })
	for _, f := range r.files {
		for folder := range strings.SplitSeq(path.Dir(f.Name), "/") {
			name, value, _ := strings.Cut(folder, "=")
			t := f.table
			if name == "" || value == "" || strings.Contains(value, "=") || !t.Parquet && !r.asked.isName(fold(name)) {
				continue
			}
			if _, known := stored[name]; !known {
				stored[name] = slices.ContainsFunc(r.files,
					func(f *file) bool { return f.header.find(name, anyCase) != nil })
			}
			isResult := func(s *selector) bool { return f.header.column(s.pattern) != absent }
			if len(t.Rows) == 0 || t.Naming == table.Headerless || f.header.find(name, anyCase) != nil ||
				!t.Parquet && (stored[name] || !slices.ContainsFunc(outputs, isResult)) {
				continue
			}
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
			cell, width := t.Cell(strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__")), f.header.size()
			t.Blocks = append(slices.Clip(t.Blocks), table.Block{Name: name, Width: 1, Added: true})
			for i, row := range t.Rows {
				if row != nil {
					t.Rows[i] = append(row[:width:width], cell)
				}
			}
			f.header = r.share(t.Blocks)
		}
	}
}

// dialect returns the separator of most rows of text, and the decimal mark that most of those prove.
// Where they prove none, it is that of the samples of the model, if there is one.
func (r *reader) dialect() table.Dialect {
	tables := append(mapped(r.files, func(f *file) *table.Table { return f.table }), &table.Table{})
	textRows := func(t *table.Table) (string, int) { return t.Separator, len(t.Rows) * len(t.Separator) }
	usual := commonest(tables, textRows).Dialect
	proves := func(t *table.Table) bool { return t.Separator == usual.Separator && t.Decimal != "" }
	if proof := where(tables, proves); len(proof) > 0 {
		usual = commonest(proof, func(t *table.Table) (recipe.Decimal, int) { return t.Decimal, len(t.Rows) }).Dialect
	}
	if r.settled != nil && r.model.Data.Schema.Separator == usual.Separator {
		usual.Decimal = cmp.Or(usual.Decimal, r.model.Data.Schema.Decimal)
	}
	return usual
}
