package model

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model/gp"
)

// Blend makes an output a weighted sum: of its polynomial, of a constant, and of Gaussian processes.
// A scalar's members are summed after their transforms are undone, and a field's as scores on its modes.
type Blend struct {
	// Polynomial is the polynomial's weight.
	Polynomial float64 `json:"polynomial"`
	// Constant has an entry for each mode, with its weight in it.
	Constant []float64 `json:"constant"`
	Kernels  []Kernel  `json:"kernels,omitempty"`
}

// Process is the prior of a Gaussian process, and the points that it is conditioned on.
type Process struct {
	gp.Prior
	// Nugget is the variance of the noise over that of the process.
	Nugget float64 `json:"nugget"`
	// Centres has a row of coordinates for each point.
	Centres *mat.Dense `json:"-"`
}

// Covariance returns the correlations with the centres.
func (p *Process) Covariance() *gp.Covariance { return gp.NewCovariance(p.Prior, p.Centres) }

// Kernel is the posterior mean of a Gaussian process: Transform.Undo(Mean + Coefficients k), for the correlations k
// with its centres.
type Kernel struct {
	Weight float64 `json:"weight"`
	Process
	// Mean has an entry for each mode.
	Mean []float64 `json:"mean"`
	// Coefficients has a row for each mode, and a column for each centre.
	Coefficients *mat.Dense `json:"-"`
	Transform    Transform  `json:"transform"`
	// Motion, if present, makes a field's scores of the kernel's values, which are then not one for each mode.
	Motion *Motion `json:"motion,omitempty"`
	// Clamp, if present, holds a scalar's value. Between two steps that no sample lies between, a process can take any.
	Clamp *[2]float64 `json:"clamp,omitempty"`
}

// output returns the kernel's value for the fitted quantity v.
func (k *Kernel) output(v float64) float64 {
	if v = k.Transform.Undo(v); k.Clamp != nil {
		return min(max(v, k.Clamp[0]), k.Clamp[1])
	}
	return v
}

// slopes returns the first and second derivatives of output.
func (k *Kernel) slopes(v float64) (first, second float64) {
	if k.output(v) != k.Transform.Undo(v) {
		return 0, 0
	}
	return k.Transform.Slopes(v)
}

// FirstModes returns the expansion of a field's first scores, before it has its modes. No kernel may have a Motion.
func (e Expansion) FirstModes(rank int) Expansion {
	e.Coefficients = mat.DenseCopyOf(e.Coefficients.Slice(0, len(e.Terms), 0, rank))
	if b := e.Blend; b != nil {
		e.Blend = &Blend{Polynomial: b.Polynomial, Constant: b.Constant[:rank]}
		for _, k := range b.Kernels {
			centres := k.Centres.RawMatrix().Rows
			k.Mean, k.Coefficients = k.Mean[:rank], mat.DenseCopyOf(k.Coefficients.Slice(0, rank, 0, centres))
			e.Blend.Kernels = append(e.Blend.Kernels, k)
		}
	}
	return e
}

// kernelProgram is a kernel that is ready to be evaluated.
type kernelProgram struct {
	*Kernel
	covariance *gp.Covariance
}

func (k *kernelProgram) scratch() int {
	size := k.covariance.Size() + k.covariance.Scratch()
	if k.Motion != nil {
		size += len(k.Motion.Offset) + len(k.Mean) + k.Motion.scratch()
	}
	return size
}

// moved returns the own scores of a kernel with a motion at the coordinates t, in the scratch space.
func (k *kernelProgram) moved(t, scratch []float64) []float64 {
	scores, scratch := scratch[:len(k.Motion.Offset)], scratch[len(k.Motion.Offset):]
	values, scratch := scratch[:len(k.Mean)], scratch[len(k.Mean):]
	row, scratch := scratch[:k.covariance.Size()], scratch[k.covariance.Size():]
	k.covariance.Row(row, t, scratch[:k.covariance.Scratch()])
	for v, mean := range k.Mean {
		values[v] = mean + kernel.Dot(row, k.Coefficients.RawRowView(v))
	}
	k.Motion.scores(scores, values, scratch)
	return scores
}

// addPoint adds the kernel's weighted scores at the coordinates t.
func (k *kernelProgram) addPoint(scores, t, scratch []float64) {
	if k.Motion != nil {
		kernel.Axpy(k.Weight, k.moved(t, scratch), scores)
		return
	}
	row, scratch := scratch[:k.covariance.Size()], scratch[k.covariance.Size():]
	k.covariance.Row(row, t, scratch)
	for mode, mean := range k.Mean {
		scores[mode] += k.Weight * k.output(mean+kernel.Dot(row, k.Coefficients.RawRowView(mode)))
	}
}

// movedBlock is block for a kernel with a motion.
func (k *kernelProgram) movedBlock(dst, standardized *mat.Dense, s *blockScratch) {
	d, n := standardized.Dims()
	scratch := reshape(&s.point, 1, d+k.scratch()).RawRowView(0)
	for j := range n {
		dst.SetCol(j, k.moved(mat.Col(scratch[:d], j, standardized), scratch[d:]))
	}
}

// block sets dst to the kernel's own scores (rows) at a block of points (columns), and rows to their correlations.
func (k *kernelProgram) block(dst, rows, standardized *mat.Dense, s *blockScratch) {
	if s.correlate(rows, k.covariance, standardized); len(k.Mean) == 1 {
		// These sums round as one point's does.
		for j := range rows.RawMatrix().Rows {
			dst.Set(0, j, kernel.Dot(rows.RawRowView(j), k.Coefficients.RawRowView(0)))
		}
	} else {
		kernel.Mul(dst, 0, blas.NoTrans, k.Coefficients, blas.Trans, rows)
	}
	for mode, mean := range k.Mean {
		row := dst.RawRowView(mode)
		for j, score := range row {
			row[j] = k.output(mean + score)
		}
	}
}
