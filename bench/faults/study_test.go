package faults

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing/iotest"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/types"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/test/rig"
	"example.com/surrogate-operator/test/sandbox"
)

// kind is one sort of fault.
type kind struct {
	name string
	// within is the number of requests among which it strikes, of those that fit.
	within int
	fits   func(*study, *http.Request) bool
	// act, if set, runs while the request is held up.
	act func(*study)
	// spoil, if set, handles the request.
	spoil rig.Interceptor
}

func always(*study, *http.Request) bool       { return true }
func writing(_ *study, r *http.Request) bool  { return r.Method == http.MethodPut }
func training(s *study, _ *http.Request) bool { return s.trainer().Name != "" }

var kinds = []kind{
	{name: "operator killed", within: 60, fits: always, act: (*study).restartOperator},
	{name: "operator killed at a write", within: 8, fits: writing, act: (*study).restartOperator},
	{name: "trainer killed", within: 20, fits: training, act: func(s *study) { s.Kubelet.Kill(s.trainer()) }},
	{name: "Job deleted", within: 20, fits: training, act: (*study).deleteJob},
	{name: "store down", within: 60, fits: always, act: func(s *study) { s.impair(rig.Down) }},
	{name: "store slow", within: 60, fits: always, act: func(s *study) { s.impair(slow) }},
	{name: "upload cut", within: 8, fits: writing, spoil: cutUpload},
	{name: "upload's answer lost", within: 8, fits: writing, spoil: loseAnswer},
	{name: "spec edited", within: 60, fits: always, act: (*study).editSpec},
	{name: "samples landing", within: 60, fits: always, act: (*study).land},
	{name: "file in the wrong unit", within: 60, fits: always, act: (*study).landWrongUnit},
	{name: "file with no output", within: 60, fits: always, act: (*study).landUnreadable},
}

// armed is a fault that strikes when so many more fitting requests have passed.
type armed struct {
	kind
	after int
}

// strike hands a fault to the study's own goroutine.
type strike struct {
	kind
	done chan struct{}
}

// study is one tenant's part. Only the fields below mu are used by the proxy's goroutines.
type study struct {
	*rig.Tenant
	random        *rand.Rand
	witness       *witness
	operator      sandbox.Process
	startOperator func()
	strikes       chan strike
	// kinds is the order in which they take turns.
	kinds                  []int
	files, episodes, drawn int
	struck                 []string
	// bad are the bad files that are there now, and lost the revisions that were deleted while pinned.
	bad, lost []string

	mu    sync.Mutex
	armed []armed
	// live says that the episode's first write has come, so that faults are not spent on idle polls.
	live, paused  bool
	impairment    rig.Interceptor
	impairedUntil time.Time
}

func (s *study) episode() {
	if s.pinIsLost() {
		s.Edit(func(surrogate *v1alpha1.Surrogate) { surrogate.Spec.Pin = "" })
	} else if s.random.IntN(5) == 0 {
		s.losePin()
	}
	s.mu.Lock()
	for count := 1 + s.random.IntN(3); len(s.armed) < count; s.drawn++ {
		k := kinds[s.kinds[s.drawn%len(kinds)]]
		s.armed = append(s.armed, armed{k, s.random.IntN(k.within)})
	}
	s.live = false
	s.mu.Unlock()

	s.land()
	s.mend()
	s.Await("the episode to end", func() bool {
		for {
			select {
			case hit := <-s.strikes:
				if s.struck = append(s.struck, hit.name); hit.act != nil {
					hit.act(s)
				}
				close(hit.done)
			default:
				return s.settled()
			}
		}
	})
	s.check()
	s.episodes++
}

// settled reports whether the operator has had its last word on the present samples and spec. If so, faults pause.
func (s *study) settled() bool {
	s.Get(s.Surrogate)
	verdict, latest := s.Condition(v1alpha1.UpToDate), s.Surrogate.Status.Latest
	if !slices.Contains(lastWords, verdict.Reason) || s.Condition(v1alpha1.Training).Reason != v1alpha1.ReasonIdle {
		return false
	}
	wanted := s.wanted()
	if string(latest.Revision) != wanted || !slices.ContainsFunc(s.Surrogate.Status.History, func(h v1alpha1.HistoryEntry) bool { return h.Revision == latest.Revision }) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live = false
	return true
}

