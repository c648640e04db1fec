package request

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/samples/format"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
)

// The files at the top of a Surrogate's folder.
const (
	// Marker marks the folder. Neither Current nor a revision beside it is a sample.
	Marker = ".surrogate"
	// Current names the current revision.
	Current = "current.json"
)

// Source is where samples are: a folder, or one object.
type Source struct {
	store.Location
	// Include holds patterns for paths below the folder. With none, every file of a known format is taken.
	Include []string
	// Exclude holds patterns for paths that are left out all the same.
	Exclude []string
}

// Listing is the exact sample and Gram files of one moment.
type Listing struct {
	// Folder is empty or ends in a slash.
	Folder string `json:"folder"`
	// Files are sorted, and their keys are relative to Folder.
	Files []store.Object `json:"files"`
}

// Bytes returns the total size of the files.
func (l Listing) Bytes() int64 {
	var total int64
	for _, file := range l.Files {
		total += file.Size
	}
	return total
}

// Modified returns when the newest file was written.
func (l Listing) Modified() time.Time {
	var newest time.Time
	for _, file := range l.Files {
		if file.Modified.After(newest) {
			newest = file.Modified
		}
	}
	return newest
}

// List returns the samples at a source, with the Gram files that the settings
// name. Where there are no samples, it returns no files and no error.
func List(ctx context.Context, s store.Store, source Source, settings recipe.Samples) (Listing, error) {
	return source.ListKey(ctx, s, source.Key(), settings)
}

// ListKey is List for a key in any store, with the source's patterns.
func (source Source) ListKey(ctx context.Context, s store.Store, key string, settings recipe.Samples) (Listing, error) {
	for _, pattern := range slices.Concat(source.Include, source.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return Listing{}, fault.Errorf(fault.InvalidSpec, "the pattern %q has an unclosed bracket or brace",
				pattern)
		}
	}
	grams := Grams(settings)
	if key != store.Prefix(key) {
		object, err := s.Stat(ctx, key)
		if err == nil && object.Size > 0 {
			return single(ctx, s, object, grams)
		}
		// To credentials that may list only the folder, S3 denies a missing key.
		if reason := store.ReasonOf(err); err != nil && reason != store.NotFound && reason != store.AccessDenied {
			return Listing{}, err
		}
	}
	objects, err := s.List(ctx, key)
	if err != nil {
		return Listing{}, err
	}
	tables := versionedTables(objects)
	l := choose(store.Prefix(key), objects, source, grams)
	return l, l.refuseTables(tables)
}

// versionedTables returns the kind of each table whose log says which of its files count, by its folder.
func versionedTables(objects []store.Object) map[string]string {
	tables := map[string]string{}
	for _, object := range objects {
		parent, name := path.Split(object.Key)
		switch folder, log := path.Split(strings.TrimSuffix(parent, "/")); {
		case log == "_delta_log":
			tables[folder] = "a Delta"
		case log == ".hoodie":
			tables[folder] = "a Hudi"
		case log == "metadata" && strings.HasSuffix(name, ".metadata.json"):
			tables[folder] = "an Iceberg"
		}
	}
	return tables
}

func (l Listing) refuseTables(tables map[string]string) error {
	for i := 0; len(tables) > 0 && i < len(l.Files); i++ {
		for folder := range folders(l.Folder + l.Files[i].Key) {
			if kind, found := tables[folder]; found {
				return fault.Errorf(fault.InvalidSamples,
					"%s is part of %s table, whose files still hold its deleted rows; "+
						"export the table to plain Parquet files, or exclude its folder", l.Files[i].Key, kind)
			}
		}
	}
	return nil
}

// folders ranges over the folders above a key, from the top. Each is empty or ends in a slash.
func folders(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := range len(key) {
			if (end == 0 || key[end-1] == '/') && !yield(key[:end]) {
				return
			}
		}
	}
}

