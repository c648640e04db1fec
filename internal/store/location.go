package store

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	scheme = "s3://"
	// DefaultEndpoint is that of a Location that names none.
	DefaultEndpoint = "https://s3.amazonaws.com"
)

// Location is a folder or an object in a bucket.
type Location struct {
	// URL is s3://BUCKET/KEY. As in the AWS CLI, the key is not percent-encoded.
	URL string `json:"url"`
	// Endpoint is the S3 API's scheme, host and port. The default is AWS.
	Endpoint string `json:"endpoint,omitempty"`
	// Region is asked of the endpoint if it is not given.
	Region string `json:"region,omitempty"`
}

// UserEndpoint returns the endpoint that the environment names, as it does for the AWS CLI. It is empty for AWS.
func UserEndpoint() string {
	return cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"))
}

// SameEndpoint reports whether two endpoints have the same scheme, host and port.
func SameEndpoint(a, b string) bool {
	u, err := Location{Endpoint: b}.endpoint()
	return err == nil && !strings.Contains(a, "*") && allows(cmp.Or(a, DefaultEndpoint), u)
}

// IsURL reports whether name is in a bucket rather than on a disk.
func IsURL(name string) bool { return strings.HasPrefix(name, scheme) }

// Key returns the part of the URL after the bucket.
func (l Location) Key() string {
	_, key, _ := strings.Cut(strings.TrimPrefix(l.URL, scheme), "/")
	return key
}

func (l Location) bucket() (string, error) {
	name, _, _ := strings.Cut(strings.TrimPrefix(l.URL, scheme), "/")
	if !IsURL(l.URL) || s3utils.CheckValidBucketName(name) != nil {
		return "", errorf(InvalidLocation, "%q names no bucket; write s3://BUCKET/PATH", l.URL)
	}
	return name, nil
}

func (l Location) endpoint() (*url.URL, error) {
	u, err := url.Parse(cmp.Or(l.Endpoint, DefaultEndpoint))
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		// The endpoint is not quoted: it may hold a password.
		return nil, errorf(InvalidLocation, "the endpoint of %s must be https://HOST[:PORT] or http://HOST[:PORT], "+
			"with no path", l.URL)
	}
	return u, nil
}
