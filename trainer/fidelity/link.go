package fidelity

import (
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/basis"
	"example.com/surrogate-operator/trainer/blend"
	"example.com/surrogate-operator/trainer/design"
	"example.com/surrogate-operator/trainer/method"
)

// form is how the dear value f follows from the cheap value c and a learned function g.
type form int

const (
	alone      form = iota // f = g(x)
	difference             // f = c + g(x, c)
	regression             // f = rho c + g(x, c), with rho by least squares
	ratio                  // f = c g(x, c), for a scalar c of one sign
	mapped                 // f = rho c + g(x, c, the derivatives of c), for a scalar; g is the link's mapping
	sloped                 // f = rho c + g(x), fitted to the derivatives of f too
)

// member is one way to learn a link.
type member struct {
	form    form
	learner method.Learner
}

// link is a blend of members.
type link struct {
	from, to *Level
	// cheap has the cheaper level's values at the dearer one's points.
	cheap *Level
	// axes ends with one for the cheap value, or its first mode, which runs from low to high.
	axes      []method.Axis
	low, high float64
	mapping   mapping
	// slopes has the cheap value's along each axis (rows) at the dear points, if those have derivatives.
	slopes *mat.Dense
	// members starts with those that are alone, until they have shown what the others must beat.
	members []member
	weights []float64
	// byFold has each fold's weights, which come from the other folds' tests.
	folds  []design.Split
	byFold [][]float64
}

// newLink returns nil if the cheap values do not vary.
func (d Ladder) newLink(from, to, cheap *Level) *link {
	seen := append(mat.Col(nil, 0, cheap.Values), mat.Col(nil, 0, from.all.Values)...)
	l := &link{from: from, to: to, cheap: cheap, axes: slices.Concat(d.Axes, []method.Axis{uniformAxis(len(d.Axes))})}
	if l.low, l.high = floats.Min(seen), floats.Max(seen); l.low == l.high {
		return nil
	}
	forms := []form{alone, difference, regression}
	scalar := cheap.Values.RawMatrix().Cols == 1
	if scalar && (l.low > 0 || l.high < 0) {
		forms = append(forms, ratio)
	}
	for _, f := range forms {
		for _, learner := range d.Learners {
			l.members = append(l.members, member{f, learner})
		}
	}
	if scalar {
		l.mapping, l.members = newMapping(from.model, cheap.join(from.all)), append(l.members, member{form: mapped})
	}
	if to.Derivatives != nil {
		l.slopes, _ = differences(from.model, to.Points, method.All(len(d.Axes)))
		l.members = append(l.members, member{sloped, d.Learners[0]})
	}
	return l
}

// uniformAxis returns the k-th axis, for a value from -1 to 1.
func uniformAxis(k int) method.Axis {
	const degree, nodes = 12, 32
	axis := method.Axis{
		Variable: basis.Variable{Inputs: []int{k}, Weights: []float64{1}, Min: -1, Max: 1,
			Family: basis.Legendre(degree)},
		Measure: basis.Measure{Nodes: make([]float64, nodes), Weights: make([]float64, nodes)},
	}
	quad.Legendre{}.FixedLocations(axis.Measure.Nodes, axis.Measure.Weights, -1, 1)
	floats.Scale(0.5, axis.Measure.Weights)
	return axis
}

// fit trains a member on some of the dear runs, and returns its predictions (rows) for cheap ones.
func (l *link) fit(ctx context.Context, m member, train []int, at *Level) (*mat.Dense, error) {
	runs, inputs := l.to.At(train), l.axes[:len(l.axes)-1]
	if m.form == alone {
		return predict(ctx, m.learner, inputs, runs, at.Points)
	}
	cheap, rho := method.Rows(l.cheap.Values, train), 1.0
	if m.form != difference {
		rho = slope(cheap, runs.Values)
	}
	runs.Values.Apply(func(i, k int, f float64) float64 {
		if m.form == ratio {
			return f / cheap.At(i, k)
		}
		return f - rho*cheap.At(i, k)
	}, runs.Values)
	var predicted *mat.Dense
	var err error
	switch m.form {
	case mapped:
		predicted = l.mapping.predict(method.Pick(l.to.Places, train), runs.Values, at.Places)
	case sloped:
		for n := range runs.Derivatives {
			d := &runs.Derivatives[n]
			d.Output, d.Slope = runs.Values.At(d.Point, 0), d.Slope-rho*l.slopes.At(d.Axis, train[d.Point])
		}
		predicted, err = predict(ctx, m.learner, inputs, runs, at.Points)
	default:
		runs = method.Runs{Points: l.beside(runs.Points, cheap), Values: runs.Values}
		predicted, err = predict(ctx, m.learner, l.axes, runs, l.beside(at.Points, at.Values))
	}
	if err != nil {
		return nil, err
	}
	predicted.Apply(func(i, k int, g float64) float64 {
		if m.form == ratio {
			return g * at.Values.At(i, k)
		}
		return g + rho*at.Values.At(i, k)
	}, predicted)
	return predicted, nil
}

