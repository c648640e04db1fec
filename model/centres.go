package model

import (
	"cmp"

	"gonum.org/v1/gonum/mat"

	"example.com/surrogate-operator/model/internal/npz"
)

// Most of a model's processes have the same centres, which would be most of its size. They are stored and loaded once.

// eachProcess visits every process, with the name of the array of its centres.
func (m *Model) eachProcess(visit func(name string, p *Process)) {
	for k := range m.Expansions {
		e, prefix := &m.Expansions[k], outputPrefix(k)
		for i := 0; e.Blend != nil && i < len(e.Blend.Kernels); i++ {
			visit(kernelPrefix(prefix, i)+"centres", &e.Blend.Kernels[i].Process)
		}
		if e.Deviation != nil {
			visit(prefix+"deviation/centres", &e.Deviation.Process)
		}
	}
	if m.Failures != nil {
		visit("failures/centres", &m.Failures.Process)
	}
}

// addCentres adds each distinct array of centres, and returns the aliases of the others.
func (m *Model) addCentres(w *npz.Writer) map[string]string {
	type array struct {
		name    string
		centres *mat.Dense
	}
	aliases, bySum := map[string]string{}, map[float64][]array{}
	m.eachProcess(func(name string, p *Process) {
		sum := mat.Sum(p.Centres)
		for _, stored := range bySum[sum] {
			if mat.Equal(stored.centres, p.Centres) {
				aliases[name] = stored.name
				return
			}
		}
		bySum[sum] = append(bySum[sum], array{name, p.Centres})
		addMatrix(w, name, p.Centres)
	})
	return aliases
}

// takeCentres gives each process its centres, or nil if they are missing.
func (m *Model) takeCentres(r *npz.Reader, aliases map[string]string) {
	taken := map[string]*mat.Dense{}
	m.eachProcess(func(name string, p *Process) {
		if name = cmp.Or(aliases[name], name); taken[name] == nil {
			taken[name] = takeMatrix(r, name)
		}
		p.Centres = taken[name]
	})
}
