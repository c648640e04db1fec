package samples_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
)

func parquetFile[T any](rows ...T) string {
	var b bytes.Buffer
	must(0, parquet.Write(&b, rows))
	return b.String()
}

// Parquet and .npz are read by column, and the time is selected by no entry here.
func TestLongTablesOfColumnsStoredApart(t *testing.T) {
	type step struct{ X, T, V float64 }
	steps := []step{{1, 0, 0}, {1, 1, 0}, {1, 4, 13}, {2, 0, 0}, {2, 1, 0}, {2, 4, 26}}
	var cases []reading
	for name, content := range map[string]string{
		"a.parquet": parquetFile(steps...),
		"a.npz": zipped("x.npy", array([]int{6}, 1, 1, 1, 2, 2, 2), "t.npy", array([]int{6}, 0, 1, 4, 0, 1, 4),
			"v.npy", array([]int{6}, 0, 0, 13, 0, 0, 26)),
	} {
		fs, mean := files{name: content}, pick("x", "v", reduced(recipe.ReduceMean))
		cases = append(cases,
			reading{name: name, files: fs, recipe: pick("x", "v"), fails: []string{"histories", "along"}},
			reading{name: name + " by its steps", files: fs, recipe: mean, want: "x=[1 2] v=[[6.5] [13]]"})
	}
	check(t, cases)
}

func TestLabelsOfParquetTotalsNeedNoSelecting(t *testing.T) {
	type run struct {
		Name string
		X, F float64
	}
	content := parquetFile(run{"a", 1, 3}, run{"b", 2, 5}, run{"c", 6, 13}, run{"Total", 9, 21}, run{"Mean", 3, 7})
	check(t, []reading{{files: files{"a.parquet": content}, recipe: pick("x", "f"),
		want: "x=[1 2 6] f=[[3] [5] [13]]", notes: "SkippedLines"}})
}

func TestAFileStandsForAllItsStoredColumns(t *testing.T) {
	type six struct{ A, B, C, D, E, G float64 }
	table, results := parquetFile(six{1, 2, 3, 4, 5, 6}), "f\n7\n"
	arrays := zipped("a.npy", array(nil, 1), "t.npy", array(nil, 2), "b.npy", array(nil, 3))
	const want = "A=[1] B=[2] C=[3] D=[4] E=[5] G=[6] f=[[7]]"
	unnamed := func(r *recipe.Samples) { r.Outputs[0].Field.Columns = "" }
	check(t, []reading{
		{name: "stem", files: files{"in.parquet": table, "out.csv": results}, recipe: pick("in", "f"), want: want},
		{name: "name", files: files{"in.parquet": table, "f.csv": results}, recipe: pick("in.parquet", "f"), want: want},
		{name: "arrays", files: files{"in.npz": arrays, "out.csv": results}, recipe: pick("in", "f"),
			want: "a=[1] t=[2] b=[3] f=[[7]]"},
		{name: "a field of the rest", files: files{"a.parquet": table}, recipe: pick("A", "{u}", unnamed),
			want: "A=[1] u=[[2 3 4 5 6]]"},
		{name: "never of a part", files: files{"a.npz": arrays}, recipe: pick("a", "{u}", unnamed), fails: []string{`"u"`}},
	})
}

func TestParquetListOfRecords(t *testing.T) {
	type step struct{ T, V float64 }
	type run struct {
		X float64
		H []step `parquet:"h,list"`
	}
	content := parquetFile(run{1, []step{{0, 5}, {1, 6}}}, run{2, []step{{0, 7}, {1, 8}}})
	check(t, []reading{{files: files{"a.parquet": content}, recipe: pick("x", "{h.V}", along("h.T")),
		want: "x=[1 2] h.V=[[5 6] [7 8]]"}})
}

func TestParquetUUIDsAreKeys(t *testing.T) {
	type run struct {
		ID [16]byte `parquet:"id,uuid"`
		X  float64
	}
	fs := files{"a.parquet": parquetFile(run{[16]byte{0: '=', 15: 1}, 2}),
		"b.csv": "id,f\n3d000000-0000-0000-0000-000000000001,3\n"}
	check(t, []reading{{files: fs, recipe: pick("x", "f", keyed("id")), want: "x=[2] f=[[3]]"}})
}

