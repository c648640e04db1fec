// Package server answers for one model over HTTP, in the Open Inference Protocol v2 and in UM-Bridge 1.0.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"example.com/surrogate-operator/model"
)

// The headers that the server adds to both protocols.
const (
	RevisionHeader     = "Surrogate-Revision"
	ExtrapolatedHeader = "Surrogate-Extrapolated"
)

// The defaults of Options.
const (
	DefaultName            = "surrogate"
	DefaultTimeout         = 30 * time.Second
	DefaultShutdownTimeout = 20 * time.Second
	DefaultMaxRequestBytes = 16 << 20
	DefaultMaxValues       = 4 << 20
)

// Options are a server's settings. Each has a default for its zero value.
type Options struct {
	// Name is the model's name in both protocols, and Version is the server's own.
	Name, Version string
	// Timeout limits reading a request, and then answering it.
	Timeout time.Duration
	// MaxRequestBytes limits a request's body, and MaxValues the predicted values in a response.
	MaxRequestBytes int64
	MaxValues       int
	// DrainDelay is how long the server still takes requests once it is told to stop,
	// and ShutdownTimeout is how long it then waits for those under way.
	DrainDelay, ShutdownTimeout time.Duration
	// Tokens, if set, are required by every endpoint but those for health and metrics.
	Tokens *Tokens
}

// Server is the HTTP handler of one model.
type Server struct {
	model   *model.Model
	options Options
	mux     *http.ServeMux
	metrics *metrics
	tensors tensorIndex
	// revision is the value of RevisionHeader.
	revision []string
	draining atomic.Bool
	// large has a place for each large request that may be in memory at once.
	large chan struct{}
}

// New returns the server of a model.
func New(m *model.Model, o Options) *Server {
	o.Name, o.Timeout = cmp.Or(o.Name, DefaultName), cmp.Or(o.Timeout, DefaultTimeout)
	o.MaxRequestBytes = cmp.Or(o.MaxRequestBytes, DefaultMaxRequestBytes)
	o.MaxValues = cmp.Or(o.MaxValues, DefaultMaxValues)
	o.ShutdownTimeout = cmp.Or(o.ShutdownTimeout, DefaultShutdownTimeout)
	s := &Server{
		model: m, options: o, mux: http.NewServeMux(), revision: []string{m.Manifest.Revision},
		metrics: newMetrics(o.Name, &m.Manifest), tensors: newTensorIndex(o.Name, m),
		large: make(chan struct{}, min(runtime.GOMAXPROCS(0)+1, mostLargeRequests)),
	}
	s.routeInference()
	s.routeBridge()
	s.mux.Handle("GET /metrics", s.metrics.handler())
	s.route("GET /manifest", "metadata", inferenceError, func(c *call) error { return c.reply(&m.Manifest) })
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()[RevisionHeader] = s.revision
	if s.draining.Load() {
		// A connection that is closed with a response loses nothing.
		// One that is closed while idle can lose a request on its way.
		w.Header().Set("Connection", "close")
	}
	s.mux.ServeHTTP(w, r)
}

// Serve answers on the listener until the context ends. It then reports that it
// is not ready, takes requests for DrainDelay more, and finishes those under way.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const (
		maxHeaderBytes = 64 << 10
		// Longer than the idle time-outs of common clients and proxies, so that they are the ones to close.
		idleTimeout = 11 * time.Minute
	)
	server := &http.Server{
		Handler: s, MaxHeaderBytes: maxHeaderBytes, IdleTimeout: idleTimeout,
		// The time to write includes the time to read, and leaves enough to say that the request timed out.
		ReadTimeout: s.options.Timeout, WriteTimeout: 2 * s.options.Timeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	s.draining.Store(true)
	time.Sleep(s.options.DrainDelay)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.options.ShutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return errors.Join(fmt.Errorf("some requests were still under way after %v: %w",
			s.options.ShutdownTimeout, err), server.Close())
	}
	return nil
}
