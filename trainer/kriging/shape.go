package kriging

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
)

// shape is the parameters of one feature.
type shape struct {
	// inputs are one for an input's own feature, and several for a ridge.
	inputs []int
	radial bool
	// spread is the deviation of the samples' positions, and knots are quantiles of them.
	spread float64
	knots  []gp.Knot

	// rate is the log of the inverse length, and share the log odds of the share.
	rate, share float64
	// turns are the changes of the log slope from piece to piece, in units of turnDeviation.
	turns []float64
	// direction holds a ridge's weights, to any scale. It is nil for an input's own feature.
	direction []float64
	steps     []step
}

// step is a jump's place and the logs of its height and its width.
// The place is in units of the width that it was found with.
type step struct{ origin, unit, at, height, width float64 }

// layout says where a shape's parameters of each kind start. A share comes first, if there is one.
type layout struct{ rate, turns, direction, steps, end int }

func (s *shape) layout() (l layout) {
	if !s.radial {
		l.rate = 1
	}
	l.turns = l.rate + 1
	l.direction = l.turns + len(s.turns)
	l.steps = l.direction + len(s.direction)
	l.end = l.steps + 3*len(s.steps)
	return l
}

func (l layout) from(start int) layout {
	return layout{start + l.rate, start + l.turns, start + l.direction, start + l.steps, start + l.end}
}

// parameters appends the addresses of those that are learned.
func (s *shape) parameters(to []*float64) []*float64 {
	if !s.radial {
		to = append(to, &s.share)
	}
	to = append(to, &s.rate)
	for i := range s.turns {
		to = append(to, &s.turns[i])
	}
	for i := range s.direction {
		to = append(to, &s.direction[i])
	}
	for i := range s.steps {
		to = append(to, &s.steps[i].at, &s.steps[i].height, &s.steps[i].width)
	}
	return to
}

func (s shape) clone() shape {
	s.turns, s.direction, s.steps = slices.Clone(s.turns), slices.Clone(s.direction), slices.Clone(s.steps)
	return s
}

// weights returns those of the position.
func (s *shape) weights() []float64 {
	if s.direction == nil {
		return []float64{1}
	}
	return floats.ScaleTo(make([]float64, len(s.direction)), 1/floats.Norm(s.direction, 2), s.direction)
}

// positions returns those of the points (columns).
func (s *shape) positions(points *mat.Dense) []float64 {
	f, positions := gp.Feature{Inputs: s.inputs, Weights: s.weights()}, make([]float64, points.RawMatrix().Cols)
	f.Positions(positions, points)
	return positions
}

// allowWarp places the knots of a warp, which starts as a straight line.
func (s *shape) allowWarp(points *mat.Dense) {
	positions := s.positions(points)
	slices.Sort(positions)
	levels := slices.Compact(positions)
	count := min(pieces, len(levels)-1)
	quantile := func(piece int) float64 {
		return stat.Quantile(float64(piece)/float64(count), stat.LinInterp, levels, nil)
	}
	for k := 1; k < count; k++ {
		s.knots = append(s.knots, gp.Knot{At: quantile(k), Width: (quantile(k+1) - quantile(k-1)) / 4})
	}
	s.turns = make([]float64, len(s.knots))
}

// slopes returns that of each piece of the warp.
func (s *shape) slopes() []float64 {
	slopes := make([]float64, len(s.turns)+1)
	for k, turn := range s.turns {
		slopes[k+1] = slopes[k] + turnDeviation*turn
	}
	mean := stat.Mean(slopes, nil)
	for k, x := range slopes {
		slopes[k] = math.Exp(min(s.rate+x-mean, maxRate)) / s.spread
	}
	return slopes
}

// feature returns the feature that the parameters stand for.
func (s *shape) feature() gp.Feature {
	slopes := s.slopes()
	f := gp.Feature{
		Inputs: s.inputs, Weights: s.weights(),
		Slope: (slopes[0] + slopes[len(slopes)-1]) / 2, Hinges: slices.Clone(s.knots),
	}
	for k := range f.Hinges {
		f.Hinges[k].Height = (slopes[k+1] - slopes[k]) / 2
	}
	for _, p := range s.steps {
		width, height := p.unit*math.Exp(p.width), math.Exp(min(p.height, maxRate))
		f.Steps = append(f.Steps, gp.Knot{At: p.origin + p.unit*p.at, Width: width, Height: height})
	}
	if !s.radial {
		f.Share = min(max(logistic(s.share), 1e-300), 1-1e-6)
		f.Offset = -f.Value(0)
	}
	return f
}

// jacobian sets a row of dst for each parameter, from the given one, to the derivatives of the feature's values
// at the points (columns). Those in the share are 0.
func (s *shape) jacobian(dst *mat.Dense, start int, f *gp.Feature, points *mat.Dense, buffer *kernel.Buffer) {
	at, scratch := s.layout().from(start), buffer.Matrix(5, points.RawMatrix().Cols)
	positions, spare := scratch.RawRowView(0), scratch.RawRowView(1)
	f.Positions(positions, points)
	clear(dst.RawRowView(start))

	// The warp is half the sum, over the pieces, of the slope times the difference of the hinges at the piece's ends.
	// A turn raises the slopes that follow it, and lowers all alike to keep their mean.
	slopes, sum := s.slopes(), dst.RawRowView(at.rate)
	floats.ScaleTo(sum, slopes[0]/2, positions)
	for k, knot := range s.knots {
		clear(spare)
		kernel.AddHinge(spare, positions, knot.At, knot.Width, 0.5)
		kernel.Axpy(-slopes[k], spare, sum)
		floats.ScaleTo(dst.RawRowView(at.turns+k), -turnDeviation, sum)
		kernel.Axpy(slopes[k+1], spare, sum)
	}
	kernel.Axpy(slopes[len(s.knots)]/2, positions, sum)
	for k := range s.knots {
		kernel.Axpy(turnDeviation*float64(k+1)/float64(len(slopes)), sum, dst.RawRowView(at.turns+k))
	}

	if s.direction != nil {
		slope := steepness(f, scratch)
		floats.Scale(1/floats.Norm(s.direction, 2), slope)
		for i, input := range s.inputs {
			row := dst.RawRowView(at.direction + i)
			floats.AddScaledTo(row, points.RawRowView(input), -f.Weights[i], positions)
			kernel.MulTo(row, row, slope)
		}
	}
	for k, knot := range f.Steps {
		first := at.steps + 3*k
		byPlace, byHeight, byWidth := dst.RawRowView(first), dst.RawRowView(first+1), dst.RawRowView(first+2)
		knot.Steps(spare, positions)
		for j, t := range spare {
			slope := knot.Height * (1 - t*t) / knot.Width
			byPlace[j], byHeight[j], byWidth[j] = -slope*s.steps[k].unit, knot.Height*t, -slope*(positions[j]-knot.At)
		}
	}
}

// steepness returns a feature's slopes, by central differences, at the positions in the first of five rows.
// It uses the others.
func steepness(f *gp.Feature, rows *mat.Dense) []float64 {
	const nudge = 1e-6
	moved, above, below, spare := rows.RawRowView(1), rows.RawRowView(2), rows.RawRowView(3), rows.RawRowView(4)
	copy(moved, rows.RawRowView(0))
	floats.AddConst(nudge, moved)
	f.Values(above, moved, spare)
	floats.AddConst(-2*nudge, moved)
	f.Values(below, moved, spare)
	floats.Sub(above, below)
	floats.Scale(1/(2*nudge), above)
	return above
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