var lastWords = []string{
	v1alpha1.ReasonLatestSamples, v1alpha1.ReasonPinned, v1alpha1.ReasonInvalidPin,
	v1alpha1.ReasonTargetMissed, v1alpha1.ReasonRegressed, v1alpha1.ReasonConflictingRuns,
}

func (s *study) intercept(w http.ResponseWriter, r *http.Request, store http.Handler) {
	store = s.witness.watching(r, store)
	if k, ok := s.due(r); ok {
		hit := strike{k, make(chan struct{})}
		select {
		case s.strikes <- hit:
			<-hit.done
		case <-s.T.Context().Done():
		}
		if k.spoil != nil {
			k.spoil(w, r, store)
			return
		}
	}
	s.mu.Lock()
	impairment, impaired := s.impairment, time.Now().Before(s.impairedUntil)
	s.mu.Unlock()
	if impaired {
		impairment(w, r, store)
	} else {
		store.ServeHTTP(w, r)
	}
}

// due counts a request, and returns the first fault whose moment has come.
func (s *study) due(r *http.Request) (kind, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live = s.live || r.Method == http.MethodPut; !s.live || s.paused {
		return kind{}, false
	}
	for i := range s.armed {
		a := &s.armed[i]
		if !a.fits(s, r) {
			continue
		}
		if a.after--; a.after < 0 {
			k := a.kind
			s.armed = slices.Delete(s.armed, i, i+1)
			return k, true
		}
	}
	return kind{}, false
}

func (s *study) restartOperator() {
	s.operator.Kill()
	s.startOperator()
}

func (s *study) trainer() types.NamespacedName {
	for _, pod := range s.Kubelet.Running() {
		if pod.Namespace == s.Namespace {
			return pod
		}
	}
	return types.NamespacedName{}
}

func (s *study) deleteJob() {
	s.Delete(&batchv1.Job{ObjectMeta: s.Meta(v1alpha1.TrainerName(s.Surrogate.Name))})
}

func (s *study) impair(how rig.Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.impairment, s.impairedUntil = how, time.Now().Add(time.Duration(200+s.random.IntN(2000))*time.Millisecond)
}

// slow holds writes for longer than the operator waits, and then carries them out all the same.
func slow(w http.ResponseWriter, r *http.Request, store http.Handler) {
	delay := 300 * time.Millisecond
	if r.Method == http.MethodPut {
		delay = 2500 * time.Millisecond
	}
	body, _ := io.ReadAll(r.Body)
	time.Sleep(delay)
	late := r.WithContext(context.WithoutCancel(r.Context()))
	late.Body = io.NopCloser(bytes.NewReader(body))
	store.ServeHTTP(w, late)
}

func cutUpload(_ http.ResponseWriter, r *http.Request, store http.Handler) {
	r.Body = io.NopCloser(io.MultiReader(io.LimitReader(r.Body, r.ContentLength/2), iotest.ErrReader(errors.New("cut"))))
	loseAnswer(nil, r, store)
}

func loseAnswer(_ http.ResponseWriter, r *http.Request, store http.Handler) {
	store.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

func (s *study) editSpec() {
	choice := s.random.IntN(4)
	s.Edit(func(surrogate *v1alpha1.Surrogate) {
		spec := &surrogate.Spec
		switch current := surrogate.Status.Current; {
		case spec.Pin != "" || spec.Accuracy.Target != 0:
			spec.Pin, spec.Accuracy.Target = "", 0
		case choice == 0 && current != nil:
			spec.Pin = current.Revision
		case choice == 1:
			spec.Accuracy.Target = 0.005 // which degree 3 meets, and degree 2 does not
		default:
			spec.Fit.IndexSet.TotalDegree = 5 - spec.Fit.IndexSet.TotalDegree
		}
	})
}

func (s *study) land() {
	s.files++
	s.Land(fmt.Sprint(s.files))
}
