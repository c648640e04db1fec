package store

import (
	"context"
	"crypto/md5"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/minio/minio-go/v7"
)

func (b *bucket) OpenListed(ctx context.Context, listed Object) (io.ReadCloser, error) {
	body, now, err := b.get(ctx, listed.Key, "")
	if err != nil || now.ETag == listed.ETag {
		return body, err
	}
	_ = body.Close()
	if now.VersionID != "" {
		// Versions take permissions of their own. Without them, the file may still have merely grown.
		if body, err := b.openVersion(ctx, listed); err == nil || ReasonOf(err) == Unavailable {
			return body, err
		}
	}
	if now.Size <= listed.Size {
		return nil, changed(b.URL(listed.Key))
	}
	return b.openStart(ctx, listed)
}

// openVersion reads the kept version that has the listed ETag.
func (b *bucket) openVersion(ctx context.Context, listed Object) (io.ReadCloser, error) {
	seen := 0
	options := minio.ListObjectsOptions{Prefix: listed.Key, WithVersions: true}
	for version := range b.client.ListObjectsIter(ctx, b.name, options) {
		if version.Err != nil {
			return nil, b.explain("list the versions of", listed.Key, version.Err)
		}
		if version.Key == listed.Key && version.ETag == listed.ETag {
			body, info, err := b.get(ctx, listed.Key, version.VersionID)
			if err != nil || info.ETag == listed.ETag {
				return body, err
			}
			_ = body.Close()
			break
		}
		if seen++; seen == maxNamesakes {
			break
		}
	}
	return nil, changed(b.URL(listed.Key))
}

// openStart reads the first bytes of an object, if they are the listed object. It checks them before it hands
// out any, so that a file that was rewritten is not taken for a damaged one, and again as they are read.
func (b *bucket) openStart(ctx context.Context, listed Object) (io.ReadCloser, error) {
	var partSize int64
	if strings.Contains(listed.ETag, "-") {
		// A tool cuts each upload of a file into parts of the same size.
		first, err := b.client.StatObject(ctx, b.name, listed.Key, minio.StatObjectOptions{PartNumber: 1})
		if err != nil {
			return nil, changed(b.URL(listed.Key))
		}
		partSize = first.Size
	}
	open := func() (io.ReadCloser, error) {
		body, _, err := b.get(ctx, listed.Key, "")
		if err != nil {
			return nil, err
		}
		sum := &etagHash{partSize: partSize, part: md5.New()}
		rest := io.LimitedReader{R: io.TeeReader(body, sum), N: listed.Size}
		return &start{Closer: body, rest: rest, check: func() error {
			if sum.etag() != listed.ETag {
				return changed(b.URL(listed.Key))
			}
			return nil
		}}, nil
	}
	trial, err := open()
	if err != nil {
		return nil, err
	}
	defer trial.Close()
	if _, err := io.Copy(io.Discard, trial); err != nil {
		return nil, err
	}
	return open()
}

// start is the first bytes of a download. It holds back the last of them unless a check passes.
type start struct {
	io.Closer
	rest  io.LimitedReader
	check func() error
}

func (s *start) Read(p []byte) (int, error) {
	n, err := s.rest.Read(p)
	if s.rest.N == 0 || errors.Is(err, io.EOF) {
		if err := s.check(); err != nil {
			return 0, err
		}
	}
	return n, err
}

// etagHash computes an ETag as S3 does without KMS: the MD5 of an object that
// came whole, or else the MD5 of the MD5s of its parts, and their number.
type etagHash struct {
	// partSize is zero for an object that came whole.
	partSize, inPart int64
	part             hash.Hash
	sums             []byte
}

func (h *etagHash) Write(p []byte) (int, error) {
	total := len(p)
	for h.partSize > 0 && h.inPart+int64(len(p)) > h.partSize {
		rest := h.partSize - h.inPart
		h.part.Write(p[:rest])
		h.sums, h.inPart, p = h.part.Sum(h.sums), 0, p[rest:]
		h.part.Reset()
	}
	h.part.Write(p)
	h.inPart += int64(len(p))
	return total, nil
}

func (h *etagHash) etag() string {
	sums := h.part.Sum(h.sums)
	if h.partSize == 0 {
		return hex.EncodeToString(sums)
	}
	return fmt.Sprintf("%x-%d", md5.Sum(sums), len(sums)/md5.Size)
}
