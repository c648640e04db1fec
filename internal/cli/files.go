package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer"
)

// maxStream is the most bytes that are taken from a pipe.
const maxStream = 1 << 30

// found is a file that a FILE argument led to.
type found struct {
	samples.File
	etag string
	// identity is the same however the file was named.
	identity string
}

// sources turns FILE arguments into sources, with the patterns of another.
func sources(args []string, like request.Source) []request.Source {
	list := make([]request.Source, len(args))
	for i, arg := range args {
		list[i] = request.Source{Location: store.Location{URL: arg}, Include: like.Include, Exclude: like.Exclude}
	}
	return list
}

// gather returns the files at the sources, each once, and their listing. The
// Gram files in given, by name, take the place of any that lie among the samples.
// A Gram file that is in neither is looked for where its name says.
func (a *app) gather(cmd *cobra.Command, from []request.Source, settings recipe.Samples,
	given map[string]string) ([]samples.File, request.Listing, error) {
	byIdentity := map[string]found{}
	for _, source := range from {
		files, err := a.find(cmd, source, settings, len(from) == 1)
		if err != nil {
			return nil, request.Listing{}, err
		}
		for _, file := range files {
			// A shell may have expanded a pattern to files that are excluded.
			if !source.Excludes(file.Name) {
				byIdentity[file.identity] = file
			}
		}
	}
	for _, name := range request.Grams(settings) {
		named := func(_ string, file found) bool { return request.IsGram(file.Name, name) }
		others := maps.Clone(byIdentity)
		if maps.DeleteFunc(others, named); given[name] == "" && len(others) < len(byIdentity) {
			continue
		}
		gram, err := a.findOne(cmd, cmp.Or(given[name], name))
		if err != nil {
			return nil, request.Listing{}, fault.Errorf(fault.InvalidGram,
				"the Gram file %s is not among the samples, and %w", name, err)
		}
		gram.Name, byIdentity = name, others
		byIdentity[gram.identity] = gram
	}
	var files []samples.File
	var listing request.Listing
	byName := func(a, b found) int { return strings.Compare(a.Name, b.Name) }
	for _, file := range slices.SortedFunc(maps.Values(byIdentity), byName) {
		files = append(files, file.File)
		listing.Files = append(listing.Files, store.Object{Key: file.Name, Size: file.Size, ETag: file.etag})
	}
	return files, listing, nil
}

// findOne returns the one file that an argument names.
func (a *app) findOne(cmd *cobra.Command, arg string) (found, error) {
	files, err := a.find(cmd, request.Source{Location: store.Location{URL: arg}}, recipe.Samples{}, false)
	if err != nil {
		return found{}, err
	}
	if len(files) > 1 {
		return found{}, fmt.Errorf("%s holds %d files; name one", arg, len(files))
	}
	return files[0], nil
}

// find returns the files at a file, a folder, a pattern, a pipe or "-". Where
// that is the only source, a folder's files are named from it, as in a SampleSet.
func (a *app) find(cmd *cobra.Command, source request.Source, settings recipe.Samples, only bool) ([]found, error) {
	if source.URL == "-" {
		return buffer("stdin", cmd.InOrStdin())
	}
	if info, err := os.Stat(source.URL); err == nil && !info.IsDir() && (!info.Mode().IsRegular() || info.Size() == 0) {
		pipe, err := os.Open(source.URL)
		if err != nil {
			return nil, err
		}
		defer pipe.Close()
		return buffer(source.URL, pipe)
	}
	s, key, err := a.locate(source.Location)
	if err != nil {
		return nil, err
	}
	listing, err := source.ListKey(cmd.Context(), s, key, settings)
	folder, pattern := doublestar.SplitPattern(key)
	if err == nil && listing.Files == nil && strings.ContainsAny(pattern, "*?") {
		// No shell has expanded the pattern: it was quoted, or is in a bucket.
		key = strings.TrimPrefix(store.Prefix(folder), "./")
		matching := request.Source{Include: []string{pattern}, Exclude: source.Exclude}
		listing, err = matching.ListKey(cmd.Context(), s, key, settings)
	}
	if err != nil {
		return nil, err
	}
	if listing.Files == nil {
		return nil, nothingAt(source)
	}
	files, root := make([]found, len(listing.Files)), s.URL(listing.Folder)
	if !store.IsURL(root) {
		if root, err = filepath.Abs(root); err != nil {
			return nil, err
		}
	}
	for i, file := range trainer.Files(s, listing) {
		files[i] = found{File: file, etag: listing.Files[i].ETag, identity: path.Join(root, file.Name)}
		if !only || listing.Folder != store.Prefix(key) {
			files[i].Name = s.URL(listing.Folder + file.Name)
		}
	}
	return files, nil
}

func nothingAt(source request.Source) error {
	if _, err := os.Stat(source.URL); err != nil && !store.IsURL(source.URL) {
		if !strings.ContainsAny(source.URL, "./") {
			return fault.Errorf(fault.InvalidSamples,
				"%s does not exist; if it is a column, put commas and no spaces between the names", source.URL)
		}
		return fault.Errorf(fault.InvalidSamples, "%s does not exist", source.URL)
	}
	if len(source.Exclude) > 0 {
		return fault.Errorf(fault.InvalidSamples,
			"no sample file in %s is left after excluding %s", source.URL, strings.Join(source.Exclude, " and "))
	}
	if len(source.Include) > 0 {
		return fault.Errorf(fault.InvalidSamples, "no file in %s matches %s",
			source.URL, strings.Join(source.Include, " or "))
	}
	return fault.Errorf(fault.InvalidSamples,
		"there is no file of a known format in %s; name the files, or give a pattern for them", source.URL)
}

// buffer holds a stream in memory, since a sample file may be opened more than once.
func buffer(name string, stream io.Reader) ([]found, error) {
	data, err := io.ReadAll(io.LimitReader(stream, maxStream+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", name, err)
	case len(data) == 0:
		return nil, fault.Errorf(fault.InvalidSamples, "%s is empty", name)
	case len(data) > maxStream:
		return nil, fault.Errorf(fault.LimitExceeded, "%s is longer than %d GiB; save it to a file",
			name, maxStream>>30)
	}
	return []found{{File: samples.InMemory(name, data), etag: manifest.Digest(data), identity: name}}, nil
}

// put writes a file at a local path or an s3:// URL.
func (a *app) put(ctx context.Context, url string, content []byte) error {
	s, key, err := a.locate(store.Location{URL: url})
	if err != nil {
		return err
	}
	return s.Put(ctx, key, content, store.Condition{})
}
