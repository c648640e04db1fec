package trainer

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
)

// LimitMemory has the garbage collector keep the heap within the container's
// limit, unless GOMEMLIMIT is set. The runtime itself follows the limit on CPU.
func LimitMemory() {
	// Outside a container there is no limit to find.
	_, _ = memlimit.Set(memlimit.WithRatio(0.9))
}

// containerMemory returns the container's limit, or 0 if there is none.
func containerMemory() int64 {
	limit, _ := memlimit.FromCgroup()
	return int64(limit)
}

// checkMemory refuses samples that cannot be trained on within the limit, before any time is spent on fitting them.
// The current model, which may be nil, stays in memory beside them.
func checkMemory(set *samples.Set, current *model.Model, limit int64) error {
	// workingMemory is about what the fits themselves and the report take.
	const workingMemory = 512 << 20
	need := trainingBytes(set)
	if current != nil {
		held := current.Manifest.Files[manifest.Arrays].Size
		need = need.plus(held, held)
	}
	if limit == 0 || need.least <= limit {
		return nil
	}
	return fault.Errorf(fault.LimitExceeded,
		"%d runs of %d outputs need over %d MiB of memory, and the limit is %d MiB; model fewer outputs at once, "+
			"or raise the limit (a Surrogate's trainer.resources.limits.memory) to about %d MiB",
		set.Points.RawMatrix().Rows, len(set.Outputs), need.least>>20, limit>>20, (need.most*5/4+workingMemory)>>20)
}

// size is a range of bytes. Only the fit tells how many kernels an output keeps, and how many modes a field has.
type size struct{ least, most int64 }

func (s size) plus(least, most int64) size { return size{s.least + least, s.most + most} }

// perValue is the size of a float64. An output has up to mostKernels, of up to mostCentres each.
const perValue, mostKernels, mostCentres = 8, 2, 2048

// trainingBytes is about what the samples and the model take at the peak of a training.
func trainingBytes(set *samples.Set) (total size) {
	// Each run of an output has a slice, and the model keeps its held-out results.
	const perRun = 56
	// A field's deviation is learnt from so many whole residuals and predictions.
	const residuals = 64
	point := perValue * int64(len(set.Inputs))
	for _, o := range set.Outputs {
		runs, width := int64(len(o.Values)), int64(len(o.Columns))
		held, stored := perRun*runs+perValue*width*(runs+min(2*runs, residuals)), storedBytes(o)
		// Outputs share their centres only where those are all the points.
		if runs > model.MaxDeviationCentres {
			held += point * model.MaxDeviationCentres
		}
		total = total.plus(held+stored.least, held+stored.most+mostKernels*point*min(runs, mostCentres))
	}
	return total
}

// storedBytes is about what an output takes in the artifact, beside the points and centres that all share.
func storedBytes(o samples.Output) size {
	// Each run has its value and held-out results. Terms and text take up to structure.
	const perRun, structure = 36, 64 << 10
	// A field has at least one mode, its mean, its deviation's profile, and 8 held-out curves with their predictions.
	const curves = 19
	runs, width := int64(len(o.Values)), int64(len(o.Columns))
	least := perRun*runs + perValue*(min(runs, model.MaxDeviationCentres)+width*curves)
	return size{least, least + perValue*(mostKernels*min(runs, mostCentres)+width*runs) + structure}
}

// onnxBytes is about the size of a model's ONNX file, given that of its arrays. There each kernel has its own centres.
func onnxBytes(m *model.Model, arrays int) int {
	for _, e := range m.Expansions {
		for k := 0; e.Blend != nil && k < len(e.Blend.Kernels); k++ {
			inputs, centres := e.Blend.Kernels[k].Centres.Dims()
			arrays += perValue * inputs * centres
		}
	}
	return arrays
}

const (
	// heapSlack is about how much garbage may gather beside large samples.
	heapSlack = 40 << 20
	// largeModel is the size above which an artifact does not repeat the model as ONNX.
	largeModel = 128 << 20
)

// paceCollector suits the garbage collector to samples of the given size, until
// the returned function is called. A large heap is mostly arrays without pointers,
// so collecting it often costs little, and letting it double costs much.
func paceCollector(bytes int64) (restore func()) {
	const mostGrowth = 40 // per cent
	before := debug.SetGCPercent(int(min(max(100*heapSlack/max(bytes, 1), 5), mostGrowth)))
	ballast()
	return func() { debug.SetGCPercent(before) }
}

// ballast spares a small fit dozens of collections. It is never touched, and so takes no memory.
var ballast = sync.OnceValue(func() []byte { return make([]byte, heapSlack) })
