package controllers

import (
	"fmt"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/controllers/lifecycle"
)

// conflictPatience is how long passes may find their observations out of date, as when a cache lags,
// before status says so.
const conflictPatience = 5 * time.Second

// conflicts holds, for each object whose last pass met a conflict, when the unbroken run of such passes began.
type conflicts struct{ since sync.Map }

// streak is one pass's part in such a run.
type streak struct {
	all *conflicts
	key client.ObjectKey
	// since is zero if the last pass met no conflict.
	since, now time.Time
	// reported says that the pass goes on despite a conflict, in order to tell of it.
	reported bool
}

func (c *conflicts) begin(key client.ObjectKey, now time.Time) *streak {
	kept, _ := c.since.Load(key)
	since, _ := kept.(time.Time)
	return &streak{all: c, key: key, since: since, now: now}
}

func (c *conflicts) forget(key client.ObjectKey) { c.since.Delete(key) }

// obstacle is asObstacle, except that a conflict which has lasted is an obstacle too.
func (s *streak) obstacle(err error) (*lifecycle.Obstacle, error) {
	obstacle, err := asObstacle(err)
	if err == nil || s.since.IsZero() || s.now.Sub(s.since) < conflictPatience {
		return obstacle, err
	}
	s.reported = true
	return &lifecycle.Obstacle{Reason: v1alpha1.ReasonWriteConflict, Message: fmt.Sprintf(
		"every try since %s has met a conflict: %v", s.since.Format(time.RFC3339), err)}, nil
}

// end is result, with a growing wait for as long as the conflicts last.
func (s *streak) end(after time.Duration, err error) (reconcile.Result, error) {
	switch stale := isStale(err); {
	case !stale && !s.reported:
		s.all.forget(s.key)
	case s.since.IsZero():
		s.all.since.Store(s.key, s.now)
	case stale:
		// To wait as long as the conflicts have lasted doubles the wait each time.
		return result(min(max(s.now.Sub(s.since), atOnce), time.Minute), nil)
	}
	return result(after, err)
}
