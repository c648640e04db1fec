package rig

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/surrogate-operator/internal/store/storetest"
)

// Interceptor stands between a client and the store. It calls store to pass a request on.
type Interceptor = storetest.Interceptor

// Proxy is the endpoint by which one tenant reaches the store.
type Proxy struct {
	*httptest.Server
	interceptor atomic.Pointer[Interceptor]
	testEnded   <-chan struct{}
}

// NewProxy returns a proxy that has yet to be started, with or without TLS.
func (r *Rig) NewProxy(t testing.TB) *Proxy {
	store := r.Store.Handler()
	p := &Proxy{testEnded: t.Context().Done()}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := *p.interceptor.Load(); intercept != nil {
			intercept(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	p.Config.ErrorLog = log.New(io.Discard, "", 0)
	p.Intercept(nil)
	t.Cleanup(func() {
		p.CloseClientConnections()
		p.Close()
	})
	return p
}

// Intercept replaces the interceptor. With nil, every request passes.
func (p *Proxy) Intercept(i Interceptor) { p.interceptor.Store(&i) }

// Down is the Interceptor of a store that is out of order.
func Down(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	w.WriteHeader(http.StatusServiceUnavailable)
}

// readsSample reports whether a request is for the content of a sample file, as only a trainer's is.
func readsSample(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, ".csv")
}

// Hold stops each trainer at its first sample file, until release is called. The channel closes when one is there.
func (p *Proxy) Hold() (held <-chan struct{}, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	p.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if readsSample(r) {
			arrive()
			select {
			case <-released:
			case <-p.testEnded:
			case <-r.Context().Done():
			}
		}
		store.ServeHTTP(w, r)
	})
	return arrived, sync.OnceFunc(func() { close(released) })
}
