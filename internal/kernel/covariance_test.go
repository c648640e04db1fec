package kernel

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func TestRadialCorrelations(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for n := 1; n < 80; n += 3 {
			centres, x := mat.NewDense(3, n, s.vector(3*n)), s.vector(3)
			squares := s.vector(n)
			Distances(squares, centres, x)
			matern, gaussian, maternSlopes, gaussianSlopes := slices.Clone(squares), slices.Clone(squares),
				s.vector(n), s.vector(n)
			Matern(matern, maternSlopes)
			Gaussian(gaussian, gaussianSlopes)
			for j := range n {
				r := floats.Distance(mat.Col(nil, j, centres), x, 2)
				agree(t, "correlations", []float64{squares[j], matern[j], maternSlopes[j], gaussian[j], gaussianSlopes[j]},
					[]float64{r * r, (1 + r + r*r/3) * math.Exp(-r), -(1 + r) * math.Exp(-r) / 6, math.Exp(-r * r / 6),
						-math.Exp(-r*r/6) / 6})
			}
		}
		far := []float64{0, 1e300, math.Inf(1)}
		Matern(far, s.vector(3))
		agree(t, "Matern", far, []float64{1, 0, 0})
	})
}

func TestShepardWeighsByTheVariogram(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for n := 1; n < 40; n++ {
			correlations, values, weights := s.vector(n), s.vector(n), make([]float64, n)
			for j := range n {
				correlations[j] = math.Cos(correlations[j])
				weights[j] = 1 / (1.01 - correlations[j])
			}
			agree(t, "the mean", []float64{Shepard(correlations, values, 0.01)}, []float64{stat.Mean(values, weights)})
		}
		agree(t, "the mean at a centre", []float64{Shepard([]float64{0.5, 1 + 1e-15}, []float64{7, 3}, 1e-18)}, []float64{3})
	})
}

func TestFactorsAndTheirSlopes(t *testing.T) {
	tableOf := func(rows ...[]float64) *mat.Dense {
		table := mat.NewDense(3*len(rows), len(rows[0]), nil)
		for k, positions := range rows {
			table.SetRow(3*k, positions)
			Tabulate(table.RawRowView(3*k), table.RawRowView(3*k+1), table.RawRowView(3*k+2))
		}
		return table
	}
	factor := func(share, d float64) float64 { return 1 - share + share*(1+math.Abs(d))*math.Exp(-math.Abs(d)) }
	onEachProcessor(t, func(t *testing.T, s source) {
		for n := 1; n < 60; n += 3 {
			first, second, weights := s.vector(n), s.vector(n), s.vector(n)
			sum := func(share, at, moved float64) (total float64) {
				for j, u := range second {
					if j == n-1 {
						u += moved
					}
					total += weights[j] * factor(0.4, first[j]+1) * factor(share, u-at)
				}
				return total
			}
			f, pulls, byCentres := &Factors{[]float64{0.4, 0.7}, tableOf(first, second)}, s.vector(n), make([]float64, n)
			point := tableOf([]float64{-1}, []float64{0.2}).RawMatrix().Data
			f.Product(pulls, point)
			floats.Mul(pulls, weights)
			byPosition, byShare := f.Slopes(1, byCentres, pulls, point)
			const h = 1e-6
			got := []float64{floats.Sum(pulls), byShare, byPosition, byCentres[n-1]}
			want := []float64{
				sum(0.7, 0.2, 0), (sum(0.7+h, 0.2, 0) - sum(0.7-h, 0.2, 0)) / (2 * h),
				(sum(0.7, 0.2+h, 0) - sum(0.7, 0.2-h, 0)) / (2 * h), (sum(0.7, 0.2, h) - sum(0.7, 0.2, -h)) / (2 * h),
			}
			if !floats.EqualApprox(got, want, 1e-7) {
				t.Errorf("%d centres: got %v, want %v", n, got, want)
			}
		}
		// Products of the exponentials leave the range of a float64 here.
		ends := []float64{-MaxPosition, -349.5, -8, 0, 349, MaxPosition}
		f, got := &Factors{[]float64{0.9}, tableOf(ends)}, s.vector(len(ends))
		for i, u := range ends {
			f.Product(got, mat.Col(nil, i, f.Table))
			for j, centre := range ends {
				agree(t, "far factors", got[j:], []float64{factor(0.9, centre-u)})
			}
		}
	})
}

func TestManyPointsAreAsEachAlone(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		const count, n = 30, 100
		f := &Factors{slices.Repeat([]float64{0.1}, count), mat.NewDense(3*count, n, s.vector(3*count*n))}
		points, want := mat.DenseCopyOf(f.Table.T()), mat.NewDense(2*n, n, nil)
		half := func(a *mat.Dense, k int) *mat.Dense { return a.Slice(k*n, (k+1)*n, 0, n).(*mat.Dense) }
		for i := range n {
			f.Product(want.RawRowView(i), points.RawRowView(i))
			Distances(want.RawRowView(n+i), f.Table, points.RawRowView(i))
		}
		for _, triangle := range []bool{false, true} {
			got := mat.NewDense(2*n, n, nil)
			f.Products(half(got, 0), points, triangle)
			AllDistances(half(got, 1), f.Table, points, triangle)
			if triangle {
				dense(half(want, 0)).keep(lower)
				dense(half(want, 1)).keep(lower)
			}
			if !mat.Equal(got, want) {
				t.Errorf("they differ, with triangle %v", triangle)
			}
		}
	})
}

func TestElementaryFunctions(t *testing.T) {
	onEachProcessor(t, func(t *testing.T, s source) {
		for n := 1; n < 200; n += 7 {
			x, exps, logs, hinges := s.vector(n), s.vector(n), s.vector(n), make([]float64, n)
			floats.Scale(pick(s, 1e-9, 0.3, 150), x)
			copy(exps, x)
			Exp(exps)
			copy(logs, exps)
			Log(logs)
			AddHinge(hinges, x, 0.1, 0.2, 3)
			for j, v := range x {
				for k, pair := range [][2]float64{
					{exps[j], math.Exp(v)}, {logs[j], math.Log(exps[j])}, {hinges[j], 3 * math.Hypot(v-0.1, 0.2)},
				} {
					if !(math.Abs(pair[0]-pair[1]) <= 1e-15*math.Abs(pair[1])) {
						t.Errorf("function %d at %v: got %v, want %v", k, v, pair[0], pair[1])
					}
				}
			}
		}
		far := []float64{-1e9, math.NaN(), math.Inf(1)}
		Exp(far)
		agree(t, "Exp", far, []float64{0, math.NaN(), math.Exp(maxExponent)})
	})
}
