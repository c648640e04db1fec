package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Disk is the local file system as a Store. Its keys are paths.
type Disk struct{}

// URL returns the path.
func (Disk) URL(key string) string { return key }

// List follows symbolic links, as a shell's pattern does.
func (Disk) List(_ context.Context, folder string) ([]Object, error) {
	objects, err := walk(nil, Prefix(folder), nil)
	Sort(objects)
	return objects, err
}

func walk(objects []Object, prefix string, above []fs.FileInfo) ([]Object, error) {
	folder, err := os.Stat(cmp.Or(prefix, "."))
	if err == nil && slices.ContainsFunc(above, func(parent fs.FileInfo) bool { return os.SameFile(parent, folder) }) {
		return objects, nil // A link has led back to where it came from.
	}
	entries, err := os.ReadDir(cmp.Or(prefix, "."))
	if err = explainDisk(prefix, err); err != nil && ReasonOf(err) != NotFound {
		return nil, err
	}
	for _, entry := range entries {
		key := prefix + entry.Name()
		info, err := os.Stat(key)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, explainDisk(key, err)
		case len(objects) == MaxObjects:
			return nil, tooMany(prefix)
		case info.Mode().IsRegular():
			objects = append(objects, describe(key, info))
		case info.IsDir():
			if objects, err = walk(objects, key+"/", append(above, folder)); err != nil {
				return nil, err
			}
		}
	}
	return objects, nil
}

func describe(key string, info fs.FileInfo) Object {
	return Object{
		Key: key, Size: info.Size(), ETag: fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size()),
		Modified: info.ModTime(),
	}
}

// Stat finds no folder, as in a bucket.
func (Disk) Stat(_ context.Context, key string) (Object, error) {
	info, err := os.Stat(key)
	if err != nil {
		return Object{}, explainDisk(key, err)
	}
	if info.IsDir() {
		return Object{}, notFound(key)
	}
	return describe(key, info), nil
}

// Open returns an *os.File.
func (Disk) Open(_ context.Context, key, etag string) (io.ReadCloser, error) {
	file, err := os.Open(key)
	if err != nil {
		return nil, explainDisk(key, err)
	}
	if info, err := file.Stat(); err != nil || (etag != "" && describe(key, info).ETag != etag) {
		_ = file.Close()
		return nil, changed(key)
	}
	return file, nil
}

// OpenListed is Open, since a disk keeps neither versions nor checksums.
func (d Disk) OpenListed(ctx context.Context, listed Object) (io.ReadCloser, error) {
	return d.Open(ctx, listed.Key, listed.ETag)
}

// Put creates the folders that the key needs, and renames a finished file into place.
func (d Disk) Put(ctx context.Context, key string, data []byte, when Condition) error {
	if err := when.check(ctx, d, key); err != nil {
		return err
	}
	if err := replace(key, data); err != nil {
		reason := Unavailable
		if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
			reason = Full
		}
		return errorf(reason, "cannot write %s: %v", key, errors.Unwrap(err))
	}
	return nil
}

func replace(path string, data []byte) error {
	// A rename would destroy a link, a pipe or a device such as /dev/stdout.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp")
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// Delete removes a file.
func (Disk) Delete(_ context.Context, key string) error {
	if err := explainDisk(key, os.Remove(key)); ReasonOf(err) != NotFound {
		return err
	}
	return nil
}

func explainDisk(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return notFound(key)
	case errors.Is(err, fs.ErrPermission):
		return errorf(AccessDenied, "%v", err)
	default:
		return errorf(Unavailable, "%v", err)
	}
}
