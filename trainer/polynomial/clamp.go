package polynomial

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/method"
)

// roughError guesses a fit's error from its own samples, in the problem's
// units. It decides only how far the fit is trusted beyond them. A fit that
// interpolates leaves no residual, but its error shows in its smallest terms.
func roughError(fit *method.Fit, p *method.Problem) float64 {
	m, _ := p.Values.Dims()
	some := method.Spaced(m, 512)
	var residuals mat.Dense
	residuals.Mul(basis.Features(fit.Variables, fit.Terms, method.Columns(p.Points, some)).T(), fit.Coefficients)
	residuals.Sub(&residuals, method.Rows(p.Values, some))
	norms := method.RowNorms(fit.Coefficients)
	slices.Sort(norms)
	smallest := norms[:max(len(norms)-(m+len(p.Derivatives))/2, 0)]
	return max(mat.Norm(&residuals, 2)/math.Sqrt(float64(len(some))), floats.Norm(smallest, 2), 1e-14)
}

// extendWarps carries each warp far past the samples, or most of the way to its singularity.
// Where a warp gives way to its tangent, an accurate fit loses its digits, and so does every fold alike.
func extendWarps(variables []basis.Variable) []basis.Variable {
	const widths, mostOfTheWay = 100, 0.9
	variables = slices.Clone(variables)
	for k := range variables {
		v := &variables[k]
		if far := widths * (v.Max - v.Min); v.Bend > 0 {
			v.Min, v.Max = v.Min-min(mostOfTheWay*(v.Min+1/v.Bend), far), v.Max+far
		} else if v.Bend < 0 {
			v.Min, v.Max = v.Min-far, v.Max+min(mostOfTheWay*(-1/v.Bend-v.Max), far)
		}
	}
	return variables
}

// clampVariables holds each variable within the reach where its polynomials can
// be trusted. Past the samples, those of high degree grow so fast that the uncertainty
// in their coefficients soon exceeds the output's whole spread; one point there
// could make any error bound false. Lines and parabolas go on for ever.
//
// It also returns the uncertainty as it has grown where fresh points may well fall.
func clampVariables(fit *method.Fit, p *method.Problem, uncertainty float64) ([]basis.Variable, float64) {
	variables, farError := slices.Clone(fit.Variables), uncertainty
	points := p.Stencil().Points
	for k, s := range sections(fit, uncertainty) {
		if s.degree < firstWild {
			continue
		}
		v := &variables[k]
		positions := v.Positions(points)
		edges, open := [2]float64{floats.Min(positions), floats.Max(positions)}, [2]bool{true, true}
		if len(v.Inputs) == 1 {
			// Where the distribution ends near the samples, the fit answers for all of it.
			axis := &p.Axes[v.Inputs[0]]
			if open[0] = axis.OpenBelow(); !open[0] {
				edges[0] = min(edges[0], axis.Variable.Min)
			}
			if open[1] = axis.OpenAbove(); !open[1] {
				edges[1] = max(edges[1], axis.Variable.Max)
			}
		}
		var clamp [2]float64
		for side, edge := range edges {
			var grown float64
			if clamp[side], grown = s.reach(v, edge, edge-edges[1-side]); open[side] {
				farError = max(farError, grown)
			}
		}
		v.Clamp = &clamp
	}
	return variables, farError
}

const firstWild = 3

// section is how a fit depends on one variable. Its slices are by degree.
type section struct {
	degree int
	// own holds a scalar's coefficients of the variable alone, and mixed the norm of all its others.
	own, mixed []float64
	// errors guesses each degree's error.
	// It misses errors that cancel at the samples, which covariance has, if present.
	errors     []float64
	covariance *mat.Dense
}

func sections(fit *method.Fit, uncertainty float64) []section {
	all := make([]section, len(fit.Variables))
	for k, degree := range basis.Degrees(fit.Terms, len(all)) {
		s, size := &all[k], degree+1
		if fit.Covariances != nil && fit.Covariances[k] != nil {
			s.covariance = fit.Covariances[k]
			size = max(size, s.covariance.RawMatrix().Rows)
		}
		s.degree, s.own, s.mixed, s.errors = degree, make([]float64, size), make([]float64, size), make([]float64, size)
	}
	for j, norm := range method.RowNorms(fit.Coefficients) {
		for _, f := range fit.Terms[j] {
			s := &all[f.Variable]
			if row := fit.Coefficients.RawRowView(j); len(fit.Terms[j]) == 1 && len(row) == 1 {
				s.own[f.Degree] = row[0]
			} else {
				s.mixed[f.Degree] = math.Hypot(s.mixed[f.Degree], norm)
			}
			if f.Degree >= firstWild {
				s.errors[f.Degree] = min(math.Hypot(s.errors[f.Degree], norm), uncertainty)
			}
		}
	}
	return all
}

// reach walks outward from an edge, in growing steps, for as long as following
// the fit promises less error than freezing it, which would lose about the change along its trend.
// It returns where it stops, and the uncertainty there or half a width out, whichever is nearer.
func (s *section) reach(v *basis.Variable, edge, width float64) (position, grown float64) {
	// A posterior whose prior was fitted to the same samples is too sure of itself past them.
	// So a fit may leave its trend only where it is very sure.
	const verySure, largestError = 30, 0.3
	size := len(s.own)
	atEdge, slopes := make([]float64, size), make([]float64, size)
	changes, scratch := make([]float64, size), make([]float64, size)
	effect := func(changes []float64) float64 {
		return math.Hypot(floats.Dot(changes, s.own), floats.Norm(floats.MulTo(scratch, changes, s.mixed), 2))
	}
	// The fit may swing between the last few samples, so its trend is taken over a stretch.
	stretch := -0.1 * width
	v.Family.Values(atEdge, v.Value(edge))
	v.Family.Values(slopes, v.Value(edge+stretch))
	floats.Sub(slopes, atEdge)
	position = edge
	for step := 0.002 * width; math.Abs(step) < 100*math.Abs(width); step *= 1.25 {
		v.Family.Values(changes, v.Value(position+step))
		floats.Sub(changes, atEdge)
		uncertainty := floats.Norm(floats.MulTo(scratch, changes, s.errors), 2)
		if s.covariance != nil {
			x := mat.NewVecDense(s.covariance.RawMatrix().Rows, changes[:s.covariance.RawMatrix().Rows])
			uncertainty = max(uncertainty, math.Sqrt(math.Abs(mat.Inner(x, s.covariance, x))))
		}
		along := (position + step - edge) / stretch
		floats.AddScaled(changes, -along, slopes)
		trend, departure := -along*effect(slopes), effect(changes)
		trusted := uncertainty < trend && departure < trend || verySure*uncertainty < departure
		if !trusted || uncertainty > largestError {
			break
		}
		if position += step; (position-edge)/width < 0.5 {
			grown = uncertainty
		}
	}
	return position, grown
}
