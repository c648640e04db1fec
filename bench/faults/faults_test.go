// Package faults is a study of the operator under seeded faults. In each episode
// samples land, up to three faults strike at random requests of the training that
// follows, and the outcome is checked. The whole study is
//
//	go test ./bench/faults -v -faults 240 -tenants 10
package faults

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/test/rig"
)

var (
	faults  = flag.Int("faults", 20, "how many faults must strike")
	seed    = flag.Uint64("seed", 1, "seed of the faults' kinds and moments")
	tenants = flag.Int("tenants", 5, "how many tenants, each with an operator of its own, share them")
)

func TestFaults(t *testing.T) {
	r := rig.New(t)

	var mu sync.Mutex
	struck, episodes, trainings := map[string]int{}, 0, 0
	var all sync.WaitGroup
	for i := range *tenants {
		all.Go(func() {
			t.Run(fmt.Sprint("tenant", i), func(t *testing.T) {
				s := newStudy(t, r, rand.New(rand.NewPCG(*seed, uint64(i))))
				for len(s.struck)**tenants < *faults {
					s.episode()
				}
				mu.Lock()
				defer mu.Unlock()
				for _, kind := range s.struck {
					struck[kind]++
				}
				episodes, trainings = episodes+s.episodes, trainings+len(s.witness.finished)
			})
		})
	}
	all.Wait()

	total := 0
	for _, kind := range slices.Sorted(maps.Keys(struck)) {
		t.Logf("%4d %s", struck[kind], kind)
		total += struck[kind]
	}
	t.Logf("%4d faults in %d episodes, in which %d revisions were trained", total, episodes, trainings)
}

func newStudy(t *testing.T, r *rig.Rig, random *rand.Rand) *study {
	logs, err := os.Create(filepath.Join(t.TempDir(), "operator.log"))
	rig.Must(t, err)
	t.Cleanup(func() {
		_ = logs.Close()
		if text, _ := os.ReadFile(logs.Name()); t.Failed() {
			t.Logf("the operator's log ends:\n%s", text[max(0, len(text)-20000):])
		}
	})
	s := &study{Tenant: r.NewTenant(t), random: random, kinds: random.Perm(len(kinds)), witness: &witness{t: t}, strikes: make(chan strike)}
	s.startOperator = func() { s.operator = r.Manager(t, logs, "--namespace="+s.Namespace, "--store-timeout=2s") }
	s.startOperator()
	s.Proxy.Intercept(s.intercept)
	s.Surrogate.Spec.HistoryLimit, s.Surrogate.Spec.Serving = historyLimit, &v1alpha1.Servers{}
	s.land()
	s.Create(s.Set, s.Surrogate)
	return s
}
