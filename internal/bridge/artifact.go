package bridge

import (
	"bytes"
	"context"
	"io"
	"path"
	"sync"

	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer"
)

// fit trains a model on the attached sample files, and replies with its artifact.
func (s *session) fit(ctx context.Context, c *call, r *reply) error {
	settings, err := s.Recipe(c.Settings)
	if err != nil {
		return err
	}
	task := trainer.Task{Request: &request.Request{Recipe: settings}}
	for i, data := range c.parts {
		file := samples.InMemory(c.Names[i], data)
		object := store.Object{Key: file.Name, Size: file.Size, ETag: manifest.Digest(data)}
		task.Files, task.Listing.Files = append(task.Files, file), append(task.Listing.Files, object)
	}
	var heard warnings
	result, err := trainer.Trainer{Version: s.Version, Observer: &heard}.Train(ctx, task)
	if err != nil {
		return err
	}
	r.Warnings = heard.list
	for _, o := range result.Manifest.Outputs {
		if o.Error.Bound == nil {
			r.Warnings = append(r.Warnings, o.Name+" has no error bound: "+o.Error.Withheld)
		}
	}
	return r.attachArtifact(result.Manifest, result.Payloads)
}

// warnings gathers those of a fit.
type warnings struct {
	mutex sync.Mutex
	list  []string
}

func (*warnings) Progress(trainer.Stage, int, int) {}

func (w *warnings) Warn(message string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.list = append(w.list, message)
}

// load replies with a stored artifact. Its manifest has no bound that later samples refuted.
func (s *session) load(ctx context.Context, c *call, r *reply) error {
	folder, revision, err := s.Resolve(ctx, c.Location)
	if err != nil {
		return err
	}
	payloads := map[string][]byte{}
	for _, name := range manifest.Payloads() {
		if entry, listed := revision.Files[name]; listed {
			var content bytes.Buffer
			if err := folder.Fetch(ctx, "")(&content, entry); err != nil {
				return err
			}
			payloads[name] = content.Bytes()
		}
	}
	for _, note := range revision.Data.Notes {
		if note.Reason == artifact.NoteRefuted {
			r.Warnings = append(r.Warnings, note.Message)
		}
	}
	return r.attachArtifact(revision.Manifest, payloads)
}

func (s *session) save(ctx context.Context, c *call) error {
	m, payloads, err := c.artifact()
	if err != nil {
		return err
	}
	folder, err := s.Destination(ctx, c.Location)
	if err != nil {
		return err
	}
	return folder.Save(ctx, *m, payloads)
}

// hold verifies the attached artifact, and keeps its model for evaluation.
func (s *session) hold(c *call, r *reply) error {
	m, payloads, err := c.artifact()
	if err != nil {
		return err
	}
	held, err := model.Decode(m, func(dst io.Writer, entry manifest.File) error {
		return entry.Copy(dst, bytes.NewReader(payloads[path.Base(entry.Key)]))
	})
	if err != nil {
		return err
	}
	s.models[c.Model], r.Columns = held, held.Columns()
	return nil
}

// attachArtifact attaches the files of a model's folder, as `surrogate fit` writes them.
func (m *message) attachArtifact(described manifest.Manifest, payloads map[string][]byte) error {
	described.Files = map[string]manifest.File{}
	for name, data := range payloads {
		described.Files[name] = manifest.Describe(name, data)
		m.attach(name, data)
	}
	encoded, err := described.Encode()
	m.attach(manifest.Name, encoded)
	return err
}

// artifact returns what attachArtifact attached.
func (m *message) artifact() (*manifest.Manifest, map[string][]byte, error) {
	payloads := map[string][]byte{}
	for i, name := range m.Names {
		payloads[name] = m.parts[i]
	}
	described, err := manifest.Decode(payloads[manifest.Name])
	delete(payloads, manifest.Name)
	return described, payloads, err
}