// beside returns the points (columns) with their cheap values (rows) as one more coordinate.
func (l *link) beside(points, cheap *mat.Dense) *mat.Dense {
	row := mat.Col(nil, 0, cheap)
	floats.AddConst(-(l.low+l.high)/2, row)
	floats.Scale(2/(l.high-l.low), row)
	var all mat.Dense
	all.Stack(points, mat.NewDense(1, len(row), row))
	return &all
}

// slope returns that of the least-squares line of y in x, over all modes.
func slope(x, y *mat.Dense) float64 {
	x, y = mat.DenseCopyOf(x), mat.DenseCopyOf(y)
	scaleX, scaleY := method.Standardize(x).Scale, method.Standardize(y).Scale
	if scaleX == 0 {
		return 0
	}
	return scaleY / scaleX * floats.Dot(x.RawMatrix().Data, y.RawMatrix().Data) / float64(x.RawMatrix().Rows)
}

// fitAll is fit for each member that is wanted, at once. The others' predictions are nil.
func (l *link) fitAll(ctx context.Context, wanted func(k int) bool, train []int, at *Level) ([]*mat.Dense, error) {
	predictions := make([]*mat.Dense, len(l.members))
	group, ctx := errgroup.WithContext(ctx)
	for k, m := range l.members {
		if wanted(k) {
			group.Go(func() (err error) {
				predictions[k], err = l.fit(ctx, m, train, at)
				return err
			})
		}
	}
	return predictions, group.Wait()
}

// crossValidate finds the weights.
// It returns the blend's held-out error over that of a blend of the members that are alone.
func (l *link) crossValidate(ctx context.Context, folds []design.Split) (float64, error) {
	spread := method.Standardize(mat.DenseCopyOf(l.to.Values)).Scale
	if spread == 0 {
		return 1, nil
	}
	residuals := make([][]*mat.Dense, len(folds))
	for n, f := range folds {
		at := l.cheap.at(f.Test)
		predictions, err := l.fitAll(ctx, func(int) bool { return true }, f.Train, at)
		if err != nil {
			return 0, err
		}
		for row, i := range f.Test {
			r := mat.NewDense(len(l.members), l.cheap.Values.RawMatrix().Cols, nil)
			r.Apply(func(k, mode int, _ float64) float64 {
				return (predictions[k].At(row, mode) - l.to.Values.At(i, mode)) / spread
			}, r)
			residuals[n] = append(residuals[n], r)
		}
	}
	all := method.All(len(l.members))
	first := slices.IndexFunc(l.members, func(m member) bool { return m.form != alone })
	_, _, without := weigh(residuals, all[:first])
	var with float64
	l.folds, l.members = folds, l.members[first:]
	l.weights, l.byFold, with = weigh(residuals, all[first:])
	return with / without, nil
}

// weigh blends some members, given their residuals (rows) by fold and by test. It returns the weights from all
// tests, each fold's from the other folds' tests, and the norm of the residuals under those.
func weigh(residuals [][]*mat.Dense, members []int) (weights []float64, byFold [][]float64, norm float64) {
	products := make([][]blend.Products, len(residuals))
	for n, tests := range residuals {
		for _, r := range tests {
			product := new(mat.SymDense)
			product.SymOuterK(1, method.Rows(r, members))
			products[n] = append(products[n], product)
		}
	}
	for n, tests := range products {
		others := slices.Concat(products[:n], products[n+1:])
		own := blend.Weights(slices.Concat(others...), len(members))
		byFold = append(byFold, own)
		for _, product := range tests {
			w := mat.NewVecDense(len(members), own)
			norm += max(mat.Inner(w, product, w), 0)
		}
	}
	return blend.Weights(slices.Concat(products...), len(members)), byFold, math.Sqrt(norm)
}

// predict returns the blend's predictions (rows) for cheap runs, trained on a split.
func (l *link) predict(ctx context.Context, split design.Split, at *Level) (*mat.Dense, error) {
	weights := l.weights
	if n := slices.IndexFunc(l.folds, func(f design.Split) bool { return slices.Equal(f.Test, split.Test) }); n >= 0 {
		weights = l.byFold[n]
	}
	predictions, err := l.fitAll(ctx, func(k int) bool { return weights[k] > 0 }, split.Train, at)
	if err != nil {
		return nil, err
	}
	sum := mat.NewDense(at.Len(), l.cheap.Values.RawMatrix().Cols, nil)
	for k, predicted := range predictions {
		if predicted != nil {
			floats.AddScaled(sum.RawMatrix().Data, weights[k], predicted.RawMatrix().Data)
		}
	}
	return sum, nil
}
