package simulator

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/store"
)

// Volume is the folder that the containers of a pod share. Each file in it appears whole.
type Volume string

const (
	// taskName is absent if the run is not this pod's to make.
	taskName   = "task.json"
	recordName = "record"
	storedName = "stored"

	pollEvery = 50 * time.Millisecond
	// maxPause is the longest between two tries at a store that is down.
	maxPause = 5 * time.Second
)

func (v Volume) path(name string) string { return filepath.Join(string(v), name) }

func (v Volume) put(ctx context.Context, name string, data []byte) error {
	return store.Disk{}.Put(ctx, v.path(name), data, store.Condition{})
}

func (v Volume) has(name string) bool {
	_, err := os.Lstat(v.path(name))
	return err == nil
}

// Prepare leaves the run's task in the volume, and a copy of this program for the simulator's container to start with.
func (v Volume) Prepare(ctx context.Context, folder campaign.Folder, batch, index int) error {
	var task *campaign.Task
	err := persist(ctx, func() (err error) {
		task, err = folder.Claim(ctx, batch, index)
		return err
	})
	if err != nil {
		return err
	}
	if task != nil {
		data, err := json.Marshal(task)
		if err != nil {
			return err
		}
		if err := v.put(ctx, taskName, data); err != nil {
			return err
		}
	}
	return v.install()
}

func (v Volume) install() error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(path)
	if err != nil {
		return err
	}
	defer program.Close()
	installed, err := os.OpenFile(v.path(campaign.Program), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(installed, program)
	return errors.Join(err, installed.Close())
}

// Simulate makes the run. It then keeps the pod alive until the record is stored, even if it is told to stop.
func (v Volume) Simulate(ctx context.Context, simulator Command) error {
	data, err := os.ReadFile(v.path(taskName))
	if errors.Is(err, fs.ErrNotExist) {
		slog.InfoContext(ctx, "nothing to do: the run has finished, or has gone to another Job")
		return nil
	}
	var task campaign.Task
	if err := errors.Join(err, json.Unmarshal(data, &task)); err != nil {
		return err
	}
	record, err := simulator.Run(ctx, task, string(v))
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(record); err != nil {
		return err
	}
	if err := v.put(context.WithoutCancel(ctx), recordName, encoded.Bytes()); err != nil {
		return err
	}
	if record.Failure != "" {
		slog.WarnContext(ctx, "the run has failed", "run", task.Run, "cause", record.Failure)
	}
	for !v.has(storedName) {
		time.Sleep(pollEvery)
	}
	return nil
}

// Record stores the record once it appears, however long the store is down: the run has been paid for.
// A sidecar that ends is started again, with its Secret read anew. So Record fails if the store refuses,
// as it does keys that were rotated during the run, and otherwise returns only when it is told to stop.
func (v Volume) Record(ctx context.Context, folder campaign.Folder) error {
	for !v.has(recordName) {
		if ctx.Err() != nil {
			return nil
		}
		time.Sleep(pollEvery)
	}
	record, err := v.readRecord()
	if err != nil {
		return fmt.Errorf("reading the simulator's record: %w", err)
	}
	steady := context.WithoutCancel(ctx)
	if err := persist(steady, func() error { return folder.Put(steady, record) }); err != nil {
		return err
	}
	slog.InfoContext(ctx, "stored", "url", folder.Store.URL(folder.RunKey(record.Run)))
	if err := v.put(steady, storedName, nil); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

// readRecord follows no link out of the volume, where the simulator can write: this container has keys.
func (v Volume) readRecord() (*campaign.Record, error) {
	file, err := os.OpenInRoot(string(v), recordName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var record campaign.Record
	return &record, gob.NewDecoder(io.LimitReader(file, 2*maxBytes)).Decode(&record)
}

// persist tries again for as long as the store is unavailable.
func persist(ctx context.Context, try func() error) error {
	for pause := pollEvery; ; pause = min(2*pause, maxPause) {
		err := try()
		if store.ReasonOf(err) != store.Unavailable {
			return err
		}
		slog.WarnContext(ctx, "trying again", "error", err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return err
		}
	}
}
