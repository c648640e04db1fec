// Promotion measures how often a revision is held: wrongly, while honest sample
// sets grow, and rightly, when the last file to land is corrupted.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/challenge"
)

// sizes are the numbers of runs after each file has landed.
var sizes = []int{40, 60, 80, 100}

// table is a sample file. Each row has the inputs, and then the output.
type table struct {
	inputs int
	rows   [][]float64
}

func (t table) text() []byte {
	var names []string
	for k := range t.rows[0] {
		names = append(names, fmt.Sprint("x", k+1))
		if k >= t.inputs {
			names[k] = fmt.Sprint("f_", k-t.inputs)
		}
	}
	text := []byte(strings.Join(names, ",") + "\n")
	for _, row := range t.rows {
		for _, x := range row {
			text = append(strconv.AppendFloat(text, x, 'g', 8, 64), ',')
		}
		text[len(text)-1] = '\n'
	}
	return text
}

// scaled returns the text with a block of the values multiplied.
func (t table) scaled(factor float64, fromRow, toRow, fromColumn, toColumn int) []byte {
	t.rows = slices.Clone(t.rows)
	for i := fromRow; i < toRow; i++ {
		t.rows[i] = slices.Clone(t.rows[i])
		for k := fromColumn; k < toColumn; k++ {
			t.rows[i][k] *= factor
		}
	}
	return t.text()
}

var corruptions = []struct {
	name  string
	apply func(*rand.Rand, table) []byte
}{
	{"outputs times 1,000", func(_ *rand.Rand, t table) []byte {
		return t.scaled(1000, 0, len(t.rows), t.inputs, len(t.rows[0]))
	}},
	{"one row times 1,000", func(r *rand.Rand, t table) []byte {
		row := r.IntN(len(t.rows))
		return t.scaled(1000, row, row+1, t.inputs, len(t.rows[0]))
	}},
	{"an input times 1,000", func(r *rand.Rand, t table) []byte {
		k := r.IntN(t.inputs)
		return t.scaled(1000, 0, len(t.rows), k, k+1)
	}},
	{"cut in the last number", func(r *rand.Rand, t table) []byte {
		text := t.text()
		start := bytes.LastIndexByte(text, ',') + 1
		return text[:start+1+r.IntN(max(len(text)-start-2, 1))]
	}},
	{"outputs up by 5%", func(_ *rand.Rand, t table) []byte {
		return t.scaled(1.05, 0, len(t.rows), t.inputs, len(t.rows[0]))
	}},
}

// tally counts revisions. Harmful are those of a corrupted file that were promoted with twice the error.
type tally struct{ all, stopped, harmful int }