func TestNamesThatKeepComing(t *testing.T) {
	const runs = 20_000
	records := files{"a.jsonl": rows(1, runs, func(i int) string { return fmt.Sprintf(`{"x":1,"f":2,"run%d":3}`, i) })}
	headers := files{"a.csv": rows(1, runs, func(i int) string { return fmt.Sprintf("x,f,run%d\n1,2,3", i) })}
	wantCheap(t, 64, func() {
		if set := mustRead(t, records, pick("x", "f")); set.Data.Rows != runs {
			t.Errorf("got %d runs", set.Data.Rows)
		}
	})
	for _, fs := range []files{records, headers} {
		wantCheap(t, 256, func() {
			_, err := samples.Read(t.Context(), fs.list(), pick("*", "f"))
			wantFault(t, err, "LimitExceeded", "1000", "new names")
		})
	}
	late := strings.Repeat(`{"x":1,"g":2}`+"\n", 20) + `{"x":3,"g":4,"f":5}`
	if set := mustRead(t, files{"a.jsonl": late}, pick("x", "f", func(r *recipe.Samples) {
		r.MaxFailedShare = new(1.0)
	})); set.Outputs[0].Values[20][0] != 5 {
		t.Errorf("got %s", show(set))
	}
}

func TestErrorsAmongNamesAndValuesHaveTheirLine(t *testing.T) {
	a, last := func(content string) files { return files{"a.txt": content} }, reduced(recipe.ReduceLast)
	check(t, []reading{
		{name: "one run", files: a("# wing\nx = 1\n\nf = diverged\n"), recipe: pick("x", "f"),
			fails: []string{"a.txt line 4", "diverged"}},
		{name: "a history", files: a("x = 1\nf = 2\n\nx = 1\nf = diverged\n"), recipe: pick("x", "f", last),
			fails: []string{"a.txt line 5", "diverged"}},
		{name: "a log", files: a("Solver is up\nx = 1\nf = 2\nnext step now\nx = 1\nf = diverged\nall done now\n"),
			recipe: pick("x", "f", last), fails: []string{"a.txt line 6", "diverged"}},
	})
	_, err := samples.ReadPoints(t.Context(), a("x = 1\ny = wide\n").list()[0], modelOf("x", "y"))
	wantFault(t, err, "a.txt line 2", "wide")
}

// A data frame keeps the spaces and line ends of its file's header, and its names are given as they are.
func TestEntriesAreCleanedAsHeadersAre(t *testing.T) {
	fs := files{"a.csv": "x, T (K),f\n1,2,3\n"}
	r := pick("x", "f", func(r *recipe.Samples) { r.Inputs = []recipe.Input{{Name: " x"}, {Name: "T\n(K)"}} })
	check(t, []reading{{files: fs, recipe: r, want: " x=[1] T\n(K)=[2] f=[[3]]"}})
	if points := must(samples.ReadPoints(t.Context(), fs.list()[0], modelOf("T\n(K)", " x"))); points.At(0, 1) != 1 {
		t.Errorf("got %v", points.RawRowView(0))
	}
}

// A user who lays the answers beside the points must hear of a line that has none.
func TestPointsTellOfALineThatIsPassedOver(t *testing.T) {
	for content, want := range map[string]int{
		"a,b\n1,2\n,\n3,4\n":             3,
		"a,b\n1,2\nto do\n3,4\n":         3,
		"id,a,b\np,1,2\n#2,5,6\nq,3,4\n": 3,
		"Wing\na,b\nm,s\n1,2\n3,4\n\n":   0,
	} {
		points := must(samples.ReadPoints(t.Context(), files{"p.csv": content}.list()[0], modelOf("a", "b")))
		if points.PassedOver != want {
			t.Errorf("%q: got line %d, want %d", content, points.PassedOver, want)
		}
	}
}
