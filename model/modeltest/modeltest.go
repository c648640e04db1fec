// Package modeltest builds samples, and models that need no training, for tests and benchmarks.
package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/api/recipe"
	_ "example.com/surrogate-operator/internal/kernel/fastblas" // as the command does
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/model/law"
	"example.com/surrogate-operator/model/manifest"
)

// The families of the variables reach this degree.
const degree = 12

// Uniform returns d inputs x1, x2 and so on, each uniform on [-1, 1].
func Uniform(d int) []manifest.Input {
	inputs := make([]manifest.Input, d)
	for i := range inputs {
		inputs[i] = law.Declare(fmt.Sprintf("x%d", i+1), recipe.Law{Uniform: &recipe.Interval{Min: -1, Max: 1}})
	}
	return inputs
}

// Mixed returns four inputs with different laws and units, one of them logarithmic.
func Mixed() []manifest.Input {
	return []manifest.Input{
		law.Declare("length", recipe.Law{Uniform: &recipe.Interval{Min: 1120, Max: 1680}}),
		law.Declare("rate", recipe.Law{LogUniform: &recipe.Interval{Min: 0.01, Max: 10}}),
		law.Declare("inlet", recipe.Law{Normal: &recipe.Normal{Mean: 291, StdDev: 8}}),
		law.Declare("share", recipe.Law{Beta: &recipe.Beta{Alpha: 2, Beta: 5, Interval: recipe.Interval{Max: 1}}}),
	}
}

// Variables returns one variable for each coordinate of the inputs, orthonormal under its law.
func Variables(inputs []manifest.Input) []basis.Variable {
	coordinates := law.CoordinatesOf(inputs)
	variables := make([]basis.Variable, len(coordinates))
	for i, c := range coordinates {
		in := c.Marginal
		variables[i] = basis.Variable{
			Inputs: []int{i}, Weights: []float64{1}, Family: law.Of(in).Family(degree),
			Min: law.Standardize(in, in.Range.Min), Max: law.Standardize(in, in.Range.Max),
		}
	}
	return variables
}

// Ridge returns a bent variable that has all of d inputs in it.
func Ridge(d int) basis.Variable {
	v := basis.Variable{Min: -0.9, Max: 0.9, Bend: 0.5, Family: basis.Legendre(degree)}
	for i := range d {
		v.Inputs, v.Weights = append(v.Inputs, i), append(v.Weights, 0.4/float64(i+1))
	}
	return v
}

// Scalar returns an expansion of n distinct random terms, whose coefficients fall with their degree.
func Scalar(rng *rand.Rand, variables []basis.Variable, n int) model.Expansion {
	return expansion(rng, variables, n, 1)
}

// Field is Scalar for a field of the given rank and width.
func Field(rng *rand.Rand, variables []basis.Variable, n, rank, width int) model.Expansion {
	e := expansion(rng, variables, n, rank)
	e.Modes = mat.NewDense(rank, width, nil)
	e.Modes.Apply(func(mode, i int, _ float64) float64 {
		return math.Sqrt(2/float64(width+1)) * math.Sin(math.Pi*float64((mode+1)*(i+1))/float64(width+1))
	}, e.Modes)
	for i := range width {
		e.Columns, e.Offset = append(e.Columns, fmt.Sprintf("u_%d", i)), append(e.Offset, float64(i)/float64(width))
	}
	return e
}

func expansion(rng *rand.Rand, variables []basis.Variable, n, rank int) model.Expansion {
	e := model.Expansion{Variables: variables, Terms: []basis.Term{{}}, Coefficients: mat.NewDense(n, rank, nil),
		Priors: []float64{1}}
	seen := map[string]bool{}
	for len(e.Terms) < n {
		// Raise one degree of an earlier term, so that low terms are the most likely.
		parent := rng.IntN(1 + rng.IntN(len(e.Terms)))
		degrees := basis.Degrees(e.Terms[parent:parent+1], len(variables))
		degrees[rng.IntN(len(degrees))]++
		var term basis.Term
		defined := true
		for k, n := range degrees {
			if defined = defined && n <= variables[k].Family.Degree(); n > 0 {
				term = append(term, basis.Factor{Variable: k, Degree: n})
			}
		}
		if key := fmt.Sprint(term); defined && !seen[key] {
			seen[key] = true
			e.Terms, e.Priors = append(e.Terms, term), append(e.Priors, e.Priors[parent]/4)
		}
	}
	e.Coefficients.Apply(func(j, _ int, _ float64) float64 { return e.Priors[j] * rng.NormFloat64() }, e.Coefficients)
	return e
}

// New returns the model of outputs y1, y2 and so on.
func New(inputs []manifest.Input, expansions ...model.Expansion) *model.Model {
	m := &model.Model{Expansions: expansions}
	m.Manifest = manifest.Manifest{Format: manifest.Format, Revision: "r0123456789ab", Inputs: inputs}
	for k, e := range expansions {
		m.Manifest.Outputs = append(m.Manifest.Outputs, manifest.Output{Name: fmt.Sprintf("y%d", k+1),
			Width: len(e.Offset), Terms: len(e.Terms)})
		if o := &m.Manifest.Outputs[k]; e.Deviation != nil {
			o.Interval, o.Error = new(0.2), manifest.Error{Estimate: new(0.1), Spread: 1, Confidence: 0.95}
		}
	}
	return m
}

// Draw returns n points (rows) from the inputs' laws.
func Draw(rng *rand.Rand, inputs []manifest.Input, n int) *mat.Dense {
	points := mat.NewDense(n, len(inputs), nil)
	for i := range inputs {
		l := law.Of(&inputs[i])
		for j := range n {
			points.Set(j, i, l.Quantile(rng.Float64()))
		}
	}
	return points
}

// Samples returns a simulator's results at the points (rows), as the output y. Several values make it a field.
func Samples(inputs []manifest.Input, points *mat.Dense, simulate func(x []float64) []float64) *samples.Set {
	output := samples.Output{Name: "y"}
	for j := range points.RawMatrix().Rows {
		output.Values = append(output.Values, simulate(points.RawRowView(j)))
	}
	if width := len(output.Values[0]); width > 1 {
		for i := range width {
			output.Columns = append(output.Columns, fmt.Sprintf("u_%d", i))
		}
	}
	set := &samples.Set{Points: points, Outputs: []samples.Output{output}}
	for _, in := range inputs {
		set.Inputs = append(set.Inputs, samples.Input{Name: in.Name, Law: in.Law})
	}
	return set
}
