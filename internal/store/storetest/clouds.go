package storetest

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// Each imitation is a real server behind a proxy of ours, which departs from it where the cloud's documents do.

// Interceptor stands between a client and the store. It calls store to pass a request on.
type Interceptor func(w http.ResponseWriter, r *http.Request, store http.Handler)

// Handler passes requests on to the server. It keeps the Host header, which they are signed with.
func (s *Server) Handler() http.Handler {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{
		Scheme: "http", Host: strings.TrimPrefix(s.Endpoint, "http://"),
	})
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 32, DisableCompression: true}
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

// Refuse answers with an error of the S3 API. An answer to HEAD loses its body.
func Refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

// imitation is an Interceptor that also has a client of the real server.
type imitation func(w http.ResponseWriter, r *http.Request, store http.Handler, tool *minio.Core)

func imitate(start func() (*Server, error), intercept imitation) (*Server, error) {
	s, err := start()
	if err != nil {
		return nil, err
	}
	tool, err := s.Tool()
	if err != nil {
		s.Stop()
		return nil, err
	}
	behind := s.Handler()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		intercept(w, r, behind, tool)
	}))
	s.Endpoint, s.Limit, s.stops = proxy.URL, nil, append(s.stops, proxy.Close)
	return s, nil
}

func isConditionalWrite(r *http.Request) bool {
	return r.Method == http.MethodPut && r.Header.Get("If-Match")+r.Header.Get("If-None-Match") != ""
}

// isObject tells a request for an object's content from one for its bucket, or for a part of an upload.
func isObject(r *http.Request) bool {
	return strings.Contains(strings.Trim(r.URL.Path, "/"), "/") && r.URL.RawQuery == ""
}

func bucketAndKey(r *http.Request) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return bucket, key
}

// ImitateAWS is S3 to credentials that may list only some folders. It denies a missing key. Of conditional writes
// that overlap, the first wins; the others get 412, or with If-Match 409. If-Match on a missing key gets 404.
func ImitateAWS() (*Server, error) {
	var turns sync.Map
	return imitate(StartMinIO, func(w http.ResponseWriter, r *http.Request, store http.Handler, tool *minio.Core) {
		if isConditionalWrite(r) {
			kept, _ := turns.LoadOrStore(r.URL.Path, new(sync.Mutex))
			turn, replaces := kept.(*sync.Mutex), r.Header.Get("If-Match") != ""
			if !replaces {
				turn.Lock()
			} else if !turn.TryLock() {
				Refuse(w, http.StatusConflict, "ConditionalRequestConflict", "")
				return
			}
			defer turn.Unlock() // before a short answer leaves the server's buffer
			bucket, key := bucketAndKey(r)
			if _, err := tool.StatObject(r.Context(), bucket, key, minio.StatObjectOptions{}); replaces && err != nil {
				Refuse(w, http.StatusNotFound, "NoSuchKey", "")
				return
			}
		}
		answer := httptest.NewRecorder()
		store.ServeHTTP(answer, r)
		if answer.Code == http.StatusNotFound && isObject(r) && r.Method != http.MethodPut {
			Refuse(w, http.StatusForbidden, "AccessDenied", "Access Denied")
			return
		}
		for name, values := range answer.Header() {
			if !strings.HasPrefix(name, "X-Minio-") {
				w.Header()[name] = values
			}
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

// ImitateGoogle is Cloud Storage's XML API. It ignores the conditions of a write, as
// Garage does, and takes one write to a key each second.
func ImitateGoogle() (*Server, error) {
	var mutex sync.Mutex
	written := map[string]time.Time{}
	isTooSoon := func(key string) bool {
		mutex.Lock()
		defer mutex.Unlock()
		if time.Since(written[key]) < time.Second {
			return true
		}
		written[key] = time.Now()
		return false
	}
	return imitate(StartGarage, func(w http.ResponseWriter, r *http.Request, store http.Handler, _ *minio.Core) {
		if r.Method == http.MethodPut && isObject(r) && isTooSoon(r.URL.Path) {
			Refuse(w, http.StatusTooManyRequests, "SlowDown", "")
			return
		}
		store.ServeHTTP(w, r)
	})
}

// ImitateBackblaze is B2's S3 API, which refuses a write that has a condition. Every bucket keeps versions.
func ImitateBackblaze() (*Server, error) {
	return imitate(StartMinIO, func(w http.ResponseWriter, r *http.Request, store http.Handler, tool *minio.Core) {
		switch bucket, key := bucketAndKey(r); {
		case isConditionalWrite(r):
			Refuse(w, http.StatusNotImplemented, "NotImplemented", "")
		case r.Method == http.MethodPut && key == "" && r.URL.RawQuery == "":
			err := tool.MakeBucket(r.Context(), bucket, minio.MakeBucketOptions{})
			if err = errors.Join(err, tool.EnableVersioning(r.Context(), bucket)); err != nil {
				Refuse(w, http.StatusConflict, "BucketAlreadyOwnedByYou", "")
			}
		default:
			store.ServeHTTP(w, r)
		}
	})
}

// Portable holds every store but Ceph, which only Linux runs.
var Portable = map[string]func() (*Server, error){
	"MinIO": StartMinIO, "SeaweedFS": StartSeaweedFS, "Garage": StartGarage,
	"LikeAWS": ImitateAWS, "LikeGoogle": ImitateGoogle, "LikeBackblaze": ImitateBackblaze,
}
