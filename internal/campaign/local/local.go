// Package local runs a Campaign on one machine. It makes the operator's
// decision from the same ledger, and has processes in place of pods.
package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/simulator"
	"example.com/surrogate-operator/trainer/planner"
)

// gather is how long the runs that end together are waited for, so that one plan takes them all in.
const gather = 100 * time.Millisecond

// Campaign is one whose folder is on a disk.
type Campaign struct {
	Folder    campaign.Folder
	Question  campaign.Question
	Spec      campaign.Spec
	Simulator simulator.Command
	// Observe is told of each decision.
	Observe func(campaign.Decision)
}

// ending is that of a run or, with run 0, of the planner.
type ending struct {
	run     int
	attempt campaign.Attempt
	err     error
}

type runner struct {
	Campaign
	work     sync.WaitGroup
	endings  chan ending
	attempts map[int]campaign.Attempt
	running  int
	planning bool
}

// Run returns the ledger once the Campaign has ended. If ctx ends first, it stops the simulators, and
// another call resumes the Campaign. After any other error, the runs that are under way finish first.
func (c Campaign) Run(ctx context.Context) (campaign.Ledger, error) {
	locked, err := lock(c.Folder)
	if err != nil {
		return campaign.Ledger{}, err
	}
	defer locked.Close()
	r := &runner{Campaign: c, endings: make(chan ending, c.Spec.Parallelism+1), attempts: map[int]campaign.Attempt{}}
	defer r.work.Wait()
	for {
		d, err := r.step(ctx)
		if err == nil && d.Ledger.Reason(c.Spec) != "" && !r.planning {
			return d.Ledger, nil
		}
		if err == nil {
			err = r.await(ctx, d.Wait)
		}
		if err != nil {
			return d.Ledger, err
		}
	}
}

// lock keeps a second process out of the folder. The lock ends with the file, or with this process.
func lock(folder campaign.Folder) (*os.File, error) {
	path := folder.Private("lock")
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("cannot lock %s (%w); if another process runs this Campaign, wait for it or stop it",
			path, err)
	}
	return file, nil
}

func (r *runner) step(ctx context.Context) (d campaign.Decision, err error) {
	o := campaign.Observation{Now: time.Now().UTC(), Spec: r.Spec, Attempts: r.attempts, Planning: r.planning}
	if o.Ledger, err = r.Folder.Ledger(ctx); err != nil {
		return d, err
	}
	if err := r.Folder.Observe(ctx, &o); err != nil {
		return d, err
	}
	d = campaign.Decide(o)
	if err := r.Folder.Commit(ctx, o, d, r.Question); err != nil {
		return d, err
	}
	tasks, err := r.Folder.Tasks(ctx, d.Launch...)
	if err != nil {
		return d, err
	}
	maps.DeleteFunc(r.attempts, func(_ int, a campaign.Attempt) bool { return a.State != campaign.Active })
	for _, task := range tasks {
		r.attempts[task.Run], r.running = campaign.Attempt{State: campaign.Active}, r.running+1
		r.work.Go(func() { r.endings <- r.simulate(ctx, task) })
	}
	if d.Ask {
		r.planning = true
		r.work.Go(func() {
			_, err := planner.Run(ctx, r.Folder)
			r.endings <- ending{err: err}
		})
	}
	r.Observe(d)
	return d, nil
}

func (r *runner) simulate(ctx context.Context, task campaign.Task) ending {
	record, err := r.Simulator.Run(ctx, task, os.TempDir())
	if errors.Is(err, simulator.ErrKilled) {
		killed := campaign.Attempt{State: campaign.Killed, Cause: err.Error(), Log: string(record.Log)}
		return ending{run: task.Run, attempt: killed}
	}
	if err == nil {
		err = r.Folder.Put(context.WithoutCancel(ctx), record)
	}
	return ending{run: task.Run, err: err}
}

// await returns when something has ended, or when a time that is not 0 has passed.
func (r *runner) await(ctx context.Context, wait time.Duration) error {
	var due <-chan time.Time
	if wait > 0 {
		due = time.After(wait)
	}
	for gathering := false; ; gathering = true {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-due:
			return nil
		case end := <-r.endings:
			if end.run == 0 {
				r.planning = false
			} else {
				r.attempts[end.run], r.running = end.attempt, r.running-1
			}
			if end.err != nil || end.run == 0 || r.running == 0 {
				return end.err
			}
		}
		if !gathering {
			due = time.After(gather)
		}
	}
}