func main() {
	sets := flag.Int("sets", 10, "sample sets in each family")
	seed := flag.Uint64("seed", 1, "which problems to draw")
	flag.Parse()
	honest, corrupted := make([]tally, len(families)), make([]tally, len(corruptions))
	for f := range families {
		for i := range *sets {
			random := rand.New(rand.NewPCG(*seed<<32|uint64(i), uint64(f)))
			name := fmt.Sprint(families[f].name, " ", i)
			if err := grow(name, random, families[f], &honest[f], i%len(corruptions), corrupted); err != nil {
				log.Fatalf("%s: %v", name, err)
			}
		}
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for f, t := range honest {
		_, _ = fmt.Fprintf(out, "%s\t%d of %d held\n", families[f].name, t.stopped, t.all)
	}
	for c, t := range corrupted {
		_, _ = fmt.Fprintf(out, "%s\t%d of %d held or set aside; %d promoted with twice the error\n",
			corruptions[c].name, t.stopped, t.all, t.harmful)
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

// grow lands a sample set's files in turn, and then corrupts the last of them.
func grow(name string, random *rand.Rand, f family, honest *tally, corruption int, corrupted []tally) error {
	p := f.draw(random)
	const tests = 500
	last := sizes[len(sizes)-1]
	set, all := p.Sample(last+tests, random.Uint64()), table{inputs: p.Inputs}
	for i, values := range set.Outputs[0].Values {
		all.rows = append(all.rows, slices.Concat(set.Points.RawRowView(i), values))
	}
	part := func(from, to int) table { return table{all.inputs, all.rows[from:to]} }
	settings := recipe.Samples{
		Inputs: []recipe.Input{{Name: "x*"}}, Outputs: []recipe.Output{{Name: "f_0"}}, OnBadFile: recipe.OnBadFileSkip,
	}
	if set.Outputs[0].Columns != nil {
		settings.Outputs[0] = recipe.Output{Name: "f", Field: &recipe.Field{Columns: "f_*"}}
	}

	fresh, err := read([][]byte{part(last, last+tests).text()}, settings)
	if err != nil {
		return err
	}
	var files [][]byte
	var current, previous *model.Model
	for i, runs := range sizes {
		files = append(files, part(slices.Concat([]int{0}, sizes)[i], runs).text())
		m, err := train(files, settings, current)
		if err != nil {
			return err
		}
		if previous = current; current != nil {
			honest.all++
		}
		if m.Manifest.Data.SetAsideCount > 0 {
			log.Printf("%s has honest runs set aside at %d runs: %v", name, runs, m.Manifest.Data.SetAside)
		}
		if c := m.Manifest.Challenge; c.Holds() {
			honest.stopped++
			log.Printf("%s is held at %d runs, with %.3g times the error: %v",
				name, runs, trueError(m, fresh)/trueError(current, fresh), c.Conflicts)
		} else {
			current = m
		}
	}

	files[len(files)-1] = corruptions[corruption].apply(random, part(sizes[len(sizes)-2], last))
	m, err := train(files, settings, previous)
	if err != nil {
		return err
	}
	t := &corrupted[corruption]
	if t.all++; blames(&m.Manifest, fileName(len(files)-1)) {
		t.stopped++
		return nil
	}
	ratio := trueError(m, fresh) / trueError(previous, fresh)
	if ratio > 2 {
		t.harmful++
	}
	log.Printf("%s is promoted with %s, and %.3g times the error, which was %.1f%% of the outputs",
		name, corruptions[corruption].name, ratio, 100*trueError(previous, fresh)/size(fresh))
	return nil
}

// blames reports whether a revision sets aside this file or runs of it, or is held on its account.
func blames(m *manifest.Manifest, file string) bool {
	setAside := func(b manifest.BadFile) bool { return b.File == file }
	conflicts := func(c manifest.Conflict) bool { return c.File == file }
	return slices.ContainsFunc(m.Data.SetAside, setAside) ||
		m.Challenge.Holds() && slices.ContainsFunc(m.Challenge.Conflicts, conflicts)
}

func fileName(i int) string { return fmt.Sprint(i, ".csv") }

func read(texts [][]byte, settings recipe.Samples) (*samples.Set, error) {
	var files []samples.File
	for i, text := range texts {
		open := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
		files = append(files, samples.File{Name: fileName(i), Size: int64(len(text)), Open: open})
	}
	return samples.Read(context.Background(), files, settings)
}

func train(files [][]byte, settings recipe.Samples, current *model.Model) (*model.Model, error) {
	set, err := read(files, settings)
	if err != nil {
		return nil, err
	}
	m, err := fitted(files, set, settings)
	if err == nil && current != nil {
		m.Manifest.Challenge = challenge.Compare(current, m, set)
	}
	return m, err
}

// size is the root mean square of the outputs.
func size(set *samples.Set) float64 {
	values := set.Outputs[0].Values
	return floats.Norm(slices.Concat(values...), 2) / math.Sqrt(float64(len(values)))
}

func trueError(m *model.Model, fresh *samples.Set) float64 {
	predicted := m.PredictBatch(fresh.Points)
	squares := make([]float64, len(fresh.Outputs[0].Values))
	for i, values := range fresh.Outputs[0].Values {
		squares[i] = math.Pow(floats.Distance(predicted.RawRowView(i), values, 2), 2)
	}
	return math.Sqrt(stat.Mean(squares, nil))
}
