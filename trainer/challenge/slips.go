package challenge

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/trainer/method"
)

// slips finds the files whose runs bear the marks of a mistake that was made after the simulation.
func (c *contest) slips() (found []finding) {
	if !c.anchored() {
		return nil
	}
	s, harmed := c.newBaseline(), c.harmed()
	for _, file := range c.fresh.byFile() {
		suspects, cause := s.convertedInputs(file)
		if suspects == nil && harmed {
			for _, r := range file.where(c.surprising) {
				if slip := s.slip(r); slip != "" {
					suspects, cause = append(suspects, r), cmp.Or(cause, slip)
				}
			}
		}
		if suspects != nil {
			found = append(found, finding{file[0].File, suspects, cause})
		}
	}
	return found
}

// baseline is what the old runs look like.
type baseline struct {
	*contest
	// low and high are the ends of each input's range among the earlier model's samples.
	low, high []float64
	// span is the range of the output.
	span float64
	// digits is how many a value of the output usually has.
	digits int
	// last is the row of each file's last run.
	last map[string]int
}

func (c *contest) newBaseline() baseline {
	s := baseline{contest: c, span: c.earlier.Error.Spread, last: map[string]int{}}
	for k := range c.Manifest.Inputs {
		x := mat.Col(nil, k, c.Points)
		s.low, s.high = append(s.low, floats.Min(x)), append(s.high, floats.Max(x))
	}
	if actual := c.Expansions[c.output].HeldOut.Actual; len(actual) > 0 {
		s.span = max(s.span, floats.Max(actual)-floats.Min(actual))
	}
	counts := each(c.old, func(r run) int { return significantDigits(s.lastValue(r)) })
	s.digits = slices.Sorted(slices.Values(counts))[len(counts)/2]
	for row, origin := range c.set.Origins {
		if known, ok := s.last[origin.File]; !ok || origin.Line >= c.set.Origins[known].Line {
			s.last[origin.File] = row
		}
	}
	return s
}

func (s baseline) lastValue(r run) float64 {
	values := s.data.Values[r.row]
	return values[len(values)-1]
}

func significantDigits(x float64) int {
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'e', -1, 64), "e")
	return len(strings.Replace(mantissa, ".", "", 1))
}

// A value is out of scale at so many times the whole range.
const outOfScale = 20

// slip says what has befallen the output of a surprising run, or nothing if its value may well be true.
func (s baseline) slip(r run) string {
	// A power of ten is no coincidence if it leaves less than this share of the value unexplained.
	const closely = 0.05
	point, actual := method.Rows(s.points, []int{r.row}), s.data.Values[r.row]
	predicted := s.PredictOutput(s.output, point).RawRowView(0)
	size, name := floats.Norm(predicted, 2), s.earlier.Name
	seen := fmt.Sprintf("%s is %.3g from what the earlier runs predict", name, r.before)
	if len(actual) == 1 {
		seen = fmt.Sprintf("%s is %.6g where the earlier runs predict %.6g", name, actual[0], predicted[0])
	}
	factor := math.Pow(10, math.Round(math.Log10(floats.Norm(actual, 2)/size)))
	rescaled := floats.ScaleTo(make([]float64, len(actual)), 1/factor, actual)
	switch {
	case s.cut(r):
		return seen + ", and the file ends there, as if it had been cut short"
	case factor != 1 && floats.Distance(rescaled, predicted, 2) < closely*size &&
		s.distances(s.output, point, s.data.Gram, [][]float64{rescaled})[0] <= s.usual:
		return fmt.Sprintf("%s, which is a factor of %g, as if in another unit", seen, factor)
	case r.before > outOfScale*s.span && floats.Norm(actual, 2) > outOfScale*size && !s.borneOut(r):
		return seen + ", which is out of all scale"
	}
	return ""
}

// borneOut reports whether a run lies past the earlier range, where anything may happen,
// and another group's run is of its scale. One run alone cannot show that it is right.
func (s baseline) borneOut(r run) bool {
	alike := func(o run) bool { return o.group != r.group && outOfScale*o.before > r.before }
	return !s.within(r) && slices.ContainsFunc(s.fresh, alike)
}

