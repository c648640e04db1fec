// Package store reads and writes objects in an S3 bucket or on a disk.
package store

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"
)

// MaxObjects is the most objects that one listing may hold.
const MaxObjects = 1_000_000

// Object is a stored file.
type Object struct {
	Key  string `json:"key"`
	Size int64  `json:"size"`
	// ETag is a hint of change. It is no hash of the content under multipart upload or KMS.
	ETag     string    `json:"etag"`
	Modified time.Time `json:"-"`
}

// Condition restricts a Put. The zero value always writes.
type Condition struct {
	// Absent writes only if the key does not exist.
	Absent bool
	// ETag, if set, writes only over that version of the object.
	ETag string
}

// Store is a bucket or a disk. Its errors are of type *Error, and it is safe for concurrent use.
type Store interface {
	// List returns every object below a folder, sorted by key. It never returns part of a listing.
	List(ctx context.Context, folder string) ([]Object, error)
	Stat(ctx context.Context, key string) (Object, error)
	// Open reads an object. With an ETag, it reads that version or fails as Changed.
	Open(ctx context.Context, key, etag string) (io.ReadCloser, error)
	// OpenListed reads an object as a listing showed it, even if it has been written since:
	// from the versions that a bucket keeps, or from the start of a file that has grown. Else it fails as Changed.
	OpenListed(ctx context.Context, listed Object) (io.ReadCloser, error)
	// Put writes a whole object or nothing. It fails as Changed if the condition does not hold.
	// In a bucket, of several writers with the same condition only one succeeds.
	Put(ctx context.Context, key string, data []byte, when Condition) error
	// Delete removes an object, if it exists.
	Delete(ctx context.Context, key string) error
	// URL returns a key as users write it.
	URL(key string) string
}

// Prefix returns what the keys below a folder start with, so that runs/a does not match runs/ab/.
func Prefix(folder string) string {
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder
	}
	return folder + "/"
}

// Sort puts objects in the order of their keys.
func Sort(objects []Object) {
	slices.SortFunc(objects, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
}

// Read returns a whole object. It fails as TooLarge past limit bytes.
func Read(ctx context.Context, s Store, key, etag string, limit int64) ([]byte, error) {
	body, err := s.Open(ctx, key, etag)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, errorf(TooLarge, "%s is larger than %d bytes", s.URL(key), limit)
	}
	return data, nil
}

// PutOnce writes an object, unless another writer's is there first. That one then stands, and there is no error.
func PutOnce(ctx context.Context, s Store, key string, data []byte) error {
	err := s.Put(ctx, key, data, Condition{Absent: true})
	if ReasonOf(err) == Changed {
		// S3 answers the same while a rival's write is in flight, and that one may yet fail.
		_, err = s.Stat(ctx, key)
	}
	return err
}

// check tests the condition against what is stored now.
func (when Condition) check(ctx context.Context, s Store, key string) error {
	if when == (Condition{}) {
		return nil
	}
	object, err := s.Stat(ctx, key)
	if err != nil && ReasonOf(err) != NotFound {
		return err
	}
	if exists := err == nil; exists == when.Absent || object.ETag != when.ETag {
		return changed(s.URL(key))
	}
	return nil
}
