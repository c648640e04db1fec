package store

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"mime"
	"net/http"
	"path"
	"time"

	"github.com/minio/minio-go/v7"
)

// internalPrefix starts the names of probes and locks. No listing shows them.
const internalPrefix = ".surrogate-"

// dialect is how a store is made to honour the condition of a write.
type dialect string

const (
	// quotedETags is HTTP's own If-Match and If-None-Match.
	quotedETags dialect = "quoted"
	// bareETags is the same for Ceph 16, to which no quoted ETag ever matches.
	bareETags dialect = "bare"
	// locking is for stores that ignore conditions, as Garage and Google do, or refuse them, as Backblaze does.
	locking dialect = "locking"
)

func (b *bucket) Put(ctx context.Context, key string, data []byte, when Condition) error {
	if when == (Condition{}) {
		_, err := b.send(ctx, key, data, when, quotedETags)
		return b.explain("write", key, err)
	}
	// Looking first spares most writes that would fail, and MinIO lets If-Match pass on a missing key.
	if err := when.check(ctx, b, key); err != nil {
		return err
	}
	how, _ := b.habits.dialect.Load().(dialect)
	if how == "" {
		var err error
		if how, err = b.probe(ctx, key); err != nil {
			return b.explain("write", key, err)
		}
		b.habits.dialect.Store(how)
	}
	if how == locking {
		return b.whileLocked(ctx, key, when, func(ctx context.Context) error {
			return b.Put(ctx, key, data, Condition{})
		})
	}
	_, err := b.send(ctx, key, data, when, how)
	if status := statusOf(err); status == http.StatusPreconditionFailed || status == http.StatusNotImplemented {
		// Either a rival came within one round trip, or it is no longer the same store.
		b.habits.dialect.Store(dialect(""))
	}
	if err = b.explain("write", key, err); ReasonOf(err) == NotFound {
		return changed(b.URL(key)) // AWS's answer to If-Match on a key that has just been deleted
	}
	return err
}

// probe finds the dialect by trying conditions on an object of its own, beside a key that may be written.
func (b *bucket) probe(ctx context.Context, beside string) (dialect, error) {
	folder, _ := path.Split(beside)
	key := folder + internalPrefix + "probe-" + rand.Text()
	content := []byte("This tests conditional writes, and may be deleted.\n")
	first, err := b.send(ctx, key, content, Condition{}, quotedETags)
	if err != nil {
		return "", err
	}
	defer b.tidy(ctx, key, "")
	const otherETag = "00000000000000000000000000000000"
	for _, trial := range []struct {
		when Condition
		how  dialect
		// ifWritten is what it proves that the store takes this write.
		ifWritten dialect
	}{
		{Condition{Absent: true}, quotedETags, locking},
		{Condition{ETag: otherETag}, quotedETags, locking},
		{Condition{ETag: first.ETag}, quotedETags, quotedETags},
		{Condition{ETag: first.ETag}, bareETags, bareETags},
	} {
		switch _, err := b.send(ctx, key, content, trial.when, trial.how); {
		case err == nil:
			return trial.ifWritten, nil
		case refusesConditions(err):
			return locking, nil
		case statusOf(err) != http.StatusPreconditionFailed:
			return "", err
		}
	}
	return locking, nil
}

// refusesConditions reports an answer of "not implemented",
// or of "bad request" with no cause that explains it otherwise.
func refusesConditions(err error) bool {
	response := minio.ToErrorResponse(err)
	reason, _ := refused(response)
	return response.StatusCode == http.StatusNotImplemented ||
		response.StatusCode == http.StatusBadRequest && reason == InvalidLocation
}

// tidy deletes a probe or a lock, even if the caller has given up. One that stays does no lasting harm.
// Where versions are kept, as on Backblaze always, deleting by name alone would leave two for each lock.
func (b *bucket) tidy(ctx context.Context, key, version string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), defaultTimeout)
	defer cancel()
	// To delete a version takes a permission of its own.
	if version == "" || b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{VersionID: version}) != nil {
		_ = b.Delete(ctx, key)
	}
}

// send writes in one request, since minio-go drops conditions from a multipart upload.
func (b *bucket) send(
	ctx context.Context, key string, data []byte, when Condition, how dialect,
) (minio.UploadInfo, error) {
	options := minio.PutObjectOptions{ContentType: mime.TypeByExtension(path.Ext(key)), DisableContentSha256: true}
	switch {
	case when.Absent:
		options.SetMatchETagExcept("*")
	case when.ETag != "" && how == bareETags:
		ctx = context.WithValue(ctx, bareETag{}, when.ETag)
	case when.ETag != "":
		options.SetMatchETag(when.ETag)
	}
	sum := md5.Sum(data) // Buckets with Object Lock require Content-MD5.
	checksum := base64.StdEncoding.EncodeToString(sum[:])
	info, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)), checksum, "", options)
	// Google takes one write to a key each second, which is longer than minio-go's retries last.
	if statusOf(err) == http.StatusTooManyRequests && pause(ctx, time.Second) {
		info, err = b.client.PutObject(ctx, b.name, key, bytes.NewReader(data), int64(len(data)), checksum, "", options)
	}
	return info, err
}

func statusOf(err error) int { return minio.ToErrorResponse(err).StatusCode }

// pause waits, and reports whether the context lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// bareETag is the key under which a context holds an If-Match to be sent without quotes.
type bareETag struct{}

// bareTransport adds that header, which minio-go has no way to set.
type bareTransport struct{ next http.RoundTripper }

func (t bareTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if etag, ok := request.Context().Value(bareETag{}).(string); ok && request.Method == http.MethodPut {
		request = request.Clone(request.Context())
		request.Header.Set("If-Match", etag)
	}
	return t.next.RoundTrip(request)
}
