// Package mark tells the points that were designed from those that were drawn
// from the inputs' distribution. Only the latter say how wrong a model is under it.
//
// The mark is in the values themselves, so that it needs no record. Each value
// of a designed point is a short decimal, and its significant digits pass a
// check that one number in 16 passes. That survives any format that keeps those
// digits, single precision, a change of units by a power of ten, and any order
// or naming of the columns.
//
// An ordinary row passes now and then. The check is a hash, so this has nothing
// to do with where the row lies, and does not bias the rows that remain.
package mark

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// One number in period passes the check.
	period = 16
	// A decimal is short if it has at most so many significant digits, in double and in single precision.
	doubleDigits, singleDigits = 13, 6
	// Snap leaves at least this many marked values within the width that it is given.
	choices = 50
	// A column of whole numbers with a shorter range has too few marked values, and is not read.
	shortRange = choices * period / 2
	// A row needs so many marked values that an ordinary row has them with at most this chance, or else all.
	rowChance = 1e-5
	// The marked rows are taken for designed if chance would give as many less often than this.
	setChance = 1e-3
	// A column with fewer distinct values, each there twice on average, holds levels, unless many are marked.
	leastValues = 33
	// Find reads no more than this many columns, which is evidence enough.
	mostColumns = 32
)

// Snap returns a marked value near x, within [low, high]. It has as few digits
// as will resolve the given width. It reports false if there is none.
func Snap(x, width, low, high float64) (float64, bool) {
	exponent := int(math.Floor(math.Log10(width / (choices * period))))
	steps := math.Round(x / math.Pow10(exponent))
	if !(math.Abs(steps) < math.Pow10(doubleDigits)-choices*period) {
		return x, false
	}
	center := int64(steps)
	for step := range int64(choices * period) {
		for _, n := range [2]int64{center + step, center - step} {
			if !passes(uint64(max(n, -n))) {
				continue
			}
			value, err := strconv.ParseFloat(strconv.FormatInt(n, 10)+"e"+strconv.Itoa(exponent), 64)
			if err == nil && value >= low && value <= high {
				return value, true
			}
		}
	}
	return x, false
}

// SnapWhole is Snap for an input that takes whole numbers. One with a short range needs no mark, and is left as it is.
func SnapWhole(x, width, low, high float64) (float64, bool) {
	if high-low < shortRange*0.9 { // The samples may reach a little further than low and high.
		return x, false
	}
	return Snap(x, max(width, choices*period), low, high)
}

// Find reports which rows of points are designed ones. It returns nil if none is.
func Find(points *mat.Dense) []bool {
	columns := continuousColumns(points)
	if len(columns) == 0 {
		return nil
	}
	need := 1
	for need < len(columns) && chance(need, len(columns)) > rowChance {
		need++
	}
	n, _ := points.Dims()
	designed, byShort := make([]bool, n), make([]float64, len(columns)+1)
	found := 0
	for j := range n {
		row, marked, short := points.RawRowView(j), 0, 0
		for _, c := range columns {
			isShort, isMarked := c.read(row[c.index])
			if isShort {
				short++
			}
			if isMarked {
				marked++
			}
		}
		byShort[short]++
		if designed[j] = marked >= need; designed[j] {
			found++
		}
	}
	expected := 0.0
	for short := need; short < len(byShort); short++ {
		expected += byShort[short] * chance(need, short)
	}
	// Rows that share values do not pass independently, hence the margin.
	if found == 0 || (distuv.Poisson{Lambda: 2 * expected}).Survival(float64(found-1)) > setChance {
		return nil
	}
	return designed
}

// Drawn returns the rows of points that are not designed ones, or all rows if that leaves none.
func Drawn(points *mat.Dense) *mat.Dense {
	var kept []float64
	for j, designed := range Find(points) {
		if !designed {
			kept = append(kept, points.RawRowView(j)...)
		}
	}
	if kept == nil {
		return points
	}
	_, d := points.Dims()
	return mat.NewDense(len(kept)/d, d, kept)
}

// chance returns the probability that at least k of n ordinary short values are marked.
func chance(k, n int) float64 {
	return distuv.Binomial{N: float64(n), P: 1.0 / period}.Survival(float64(k - 1))
}

// column is an input that can carry the mark.
type column struct {
	index int
	// single says that the input varies enough to have come through single precision.
	single bool
}

func continuousColumns(points *mat.Dense) []column {
	n, d := points.Dims()
	var columns []column
	enough, seen := min(leastValues, n/2+1), map[float64]bool{}
	for i := 0; i < d && len(columns) < mostColumns; i++ {
		clear(seen)
		low, high, whole := math.Inf(1), math.Inf(-1), true
		for j := 0; j < n && (len(seen) < enough || whole); j++ {
			x := points.At(j, i)
			seen[x], low, high, whole = true, min(low, x), max(high, x), whole && x == math.Trunc(x)
		}
		c, rounded := column{index: i, single: high-low > 1e-3*math.Abs(high)}, whole && high-low < shortRange
		if !rounded && (len(seen) >= enough || c.bearsMarks(seen)) {
			columns = append(columns, c)
		}
	}
	return columns
}

// bearsMarks reports whether more of some values are marked than chance explains, as when points are added to a grid.
func (c column) bearsMarks(values map[float64]bool) bool {
	count := 0
	for x := range values {
		if _, marked := c.read(x); marked {
			count++
		}
	}
	return chance(count, len(values)) < setChance
}

// read reports whether x is a short decimal, and whether it is marked.
func (c column) read(x float64) (short, marked bool) {
	if digits, ok := round(x, doubleDigits, 0x1p-50); ok {
		short, marked = true, passes(digits)
	}
	// A single is within 2^-24 of its decimal, and printing it may add as much again.
	if digits, ok := round(x, singleDigits, 0x1p-23); ok && c.single {
		short, marked = true, marked || passes(digits)
	}
	return short, marked
}

// round returns the first digits of x as a whole number, if that is within a relative tolerance of x.
func round(x float64, digits int, tolerance float64) (uint64, bool) {
	x = math.Abs(x)
	if x < 1e-290 {
		return 0, false
	}
	scaled := x * math.Pow10(digits-1-int(math.Floor(math.Log10(x))))
	whole := math.Round(scaled)
	return uint64(whole), math.Abs(scaled-whole) <= tolerance*scaled
}

// passes is the check on a value's significant digits. Changing it would orphan every point suggested so far.
func passes(digits uint64) bool {
	for digits != 0 && digits%10 == 0 {
		digits /= 10
	}
	// Multiples of the golden ratio are spread evenly, so no marked value is far from the next.
	return digits != 0 && digits*0x9e3779b97f4a7c15 < math.MaxUint64/period
}
