package store

import (
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"
)

const (
	// The keys and ETags of one listing may take this much memory.
	maxListingBytes = 128 << 20
	// A listing that takes more memory than this is large: about 100,000 objects.
	largeListingBytes = 16 << 20
	// objectBytes is what an Object takes beside its key and ETag.
	objectBytes     = 64
	maxRegionLength = 63
	// maxNamesakes ends a search among the keys or versions that start as one key does.
	maxNamesakes = 10_000
)

type bucket struct {
	client *minio.Core
	name   string
	// anonymous says that requests go unsigned.
	anonymous bool
	// regionGiven says that the region is the caller's word, which is no fact to pass on to others.
	regionGiven bool
	habits      *habits
	// large is held by the one large listing that may grow at a time. Small ones never wait for it.
	large chan struct{}
}

func (b *bucket) URL(key string) string { return scheme + b.name + "/" + key }

func (b *bucket) List(ctx context.Context, folder string) ([]Object, error) {
	prefix := Prefix(folder)
	var objects []Object
	size, isLarge := 0, false
	defer func() {
		if isLarge {
			<-b.large
		}
	}()
	options := minio.ListObjectsOptions{Prefix: prefix, Recursive: true, FetchOwner: new(false)}
	for info := range b.client.ListObjectsIter(ctx, b.name, options) {
		if info.Err != nil {
			return nil, b.explain("list", prefix, info.Err)
		}
		// Consoles and gateways store a folder as an empty object.
		if strings.HasSuffix(info.Key, "/") || strings.HasPrefix(path.Base(info.Key), internalPrefix) {
			continue
		}
		if size += len(info.Key) + len(info.ETag); len(objects) == MaxObjects || size > maxListingBytes {
			return nil, tooMany(b.URL(prefix))
		}
		if !isLarge && size+objectBytes*len(objects) > largeListingBytes {
			select {
			case b.large <- struct{}{}:
				isLarge = true
			case <-ctx.Done():
				return nil, errorf(Unavailable, "%s is large, and its listing did not get its turn in time",
					b.URL(prefix))
			}
		}
		objects = append(objects, Object{Key: info.Key, Size: info.Size, ETag: info.ETag, Modified: info.LastModified})
	}
	// minio-go ends a listing without an error when its context ends between pages.
	if err := ctx.Err(); err != nil {
		return nil, b.explain("list", prefix, err)
	}
	// The client has the region by now, and this sends no request.
	if region, err := b.client.GetBucketLocation(ctx, b.name); err == nil && len(region) <= maxRegionLength {
		b.rememberRegion(region)
	}
	// SeaweedFS and S3's directory buckets do not list in the order of keys.
	Sort(objects)
	return objects, nil
}

// rememberRegion saves the next client of this bucket a request. An empty region has it ask again.
func (b *bucket) rememberRegion(region string) {
	if !b.regionGiven {
		b.habits.region.Store(region)
	}
}

// startingWith returns the objects of one folder whose keys have a prefix.
func (b *bucket) startingWith(ctx context.Context, prefix string) ([]minio.ObjectInfo, error) {
	var found []minio.ObjectInfo
	options := minio.ListObjectsOptions{Prefix: prefix, FetchOwner: new(false)}
	for info := range b.client.ListObjectsIter(ctx, b.name, options) {
		if info.Err != nil {
			return nil, info.Err
		}
		if found = append(found, info); len(found) > maxNamesakes {
			return nil, errorf(TooLarge, "more than %d keys start with %s", maxNamesakes, b.URL(prefix))
		}
	}
	return found, ctx.Err()
}

func tooMany(url string) error {
	return errorf(TooLarge, "%s holds more than %d objects or %d MiB of names; choose a folder below it",
		url, MaxObjects, maxListingBytes>>20)
}

func (b *bucket) Stat(ctx context.Context, key string) (Object, error) {
	var info minio.ObjectInfo
	err := b.read(ctx, key, func() (err error) {
		info, err = b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
		return err
	})
	if err != nil {
		return Object{}, err
	}
	return Object{Key: key, Size: info.Size, ETag: info.ETag, Modified: info.LastModified}, nil
}

func (b *bucket) Open(ctx context.Context, key, etag string) (io.ReadCloser, error) {
	body, info, err := b.get(ctx, key, "")
	// The answer's own ETag is compared, which needs no support for If-Match.
	if err == nil && etag != "" && info.ETag != etag {
		_ = body.Close()
		return nil, changed(b.URL(key))
	}
	return body, err
}

// get reads one version of an object, or with none named the latest.
func (b *bucket) get(ctx context.Context, key, version string) (body io.ReadCloser, info minio.ObjectInfo, err error) {
	err = b.read(ctx, key, func() (err error) {
		body, info, _, err = b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{VersionID: version})
		return err
	})
	if err != nil {
		return nil, info, err
	}
	return &download{ReadCloser: body, bucket: b, key: key}, info, nil
}

// read makes a request for a key, and asks a listing why if it is refused. The answer to HEAD has no body
// to name the cause, and to credentials that may list only some folders, AWS and Ceph deny a missing key.
func (b *bucket) read(ctx context.Context, key string, request func() error) error {
	refusal := b.explain("read", key, request())
	if reason := ReasonOf(refusal); reason != AccessDenied && reason != InvalidLocation {
		return refusal
	}
	found, err := b.startingWith(ctx, key)
	switch err = b.explain("read", key, err); {
	case ReasonOf(err) == AccessDenied, ReasonOf(err) == TooLarge:
		return refusal
	case err != nil:
		return err
	case slices.ContainsFunc(found, func(info minio.ObjectInfo) bool { return info.Key == key }):
		return b.explain("read", key, request()) // It may have been created between the two.
	default:
		return notFound(b.URL(key))
	}
}

// download explains the errors of a transfer, so that a cut one is not taken for a short file.
type download struct {
	io.ReadCloser
	bucket *bucket
	key    string
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = d.bucket.explain("read", d.key, err)
	}
	return n, err
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	err := b.explain("delete", key, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
	if ReasonOf(err) == NotFound {
		return nil
	}
	return err
}