// cut reports whether a run ends its file with a number that has lost digits.
// A round number that other runs have too is a limit of the simulator's.
func (s baseline) cut(r run) bool {
	const lost = 2
	value := s.lastValue(r)
	row, inFile := s.last[r.File]
	return inFile && row == r.row && significantDigits(value) <= s.digits-lost &&
		!slices.ContainsFunc(slices.Concat(s.old, s.fresh), func(o run) bool {
			return o.row != r.row && s.lastValue(o) == value
		})
}

// covers reports whether x is within an input's range, or as near it as further samples may be expected to fall.
func (s baseline) covers(input int, x float64) bool {
	margin := (s.high[input] - s.low[input]) / 4
	return s.Manifest.Inputs[input].Levels() != nil || x >= s.low[input]-margin && x <= s.high[input]+margin
}

func (s baseline) within(r run) bool {
	for k, x := range s.points.RawRowView(r.row) {
		if !s.covers(k, x) {
			return false
		}
	}
	return true
}

// conversion takes a value to the unit of the earlier runs.
type conversion struct{ factor, offset float64 }

func (c conversion) apply(x float64) float64 { return c.factor*x + c.offset }

func (c conversion) decades() float64 { return math.Abs(math.Log10(c.factor)) }

func (c conversion) String() string {
	if c.offset != 0 {
		return fmt.Sprintf("plus %g", c.offset)
	}
	return fmt.Sprintf("times %.4g", c.factor)
}

// conversions are those between common units, the mildest first.
var conversions = func() []conversion {
	all := []conversion{{1, 0}, {1, 273.15}, {1, -273.15}}
	// The foot in metres, the inch in millimetres and in metres, the psi in pascals; angles, rotations and times.
	factors := []float64{0.3048, 25.4, 0.0254, 6894.757, 180 / math.Pi, 30 / math.Pi, 60, 3600}
	for power := 1; power <= 12; power++ {
		factors = append(factors, math.Pow10(power))
	}
	for _, factor := range factors {
		all = append(all, conversion{factor, 0}, conversion{1 / factor, 0})
	}
	slices.SortStableFunc(all, func(a, b conversion) int { return cmp.Compare(a.decades(), b.decades()) })
	return all
}()

// convertedInputs returns the runs of a file that lie outside the earlier
// range, if converting inputs to another unit makes ordinary runs of them.
func (s baseline) convertedInputs(file runs) (runs, string) {
	strays := file.where(func(r run) bool { return !s.within(r) })
	if len(strays) == 0 || s.errorRatio() == 0 {
		return nil, ""
	}
	points, values := method.Rows(s.points, strays.rows()), method.Pick(s.data.Values, strays.rows())
	typical := func() float64 { return median(s.distances(s.output, points, s.data.Gram, values)) }
	given, remote := typical(), false
	var changes []string
	candidates := make([][]conversion, len(s.low))
	convert := func(k int, c conversion) {
		for i, r := range strays {
			points.Set(i, k, c.apply(s.points.At(r.row, k)))
		}
	}
	for k := range candidates {
		candidates[k] = slices.DeleteFunc(slices.Clone(conversions), func(c conversion) bool {
			// In the right unit too, a long tail leaves some runs outside.
			outside := strays.where(func(r run) bool { return !s.covers(k, c.apply(s.points.At(r.row, k))) })
			return 4*len(outside) > len(strays)
		})
		if len(candidates[k]) == 0 || candidates[k][0] == conversions[0] {
			candidates[k] = nil
			continue
		}
		convert(k, candidates[k][0])
		remote = remote || candidates[k][0].decades() >= 2
	}
	for k, choices := range candidates {
		best, least := conversion{}, math.Inf(1)
		for _, c := range choices {
			if convert(k, c); typical() < least {
				best, least = c, typical()
			}
		}
		if choices != nil {
			convert(k, best)
			changes = append(changes, fmt.Sprint(s.Manifest.Inputs[k].Name, " ", best))
		}
	}
	// Some conversion may fit by chance, as when the input hardly matters. So it must be
	// of two decades or more, or else explain so much of each run that chance cannot.
	const odds = 1e4
	converted := typical()
	explained := float64(len(strays.independent())) * math.Log(given/s.usual)
	if changes == nil || converted > s.usual || !remote && explained < math.Log(odds) {
		return nil, ""
	}
	return strays, "an input is far outside its range, as if in another unit: the earlier runs agree given " +
		strings.Join(changes, " and ")
}
