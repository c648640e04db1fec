package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer/fit"
)

var kept = flag.String("fits", "",
	"a folder that keeps the fits, so that a change to the challenge is judged in seconds")

// fitted returns the model of a set, which was read from the files.
func fitted(files [][]byte, set *samples.Set, settings recipe.Samples) (*model.Model, error) {
	train := func() (*model.Model, error) {
		return fit.Train(context.Background(), set, recipe.Recipe{Samples: settings}, fit.Options{})
	}
	if *kept == "" {
		return train()
	}
	dir := filepath.Join(*kept, manifest.Describe("", fmt.Append(slices.Concat(files...), len(set.Origins))).SHA256)
	if m, err := model.Load(dir); !errors.Is(err, fs.ErrNotExist) {
		return m, err
	}
	m, err := train()
	if err != nil {
		return nil, err
	}
	payloads, err := m.Encode()
	if err != nil {
		return nil, err
	}
	return m, artifact.Folder{Store: store.Disk{}, Key: dir}.Save(context.Background(), m.Manifest, payloads)
}
