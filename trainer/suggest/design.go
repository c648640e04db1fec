package suggest

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/kernel"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/gp"
	"example.com/surrogate-operator/trainer/method"
)

// Points are chosen in rounds, each from new candidates and by new reference points.
const (
	candidateCount = 1024
	referenceCount = 768
	roundSize      = 96
	// A process is conditioned on at most so many of the model's points, and as many of the others.
	mostKnown = 1024
)

// aim is what designed points are for.
type aim interface {
	// candidates returns points that may be worth running.
	candidates() [][]float64
	// stakes returns points at which the error matters, and what is at stake at them for each output.
	stakes() ([][]float64, []stake)
}

// stake is one output's error at some reference points.
type stake struct {
	// process says how the errors at different points go together.
	process *model.Process
	// losses has the part of the goal's error that each point stands for.
	losses []float64
}

// place returns count marked points that do most for an aim, given the model's points and those that are pending.
func place(ctx context.Context, s *space, a aim, pending [][]float64, count int) ([][]float64, error) {
	fitted, taken := rowsOf(s.model.Points), map[string]bool{}
	for _, point := range slices.Concat(fitted, pending) {
		taken[pointKey(point)] = true
	}
	fitted = method.Pick(fitted, method.Some(len(fitted), mostKnown))
	var designed [][]float64
	for len(designed) < count {
		var pool [][]float64
		var worth []float64
		for _, point := range a.candidates() {
			if point = s.marked(point); !taken[pointKey(point)] {
				pool, worth = append(pool, point), append(worth, s.worth(point))
			}
		}
		if len(pool) == 0 {
			return nil, fault.Errorf(fault.LimitExceeded,
				"so few inputs leave room for only %d more designed points: "+
					"ask for fewer, or for a larger random share",
				len(designed))
		}
		references, stakes := a.stakes()
		coming := slices.Concat(pending, designed)
		known := s.standardize(slices.Concat(fitted, coming[max(len(coming)-mostKnown, 0):]))
		candidates, measured := s.standardize(pool), s.standardize(references)
		contests := make([]*contest, len(stakes))
		for k, stake := range stakes {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			contests[k] = newContest(stake, known, len(fitted), candidates, measured)
		}
		designed = append(designed, choose(contests, pool, worth, taken, min(roundSize, count-len(designed)))...)
	}
	return designed, nil
}

// worth discounts a point at which the simulator may fail. It is steep, since the
// error is always largest on the brink of a region where no run has a result.
func (s *space) worth(point []float64) float64 {
	return math.Pow(1-s.model.FailureChance(point), 16)
}

func pointKey(point []float64) string {
	key, _ := binary.Append(nil, binary.LittleEndian, point) // Floats have a fixed size, so this cannot fail.
	return string(key)
}

// choose takes up to count points from the pool, each the best given those before it.
func choose(contests []*contest, pool [][]float64, worth []float64, taken map[string]bool, count int) [][]float64 {
	var chosen [][]float64
	gains, spent := make([]float64, len(pool)), make([]float64, len(pool))
	for range min(count, len(pool)) {
		clear(gains)
		for _, c := range contests {
			c.addGains(gains)
		}
		floats.Mul(gains, worth)
		floats.Add(gains, spent)
		best := floats.MaxIdx(gains)
		spent[best] = math.Inf(-1)
		if key := pointKey(pool[best]); !taken[key] {
			taken[key], chosen = true, append(chosen, pool[best])
			for _, c := range contests {
				c.choose(best)
			}
		}
	}
	return chosen
}

// contest holds what each of some candidates would do for one output, as others are chosen. A run at
// a candidate removes from the loss at a reference point the share that it removes of the variance there.
type contest struct {
	// among is the candidates' prior covariance, and whitened has the part of each that the known points explain.
	among            *gp.Covariance
	points, whitened *mat.Dense
	// variances are the candidates', noise included.
	variances []float64
	// covariances has a row for each candidate, and a column for each reference point. The squared
	// norm of a row, over the candidate's variance, is the loss that it would remove.
	covariances *mat.Dense
	// chosen has the candidates' scaled covariances with each that was chosen.
	chosen [][]float64
}

// newContest takes coordinates (rows). The first of the known points are the model's, whose losses the stake has.
func newContest(s stake, known *mat.Dense, fitted int, candidates, references *mat.Dense) *contest {
	posterior := gp.NewPosterior(gp.NewCovariance(s.process.Prior, known), s.process.Nugget)
	c := &contest{
		among: gp.NewCovariance(s.process.Prior, candidates), points: candidates,
		whitened: posterior.Whiten(candidates),
	}
	measured := posterior.Whiten(references)
	c.covariances = gp.NewCovariance(s.process.Prior, references).Rows(candidates)
	var explained mat.Dense
	explained.ReuseAs(c.covariances.Dims())
	kernel.Mul(&explained, 0, blas.NoTrans, c.whitened, blas.Trans, measured)
	c.covariances.Sub(c.covariances, &explained)

	weights := make([]float64, len(s.losses))
	for r, loss := range s.losses {
		// The factor is triangular, so the first entries are what the model's own points explain.
		weights[r] = math.Sqrt(loss / variance(posterior, measured.RawRowView(r)[:fitted]))
	}
	for i := range candidates.RawMatrix().Rows {
		floats.Mul(c.covariances.RawRowView(i), weights)
		c.variances = append(c.variances, variance(posterior, c.whitened.RawRowView(i)))
	}
	return c
}

// variance returns that of a run at a whitened point.
func variance(p *gp.Posterior, whitened []float64) float64 {
	return p.Nugget + max(1-kernel.Dot(whitened, whitened), 0)
}

// addGains adds the loss that each candidate would remove.
func (c *contest) addGains(gains []float64) {
	for i, variance := range c.variances {
		if row := c.covariances.RawRowView(i); variance > 0 {
			gains[i] += kernel.Dot(row, row) / variance
		}
	}
}

// choose conditions the other candidates on the value at one of them.
func (c *contest) choose(best int) {
	if !(c.variances[best] > 0) {
		return
	}
	with, scale := make([]float64, len(c.variances)), 1/math.Sqrt(c.variances[best])
	c.among.Row(with, c.points.RawRowView(best), make([]float64, c.among.Scratch()))
	for i := range with {
		with[i] -= kernel.Dot(c.whitened.RawRowView(i), c.whitened.RawRowView(best))
	}
	for _, earlier := range c.chosen {
		kernel.Axpy(-earlier[best], earlier, with)
	}
	floats.Scale(scale, with)
	c.chosen = append(c.chosen, with)

	removed := mat.Row(nil, best, c.covariances)
	for i, covariance := range with {
		c.variances[i] -= covariance * covariance
		kernel.Axpy(-covariance*scale, removed, c.covariances.RawRowView(i))
	}
}