// Grams returns the names of the Gram files, sorted.
func Grams(settings recipe.Samples) []string {
	var names []string
	for _, output := range settings.Outputs {
		if output.Field != nil && output.Field.Gram != "" {
			names = append(names, output.Field.Gram)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsGram reports whether a path is that of the named Gram file.
func IsGram(key, name string) bool { return key == name || strings.HasSuffix(key, "/"+name) }

// single lists one object, whatever its name, and the Gram files beside it.
// A missing Gram file is for the reader of the samples to report.
func single(ctx context.Context, s store.Store, object store.Object, grams []string) (Listing, error) {
	var l Listing
	l.Folder, object.Key = path.Split(object.Key)
	l.Files = []store.Object{object}
	for _, name := range grams {
		gram, err := s.Stat(ctx, l.Folder+name)
		if err != nil && store.ReasonOf(err) != store.NotFound {
			return Listing{}, err
		}
		if err == nil && name != object.Key {
			gram.Key = name
			l.Files = append(l.Files, gram)
		}
	}
	store.Sort(l.Files)
	return l, nil
}

func choose(folder string, objects []store.Object, source Source, grams []string) Listing {
	marked, models := map[string]bool{}, map[string]bool{}
	for i := range objects {
		objects[i].Key = strings.TrimPrefix(objects[i].Key, folder)
		switch parent, name := path.Split(objects[i].Key); name {
		case Marker:
			marked[parent] = true
		case manifest.Structure:
			models[parent] = true
		}
	}
	finished := source.finishedRuns(objects)
	l, found := Listing{Folder: folder, Files: objects[:0]}, false // in place, since there may be a million
	for _, object := range objects {
		switch key := object.Key; {
		case object.Size == 0, scratch(key), isArtifact(marked, key), partOfModel(models, key):
		case slices.ContainsFunc(grams, func(name string) bool { return IsGram(key, name) }):
			l.Files = append(l.Files, object)
		case source.selects(key, finished):
			l.Files, found = append(l.Files, object), true
		}
	}
	if !found {
		l.Files = nil
	} else if 2*len(l.Files) < len(objects) {
		l.Files = slices.Clone(l.Files) // or a few files would keep the whole folder in memory
	}
	return l
}

func (source Source) includes(key string) bool {
	if len(source.Include) == 0 {
		return format.Known(key)
	}
	return slices.ContainsFunc(source.Include, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, key)
	})
}

// Excludes reports whether a path is one of those in Exclude, matches one, or lies in a folder that does.
func (source Source) Excludes(key string) bool {
	return slices.ContainsFunc(source.Exclude, func(pattern string) bool {
		return pattern == key || doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/")+"/**", key) ||
			doublestar.MatchUnvalidated(pattern, key)
	})
}

// isArtifact reports whether a key is one of those that a marked folder holds for its
// Surrogate. Samples may be there too, if their folder is named for the namespace and the Surrogate.
func isArtifact(marked map[string]bool, key string) bool {
	for folder := range folders(key) {
		if name, _, _ := strings.Cut(key[len(folder):], "/"); marked[folder] && (name == Current || IsRevision(name)) {
			return true
		}
	}
	return false
}

// partOfModel recognises the files of `surrogate fit --out`, whose folder has no marker since it may hold samples too.
func partOfModel(models map[string]bool, key string) bool {
	parent, name := path.Split(key)
	return models[parent] && (name == manifest.Name || slices.Contains(manifest.Payloads(), name))
}

// What Hadoop, Spark, Office, macOS, browsers and copying tools leave beside files, or call them until they are whole.
var (
	scratchPrefixes = []string{
		".", "~$", "_SUCCESS", "_temporary", "_started_", "_committed_", "_metadata", "_common_metadata", "_delta_log",
		"_spark_metadata", "__MACOSX",
	}
	scratchSuffixes = []string{
		"~", ".tmp", ".part", ".partial", ".filepart", ".crdownload", ".inprogress", "._COPYING_",
	}
)

func scratch(key string) bool {
	for name := range strings.SplitSeq(key, "/") {
		if slices.ContainsFunc(scratchPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			return true
		}
	}
	return slices.ContainsFunc(scratchSuffixes, func(suffix string) bool { return strings.HasSuffix(key, suffix) })
}
