package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/surrogate-operator/internal/fault"
)

// Read reads a file, whose format it finds from the content. A size of 0 is unknown.
// A file that holds no numbers gives a table without rows. An error is that of the
// reader or the context, or else a *fault.Error.
func Read(ctx context.Context, file io.Reader, size int64, o *Options) (t *Table, err error) {
	err = Unpack(ctx, file, size, func(s *Stream) error {
		switch head, _ := s.Peek(8); {
		case bytes.HasPrefix(head, []byte(npyMagic)):
			t, err = readNPY(s, o)
		case bytes.HasPrefix(head, []byte("PK\x03\x04")):
			t, err = readZip(s, o)
		case bytes.HasPrefix(head, []byte("PAR1\x15")):
			t, err = readParquet(s, o)
		case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
			err = invalid("it is an old or encrypted Excel workbook; save it as .xlsx, without a password")
		case bytes.HasPrefix(head, []byte("\x89HDF")), bytes.HasPrefix(head, []byte("MATLAB 5")):
			err = invalid("HDF5 and MATLAB files are not read; save the arrays as .npy, .npz, Parquet or text")
		case bytes.HasPrefix(head, []byte("BZh91AY")), bytes.HasPrefix(head, []byte("\xfd7zXZ")), bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
			err = invalid("it is compressed with bzip2, xz or Zstandard; unpack it, or use gzip")
		default:
			t, err = readText(s, o)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	t.numberKeys(o)
	return t, nil
}

// Stream is the content of a file, after any gzip compression is undone.
type Stream struct {
	*bufio.Reader
	source *source
	// direct is the file itself, if it is not compressed and can be read at any offset.
	direct io.ReaderAt
	size   int64
}

// Unpack calls parse on the content of a file, within the limits on its size.
// It tells a failure to fetch the file, which it returns as it is, from a fault in the content.
func Unpack(ctx context.Context, file io.Reader, size int64, parse func(*Stream) error) error {
	if size > MaxBytes {
		return errTooLarge()
	}
	source := &source{ctx: ctx, file: file}
	buffer := 64 << 10
	if size > 0 {
		buffer = min(buffer, int(size)+1)
	}
	s := &Stream{Reader: bufio.NewReaderSize(source, buffer), source: source, size: size}
	var err error
	if head, _ := s.Peek(2); string(head) == "\x1f\x8b" {
		var unpacked io.Reader
		if unpacked, err = gzip.NewReader(s.Reader); err == nil {
			s.Reader, s.size = bufio.NewReaderSize(&inflated{Reader: unpacked, packed: &source.read}, 64<<10), 0
		}
	} else if _, ok := file.(io.ReaderAt); ok && size > 0 {
		s.direct = source
	}
	if err == nil {
		err = parse(s)
	}
	switch {
	case source.err != nil:
		return source.err
	case err == nil || errors.As(err, new(*fault.Error)):
		return err
	default:
		return invalid("it is damaged or cut short (%s); save or upload it again", excerpt(err.Error()))
	}
}

// Text returns the content as UTF-8, honouring a byte-order mark.
func (s *Stream) Text() io.Reader {
	return transform.NewReader(s, unicode.BOMOverride(transform.Nop))
}

// randomAccess returns the content for a format whose index is at its end.
func (s *Stream) randomAccess() (io.ReaderAt, int64, error) {
	const maxBuffered = 4 << 30
	if s.direct != nil {
		return s.direct, s.size, nil
	}
	var content bytes.Buffer
	if s.size <= maxBuffered {
		content.Grow(int(s.size) + bytes.MinRead)
		if _, err := content.ReadFrom(io.LimitReader(s, maxBuffered+1)); err != nil {
			return nil, 0, err
		}
	}
	if max(s.size, int64(content.Len())) > maxBuffered {
		return nil, 0, fault.Errorf(fault.LimitExceeded, "it must be held in memory, and is over the limit of 4 GiB for that; split it, or use .npy")
	}
	return bytes.NewReader(content.Bytes()), int64(content.Len()), nil
}

// source reads the stored file, and keeps the error that ends the reading from outside.
type source struct {
	ctx  context.Context
	file io.Reader
	read int64
	err  error
}

func (s *source) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.file.Read(p)
	if s.read += int64(n); s.read > MaxBytes {
		err = errTooLarge()
	}
	return n, s.check(err)
}

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, io.ErrUnexpectedEOF // A damaged index, and no failure of the file system.
	}
	n, err := s.file.(io.ReaderAt).ReadAt(p, offset)
	return n, s.check(err)
}

func (s *source) check(err error) error {
	if s.ctx.Err() != nil {
		err = s.ctx.Err()
	}
	if err != nil && err != io.EOF { //nolint:errorlint // A reader's end is this very value.
		s.err = err
	}
	return err
}

func errTooLarge() error {
	return fault.Errorf(fault.LimitExceeded, "it is over the limit of %d GiB for a file; split it", MaxBytes>>30)
}

// checkUnpacked refuses content that is too large, or that grows far more than numbers do when they are unpacked.
func checkUnpacked(unpacked, packed int64) error {
	const free, maxRatio = 64 << 20, 200
	switch {
	case unpacked > MaxBytes || unpacked < 0:
		return errTooLarge()
	case unpacked > free && unpacked/maxRatio > packed:
		return fault.Errorf(fault.LimitExceeded, "it unpacks to over %d times its size, which is the limit; store it without compression", maxRatio)
	default:
		return nil
	}
}

// inflated applies checkUnpacked to a stream.
type inflated struct {
	io.Reader
	packed   *int64
	unpacked int64
}

func (r *inflated) Read(p []byte) (int, error) {
	if err := checkUnpacked(r.unpacked, *r.packed); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(p)
	r.unpacked += int64(n)
	return n, err
}

func readZip(s *Stream, o *Options) (*Table, error) {
	content, size, err := s.randomAccess()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, err
	}
	// The zip package holds each member to its stated size.
	var unpacked int64
	var arrays []*zip.File
	for _, member := range archive.File {
		unpacked += int64(min(member.UncompressedSize64, MaxBytes+1))
		if strings.HasSuffix(member.Name, ".npy") {
			arrays = append(arrays, member)
		}
	}
	if err := checkUnpacked(unpacked, size); err != nil {
		return nil, err
	}
	if len(arrays) > 0 {
		return readNPZ(arrays, o)
	}
	return readWorkbook(archive, o)
}
