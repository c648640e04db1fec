package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"example.com/surrogate-operator/internal/fault"
)

// The largest manifest and payload, in bytes. S3 takes 5 GiB in one request.
const (
	MaxSize     = 32 << 20
	MaxFileSize = 5 << 30
)

var (
	// ErrCorrupt is in the chain of every error about a truncated, altered or incomplete artifact.
	ErrCorrupt = errors.New("the artifact is corrupt")
	// ErrNewerFormat means that a later release wrote the artifact, which may well be sound.
	ErrNewerFormat = errors.New("the artifact was written by a later release")
)

// Corruptf returns an error that wraps ErrCorrupt.
func Corruptf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...))
}

// Encode returns the content of manifest.json.
func (m *Manifest) Encode() ([]byte, error) {
	for name, file := range m.Files {
		if file.Size > MaxFileSize {
			return nil, fault.Errorf(fault.LimitExceeded, "%s would be larger than %d GiB; model fewer values at once",
				name, MaxFileSize>>30)
		}
	}
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", Name, err)
	}
	if len(data) >= MaxSize {
		return nil, fault.Errorf(fault.LimitExceeded, "%s would be larger than %d MiB; model fewer outputs at once",
			Name, MaxSize>>20)
	}
	return append(data, '\n'), nil
}

// Decode parses the content of manifest.json, and checks what needs no numerics.
// Its errors quote nothing of a file that is no manifest.
func Decode(data []byte) (*Manifest, error) {
	var m Manifest
	// A later format may give a field another type. Unmarshal then still fills in the others.
	err := Unmarshal(data, &m)
	switch {
	case m.Format > Format:
		return nil, fmt.Errorf("%w, in format %d; upgrade to read it", ErrNewerFormat, m.Format)
	case err != nil || m.Format < 1:
		return nil, Corruptf("%s is truncated, or is not a surrogate's manifest", Name)
	case len(m.Outputs) == 0:
		return nil, Corruptf("%s lists no output", Name)
	case m.Files[Structure].Key == "" || m.Files[Arrays].Key == "":
		return nil, Corruptf("%s does not list %s and %s", Name, Structure, Arrays)
	}
	for name, file := range m.Files {
		// No key may lead out of the revision's folder.
		if !fs.ValidPath(name) || strings.ContainsAny(name, `/\`) || name == "." || !IsChecksum(file.SHA256) ||
			!slices.Contains([]string{name, Staged(name), file.SHA256 + "/" + name}, file.Key) || file.Size < 0 ||
			file.Size > MaxFileSize {
			return nil, Corruptf("%s has a wrong entry in its list of files", Name)
		}
	}
	return &m, nil
}

// IsChecksum reports whether text is a SHA-256 in lower-case hexadecimal.
func IsChecksum(text string) bool {
	return len(text) == 2*sha256.Size && strings.Trim(text, "0123456789abcdef") == ""
}

// Digest identifies the content of a manifest.json and, by its checksums, the whole revision.
func Digest(data []byte) string { return "sha256:" + Describe("", data).SHA256 }

// Describe returns the entry of a payload that is stored under its plain name.
func Describe(name string, data []byte) File {
	sum := sha256.Sum256(data)
	return File{Key: name, SHA256: hex.EncodeToString(sum[:]), Size: int64(len(data))}
}

// Copy copies a payload and checks it against the entry. It reads at most one byte more than the entry's size.
func (f File) Copy(dst io.Writer, src io.Reader) error {
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(hash, dst), io.LimitReader(src, f.Size+1))
	if err != nil {
		return err
	}
	if size != f.Size || hex.EncodeToString(hash.Sum(nil)) != f.SHA256 {
		return Corruptf("%s does not match its checksum", f.Key)
	}
	return nil
}
