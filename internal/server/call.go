package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// A request with more bytes or predicted values than this is large. Large ones
	// take turns, which bounds the server's memory, and small ones never wait for them.
	largeRequest      = 64 << 10
	mostLargeRequests = 4
)

var jsonType = []string{"application/json"}

// refusal is an error with its HTTP status. Any other error is a bad request.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// call is one request under way.
type call struct {
	*Server
	w        http.ResponseWriter
	r        *http.Request
	deadline time.Time
	isLarge  bool
	// in and out keep their storage from one small request to the next.
	in  bytes.Buffer
	out []byte
	// holding keeps all of out back, however long it grows.
	holding bool
}

var calls = sync.Pool{New: func() any { return new(call) }}

// errorFormat returns a protocol's status and body for an error.
type errorFormat func(status int, message string) (int, any)

// route adds an endpoint, whose requests are counted under the given name.
func (s *Server) route(pattern, name string, format errorFormat, answer func(*call) error) {
	meter := s.metrics.endpoint(name)
	if tokens := s.options.Tokens; tokens != nil && name != "health" {
		answer = tokens.guarded(answer)
	}
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c, start, status := calls.Get().(*call), time.Now(), http.StatusOK
		c.Server, c.w, c.r, c.deadline = s, w, r, start.Add(s.options.Timeout)
		defer c.finish()
		if err := answer(c); err != nil {
			status = http.StatusBadRequest
			if refused, ok := errors.AsType[*refusal](err); ok {
				status = refused.status
			}
			var body any
			status, body = format(status, err.Error())
			c.send(status, body)
		}
		meter.record(status, time.Since(start))
	})
}

func (c *call) finish() {
	if c.isLarge {
		<-c.large
		return
	}
	c.in.Reset()
	c.Server, c.w, c.r, c.out = nil, nil, nil, c.out[:0]
	calls.Put(c)
}

// admit waits for the call's turn, if its size makes it a large one.
func (c *call) admit(size int64) error {
	if c.isLarge || size <= largeRequest {
		return nil
	}
	select {
	case c.large <- struct{}{}:
		c.isLarge = true
		return nil
	case <-c.r.Context().Done():
	case <-time.After(time.Until(c.deadline) / 2): // The other half is for reading and answering.
	}
	c.w.Header().Set("Retry-After", "1")
	return refuse(http.StatusServiceUnavailable,
		"the server is busy with other large requests: try again, or add replicas")
}

// body returns the request's body, which is valid until the call finishes.
func (c *call) body() ([]byte, error) {
	if encoding := c.r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, refuse(http.StatusUnsupportedMediaType,
			"the request has the content encoding %q: send it uncompressed", encoding)
	}
	limit, length := c.options.MaxRequestBytes, c.r.ContentLength
	var err error
	switch {
	case length > limit:
		err = &http.MaxBytesError{Limit: limit}
	case length >= 0:
		if err = c.admit(length); err == nil {
			c.in.Grow(int(length) + bytes.MinRead)
			_, err = c.in.ReadFrom(c.r.Body)
		}
	default:
		err = c.readChunked(http.MaxBytesReader(c.w, c.r.Body, limit))
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, refuse(http.StatusRequestEntityTooLarge,
			"the request has more than %d bytes: send fewer points at a time, or raise --max-request-bytes", limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, refuse(http.StatusRequestTimeout, "the request did not arrive within %v", c.options.Timeout)
	}
	return c.in.Bytes(), err
}

// readChunked reads a body of unknown length, which is taken to be small until it proves large.
func (c *call) readChunked(body io.Reader) error {
	n, err := c.in.ReadFrom(io.LimitReader(body, largeRequest+1))
	if err == nil {
		err = c.admit(n)
	}
	if err == nil {
		_, err = c.in.ReadFrom(body)
	}
	return err
}

func (c *call) reply(body any) error {
	c.send(http.StatusOK, body)
	return nil
}

func (c *call) send(status int, body any) {
	c.w.Header()["Content-Type"] = jsonType
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(body) // This fails only if the client has gone.
}

// flush sends what the call has put in out.
func (c *call) flush() {
	_, _ = c.w.Write(c.out) // This fails only if the client has gone.
	c.out = c.out[:0]
}

// spill sends a long response as it grows.
func (c *call) spill() {
	if len(c.out) > largeRequest && !c.holding {
		c.flush()
	}
}

// checkFinite refuses values that JSON cannot carry. Only a point far outside the trained range gives them.
func checkFinite(values []float64) error {
	if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return errors.New("the result overflows: a point is too far outside the range that the model was trained for")
	}
	return nil
}

// count records that the call evaluated some points, and flags the response if any is an extrapolation.
func (c *call) count(points, extrapolated int) {
	c.metrics.points.Add(float64(points))
	if extrapolated > 0 {
		c.metrics.extrapolated.Add(float64(extrapolated))
		c.w.Header().Set(ExtrapolatedHeader, "true")
	}
}
