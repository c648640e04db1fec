package server

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// tokenRefresh is how long what was read from a file of tokens is used.
const tokenRefresh = time.Second

// Tokens are the bearer tokens in a file. The file is read anew as it is used, so they rotate with no restart.
type Tokens struct {
	path string
	last atomic.Pointer[tokenSet]
}

// tokenSet holds hashes, so that the time of a comparison tells nothing of a token.
type tokenSet struct {
	hashes  map[[sha256.Size]byte]bool
	expires time.Time
}

// ReadTokens reads a file that has a token on each line.
func ReadTokens(path string) (*Tokens, error) {
	t := &Tokens{path: path}
	set, err := t.read()
	if err == nil && len(set.hashes) == 0 {
		err = fmt.Errorf("%s holds no token", path)
	}
	return t, err
}

// read leaves no token valid if it fails.
func (t *Tokens) read() (*tokenSet, error) {
	text, err := os.ReadFile(t.path)
	set := &tokenSet{hashes: map[[sha256.Size]byte]bool{}, expires: time.Now().Add(tokenRefresh)}
	for line := range strings.Lines(string(text)) {
		if token := strings.TrimSpace(line); token != "" {
			set.hashes[sha256.Sum256([]byte(token))] = true
		}
	}
	t.last.Store(set)
	return set, err
}

// admit reports whether a request carries a token. It may do so as the password
// of basic authentication, which a client that takes nothing but a URL can send.
func (t *Tokens) admit(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		_, token, _ = r.BasicAuth()
	}
	set := t.last.Load()
	if time.Now().After(set.expires) {
		set, _ = t.read()
	}
	return set.hashes[sha256.Sum256([]byte(strings.TrimSpace(token)))]
}

// guarded has an endpoint refuse a request that carries no token, before its body is read.
func (t *Tokens) guarded(answer func(*call) error) func(*call) error {
	return func(c *call) error {
		if t.admit(c.r) {
			return answer(c)
		}
		c.w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(http.StatusUnauthorized,
			"the request has no valid token: send the header Authorization: Bearer TOKEN")
	}
}
