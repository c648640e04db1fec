package main

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/internal/samples"
	"example.com/surrogate-operator/trainer/method"
)

// readTable reads real runs. The output is the column y, and every other is an input that varies.
func readTable(path string) (name string, set *samples.Set, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", nil, err
	}
	file := samples.File{Name: info.Name(), Size: info.Size(), Open: func(context.Context) (io.ReadCloser, error) {
		return os.Open(path)
	}}
	set, err = samples.Read(context.Background(), []samples.File{file}, recipe.Samples{
		Inputs: []recipe.Input{{Name: "*"}}, Outputs: []recipe.Output{{Name: "y"}},
	})
	return strings.TrimSuffix(info.Name(), filepath.Ext(path)), set, err
}

// split trains on 80 to 250 of the runs, and takes the error on the rest as the truth.
func (s study) split(set *samples.Set, random *rand.Rand) (result, error) {
	order, count := random.Perm(len(set.Outputs[0].Values)), between(random, 80, 250)
	part := func(rows []int) *samples.Set {
		return &samples.Set{
			Inputs: set.Inputs, Points: method.Rows(set.Points, rows),
			Outputs: []samples.Output{{Name: "y", Values: method.Pick(set.Outputs[0].Values, rows)}},
		}
	}
	m, r, err := s.train(part(order[:count]))
	if err == nil {
		r.Real, r.Error = true, trueError(m, part(order[count:]))
	}
	return r, err
}
