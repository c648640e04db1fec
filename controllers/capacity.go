package controllers

import (
	"context"
	"fmt"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
	"example.com/surrogate-operator/controllers/workload"
)

// capacity caps the unfinished Jobs, first come first served.
type capacity struct {
	cache client.Reader
	gate  *gate

	mu sync.Mutex
	// counted says that the Jobs from before this process have their places.
	counted bool
}

func newCapacity(cache client.Reader, limit int) *capacity {
	return &capacity{cache: cache, gate: newGate(limit)}
}

// count gives a place to each Job that is already there. Only its first call does anything.
func (c *capacity) count(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counted || c.gate.limit == 0 {
		return nil
	}
	var jobs batchv1.JobList
	if err := c.cache.List(ctx, &jobs, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	for i := range jobs.Items {
		job := &jobs.Items[i]
		surrogate := workload.Parent(v1alpha1.SurrogateKind, job)
		if surrogate.Name != "" && jobState(job, nil).Active() {
			c.gate.occupy("", surrogate)
		}
	}
	c.counted = true
	return nil
}

// reserve takes a place for a Surrogate's next Job, or joins the queue for one.
func (c *capacity) reserve(surrogate client.ObjectKey) error {
	if c.gate.limit == 0 || c.gate.enter("", surrogate, false) {
		return nil
	}
	return &lifecycle.Obstacle{
		Reason:  v1alpha1.ReasonAtCapacity,
		Message: fmt.Sprintf("waiting for a turn to train: the operator runs at most %d Jobs at a time", c.gate.limit),
	}
}

// settle ends a reconcile: the Surrogate keeps its place only if it has a Job, or waits for one.
func (c *capacity) settle(surrogate client.ObjectKey, active, waiting bool) {
	switch {
	case c.gate.limit == 0:
	case active:
		c.gate.occupy("", surrogate)
	case !waiting:
		c.gate.leave(surrogate)
	}
}
