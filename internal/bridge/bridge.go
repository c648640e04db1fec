// Package bridge is the program's side of the Python package. It answers requests to fit, load, save and evaluate
// models, on a stream that only its parent holds. The two are released in one wheel, so the protocol has no version.
//
// A message is the length of its header as four little-endian bytes, the header as JSON, and then the attachments
// whose sizes the header lists. Points are too many for a stream, and are passed in memory that both sides map.
package bridge

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
)

// Host is what the bridge shares with the commands, so that a setting or a location means the same to both.
type Host struct {
	Version string
	// Recipe decodes settings as strictly as a manifest's.
	Recipe func(settings []byte) (recipe.Recipe, error)
	// Resolve finds a stored model, and Destination a folder in which one may be saved.
	Resolve     func(ctx context.Context, location string) (artifact.Folder, *artifact.Revision, error)
	Destination func(ctx context.Context, location string) (artifact.Folder, error)
	// Put stores one file.
	Put func(ctx context.Context, location string, content []byte) error
}

// message is what requests and replies have in common.
type message struct {
	// Names and Sizes have an entry for each attachment.
	Names []string `json:"names,omitempty"`
	Sizes []int    `json:"sizes,omitempty"`
	parts [][]byte
}

func (m *message) attach(name string, data []byte) {
	m.Names, m.Sizes, m.parts = append(m.Names, name), append(m.Sizes, len(data)), append(m.parts, data)
}

// call is a request.
type call struct {
	message
	Op string `json:"op"`
	// Model is the caller's number for a model, and Drop lists those that it is done with.
	Model    int             `json:"model"`
	Drop     []int           `json:"drop"`
	Settings json.RawMessage `json:"settings"`
	Location string          `json:"location"`
	// Rows is the number of points in the window. In a column that has Levels, a value is an index into those.
	Rows   int                    `json:"rows"`
	Levels map[int][]recipe.Level `json:"levels"`
}

type reply struct {
	message
	Error string `json:"error,omitempty"`
	// Invalid says that the error is in what the user gave, and not in a store or a machine.
	Invalid  bool     `json:"invalid,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Columns names the values of a model's predictions.
	Columns []string `json:"columns,omitempty"`
	// Row is the point that Error is about.
	Row *int `json:"row,omitempty"`
}

type session struct {
	Host
	window []float64
	models map[int]*model.Model
}

// Serve answers requests until the stream ends, and then returns even if a fit is under way.
// The caller sends a request only once it has the reply to the last.
func (h Host) Serve(ctx context.Context, in io.Reader, out io.Writer, window []float64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &session{Host: h, window: window, models: map[int]*model.Model{}}
	reader, writer := bufio.NewReader(in), bufio.NewWriter(out)
	// The next request may arrive before the write of a reply has returned.
	var sending sync.Mutex
	for {
		c, err := receive(reader)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, id := range c.Drop {
			delete(s.models, id)
		}
		// A reply that cannot be sent means that the caller has gone, which the next read finds.
		answer := func() {
			r := s.answer(ctx, c)
			sending.Lock()
			defer sending.Unlock()
			_ = send(writer, r)
		}
		if c.Model != 0 {
			answer() // This is brief, and waking another thread would double the time of one point.
		} else {
			go answer()
		}
	}
}

func (s *session) answer(ctx context.Context, c *call) *reply {
	r := new(reply)
	var err error
	switch c.Op {
	case "fit":
		err = s.fit(ctx, c, r)
	case "load":
		err = s.load(ctx, c, r)
	case "save":
		err = s.save(ctx, c)
	case "put":
		err = s.Put(ctx, c.Location, c.parts[0])
	case "hold":
		err = s.hold(c, r)
	default:
		err = s.evaluate(c, r)
	}
	if err == nil {
		return r
	}
	code, _ := request.Terminate(err)
	damaged := errors.Is(err, manifest.ErrCorrupt) || errors.Is(err, manifest.ErrNewerFormat)
	return &reply{Error: err.Error(), Invalid: code == request.ExitBadInput || damaged, Row: r.Row}
}

func receive(r io.Reader) (*call, error) {
	var length uint32
	if err := binary.Read(r, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	header, c := make([]byte, length), new(call)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(header, c); err != nil {
		return nil, fmt.Errorf("a request is not from this release's Python package: %w", err)
	}
	for _, size := range c.Sizes {
		part := make([]byte, size)
		if _, err := io.ReadFull(r, part); err != nil {
			return nil, err
		}
		c.parts = append(c.parts, part)
	}
	return c, nil
}

func send(w *bufio.Writer, r *reply) error {
	header, err := json.Marshal(r)
	if err != nil {
		return err
	}
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	for _, part := range append([][]byte{length, header}, r.parts...) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return w.Flush()
}
