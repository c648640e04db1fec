package store

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	defaultTimeout = 20 * time.Second
	// minio-go would try each request ten times. Callers have back-offs of their own.
	attempts = 3
	// A page of a listing has 1,000 keys of at most 1 kB, tripled by percent-encoding.
	maxAnswer = 8 << 20
	// Transports and habits are dropped past these counts, so that unused ones do not pile up.
	maxTransports = 256
	maxBuckets    = 1 << 14
)

// Connector opens buckets, and pools the connections of all that it has opened.
type Connector struct {
	Guard Guard
	// Timeout is the longest that an endpoint may stay silent. The default is 20 seconds.
	// A transfer that keeps moving is limited only by its context.
	Timeout time.Duration

	mutex      sync.Mutex
	transports map[string]http.RoundTripper // by authority
	habits     map[string]*habits           // by endpoint and bucket
	large      chan struct{}
}

// Connect returns the bucket of a location. It sends no request.
func (c *Connector) Connect(location Location, access Access) (Store, error) {
	name, err := location.bucket()
	if err != nil {
		return nil, err
	}
	endpoint, err := location.endpoint()
	if err != nil {
		return nil, err
	}
	if err := c.Guard.checkEndpoint(endpoint); err != nil {
		return nil, err
	}
	transport, err := c.transport(access.authority)
	if err != nil {
		return nil, err
	}
	known := c.habitsOf(endpoint.Host + "/" + name)
	region, _ := known.region.Load().(string)
	options := &minio.Options{
		Creds:      access.credentials,
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(location.Region, region),
		Transport:  transport,
		MaxRetries: attempts,
	}
	if s3utils.CheckValidBucketNameStrict(name) != nil {
		options.BucketLookup = minio.BucketLookupPath // A name with _ or a capital is no part of a host's name.
	}
	client, err := minio.NewCore(endpoint.Host, options)
	if err != nil {
		return nil, errorf(InvalidLocation, "the endpoint %s: %v", endpoint, err)
	}
	// Or minio-go would turn every host of AWS into a dual-stack one, which private endpoints do not cover.
	client.SetS3EnableDualstack(strings.Contains(endpoint.Hostname(), ".dualstack."))
	return &bucket{
		client: client, name: name, anonymous: access.Anonymous(), regionGiven: location.Region != "",
		habits: known, large: c.largeTurn(),
	}, nil
}

func (c *Connector) largeTurn() chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.large == nil {
		c.large = make(chan struct{}, 1)
	}
	return c.large
}

// habits are what has been found out about a bucket, for all its clients.
type habits struct {
	region  atomic.Value // a string
	dialect atomic.Value // a dialect
}

func (c *Connector) habitsOf(bucket string) *habits {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.habits[bucket] == nil {
		if c.habits == nil || len(c.habits) >= maxBuckets {
			c.habits = map[string]*habits{}
		}
		c.habits[bucket] = &habits{}
	}
	return c.habits[bucket]
}

func (c *Connector) transport(authority string) (http.RoundTripper, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if transport, ok := c.transports[authority]; ok {
		return transport, nil
	}
	var roots *x509.CertPool
	if authority != "" {
		var err error
		if roots, err = x509.SystemCertPool(); err != nil {
			return nil, errorf(UntrustedCertificate, "reading the system's certificates: %v", err)
		}
		if !roots.AppendCertsFromPEM([]byte(authority)) {
			return nil, errorf(UntrustedCertificate, "%s holds no certificate in PEM form", certificateAuthority)
		}
	}
	if c.transports == nil || len(c.transports) >= maxTransports {
		c.transports = map[string]http.RoundTripper{}
	}
	c.transports[authority] = bareTransport{newTransport(roots, cmp.Or(c.Timeout, defaultTimeout))}
	return c.transports[authority], nil
}

func newTransport(roots *x509.CertPool, timeout time.Duration) http.RoundTripper {
	dialer := &net.Dialer{Timeout: timeout, Control: guardDial}
	return boundedTransport{&http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatientConn{conn, timeout}, nil
		},
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		MaxIdleConnsPerHost: 64,
		// An object that was stored with Content-Encoding: gzip is read as it was stored.
		DisableCompression: true,
	}}
}

func guardDial(_, address string, _ syscall.RawConn) error {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return checkAddress(target.Addr())
}

// impatientConn fails once no byte has moved either way for the timeout. That also closes idle connections.
type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(c.timeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// boundedTransport limits every answer but an object's content, since minio-go holds them in memory whole.
type boundedTransport struct{ next http.RoundTripper }

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	query := request.URL.RawQuery
	isContent := request.Method == http.MethodGet && (query == "" || strings.HasPrefix(query, "versionId="))
	if err == nil && !isContent {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}
