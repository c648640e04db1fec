package cli_test

import (
	"slices"
	"strings"
	"testing"
)

// withColumn gives a sample file the second column k.
func withColumn(file, value string) (wider string) {
	cell := "k"
	for line := range strings.Lines(file) {
		wider, cell = wider+strings.Replace(line, ",", ","+cell+",", 1), value
	}
	return wider
}

func TestInputThatNeverVaried(t *testing.T) {
	inFolder(t, "runs.csv", withColumn(runs(1, 40, 0.1), "0.1"), "same.csv", withColumn(runs(2, 30, 0.1), "0.1"), "other.csv", withColumn(runs(1, 30, 0.1), "99"))
	run(t, "", "fit runs.csv --inputs x1,k,x2 --outputs f --out model"+quick)

	for points, want := range map[string][]float64{
		"x1,x2,K\n0,0,0.1\n0,0,99\n0,0,0.10000000149\n0,0,NA\n0,0,0.1001\n": {0, 1, 0, 0, 1},
		`[{"k":0.1,"x1":0,"x2":0},{"k":99,"x1":0,"x2":0}]`:                  {0, 1},
		"x1,x2\n0,0\n": {0},
		"0,0\n":        {0},
	} {
		o := run(t, points, "predict model - --flag-extrapolation")
		_, rows := table(t, o.stdout)
		if !slices.EqualFunc(rows, want, func(row []float64, flag float64) bool { return row[0] == rows[0][0] && row[1] == flag }) ||
			strings.Contains(o.stderr, "point 2: k is 99") != slices.Contains(want, 1) {
			t.Errorf("%q: %+v", points, o)
		}
	}

	if o := run(t, "", "validate model other.csv"); !strings.Contains(o.stderr, "30 of 30 rows") || !strings.Contains(o.stderr, "k is 99") {
		t.Errorf("%+v", o)
	}
	if o := run(t, "", "validate model same.csv"); strings.Contains(o.stderr, "k is") {
		t.Errorf("%+v", o)
	}

	header, rows := table(t, run(t, "", "suggest model --count 8").stdout)
	if !slices.Equal(header, []string{"x1", "k", "x2"}) || len(rows) != 8 || slices.ContainsFunc(rows, func(x []float64) bool { return x[1] != 0.1 || x[2] == 0.1 }) {
		t.Errorf("suggested %v: %v", header, rows)
	}
}
