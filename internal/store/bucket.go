package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"path"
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
)

type bucket struct {
	client *minio.Core
	name   string
	// anonymous says that requests go unsigned.
	anonymous bool
	// remember saves the next client of this bucket a request for its region. An empty region has it ask again.
	remember func(region string)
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
	for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true, FetchOwner: new(false)}) {
		if info.Err != nil {
			return nil, b.explain("list", prefix, info.Err)
		}
		if strings.HasSuffix(info.Key, "/") {
			continue // Consoles and gateways store a folder as an empty object.
		}
		if size += len(info.Key) + len(info.ETag); len(objects) == MaxObjects || size > maxListingBytes {
			return nil, tooMany(b.URL(prefix))
		}
		if !isLarge && size+objectBytes*len(objects) > largeListingBytes {
			select {
			case b.large <- struct{}{}:
				isLarge = true
			case <-ctx.Done():
				return nil, errorf(Unavailable, "%s is large, and its listing did not get its turn in time", b.URL(prefix))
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
		b.remember(region)
	}
	// SeaweedFS and S3's directory buckets do not list in the order of keys.
	Sort(objects)
	return objects, nil
}

func tooMany(url string) error {
	return errorf(TooLarge, "%s holds more than %d objects or %d MiB of names; choose a folder below it", url, MaxObjects, maxListingBytes>>20)
}

func (b *bucket) Stat(ctx context.Context, key string) (Object, error) {
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	if err != nil {
		return Object{}, b.explain("read", key, err)
	}
	return Object{Key: key, Size: info.Size, ETag: info.ETag, Modified: info.LastModified}, nil
}

func (b *bucket) Open(ctx context.Context, key, etag string) (io.ReadCloser, error) {
	body, info, _, err := b.client.GetObject(ctx, b.name, key, minio.GetObjectOptions{})
	if err != nil {
		return nil, b.explain("read", key, err)
	}
	// The answer's own ETag is compared, which needs no support for If-Match.
	if etag != "" && info.ETag != etag {
		_ = body.Close()
		return nil, changed(b.URL(key))
	}
	return &download{ReadCloser: body, bucket: b, key: key}, nil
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

// Put sends one request, since minio-go drops conditions from a multipart upload.
func (b *bucket) Put(ctx context.Context, key string, data []byte, when Condition) error {
	// Some servers ignore conditions, and MinIO lets If-Match pass on a missing key.
	// Looking first leaves those only the race within one round trip.
	if err := when.check(ctx, b, key); err != nil {
		return err
	}
	options := minio.PutObjectOptions{ContentType: mime.TypeByExtension(path.Ext(key)), DisableContentSha256: true}
	if when.Absent {
		options.SetMatchETagExcept("*")
	} else if when.ETag != "" {
		options.SetMatchETag(when.ETag)
	}
	sum := md5.Sum(data) // Buckets with Object Lock require Content-MD5.
	_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)), base64.StdEncoding.EncodeToString(sum[:]), "", options)
	return b.explain("write", key, err)
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	err := b.explain("delete", key, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
	if ReasonOf(err) == NotFound {
		return nil
	}
	return err
}
