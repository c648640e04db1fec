package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/model/manifest"
	"example.com/surrogate-operator/trainer"
)

type fitOptions struct {
	fitFlags
	manifests []string
	name, out string
}

func (a *app) fitCommand() *cobra.Command {
	var o fitOptions
	cmd := &cobra.Command{
		Use:   "fit FILE... --out DIR",
		Short: "Fit a model to samples, and bound its error",
		Long: `Fit a model to a simulator's runs, and bound its error.

A FILE is a table of runs, a folder of such files, a pattern, or - for standard input.
Most fits need only --inputs, --outputs and --out.

With -f, the settings come from a SampleSet and a Surrogate, and so do the samples
if no FILE is given. A flag overrides the same setting there.`,
		Example: `  surrogate fit runs.csv --inputs 'x*' --outputs drag,lift --out model
  surrogate fit runs/ --inputs 'y*' --field 'u_*' --gram stiffness.mtx --bounds=-1,1 --out model
  surrogate fit -f manifests.yaml --out model`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.fit(cmd, args, &o) },
	}
	cmd.Flags().StringVarP(&o.out, "out", "o", "",
		"the `DIR` for the model; an earlier model there is replaced, and other files are kept")
	cmd.Flags().StringArrayVarP(&o.manifests, "filename", "f", nil, "a `file` of manifests; may be repeated")
	cmd.Flags().StringVar(&o.name, "name", "",
		"the Surrogate to fit, where the manifests have several, and the report's `title`")
	o.addTo(cmd)
	return cmd
}

func (a *app) fit(cmd *cobra.Command, args []string, o *fitOptions) error {
	m, from, err := o.resolve(cmd, args)
	if err != nil {
		return err
	}
	folder, err := a.outFolder(cmd.Context(), o.out)
	if err != nil {
		return err
	}
	trainer.LimitMemory()
	task := trainer.Task{Request: &request.Request{Name: m.Name, Recipe: m.Recipe, Targets: m.Targets}}
	if task.Files, task.Listing, err = a.gather(cmd, from, m.Recipe.Samples, o.grams); err != nil {
		return err
	}
	progress := startProgress(cmd)
	result, err := trainer.Trainer{Version: a.version, Observer: progress}.Train(cmd.Context(), task)
	if err == nil {
		err = folder.Save(cmd.Context(), result.Manifest, result.Payloads)
	}
	progress.stop()
	if err != nil {
		return err
	}
	grade := manifest.NewGrade(result.Manifest.Outputs, m.Targets)
	warnOfTargets(cmd, grade)
	return PrintPage(cmd.OutOrStdout(), func(p *Page) { printFit(p, &result.Manifest, grade, folder.URL("")) })
}

// resolve returns the settings, from manifests and flags, and where the samples are.
func (o *fitOptions) resolve(cmd *cobra.Command, args []string) (m manifests, from []request.Source, err error) {
	m.Name = o.name
	if o.manifests != nil {
		if m, err = loadManifests(cmd.InOrStdin(), o.manifests, o.name); err != nil {
			return m, nil, err
		}
	}
	m.Source.Exclude = append(m.Source.Exclude, o.exclude...)
	if from = sources(args, m.Source); len(from) == 0 {
		if m.Source.URL == "" {
			return m, nil, fmt.Errorf("FILE is missing; usage: %s", cmd.UseLine())
		}
		from = []request.Source{m.Source}
	}
	return m, from, o.apply(&m)
}

// outFolder finds out before a long fit that its result could not be saved.
func (a *app) outFolder(ctx context.Context, out string) (artifact.Folder, error) {
	if out == "" || out == "-" {
		return artifact.Folder{}, errors.New("name the folder for the model with --out")
	}
	s, key, err := a.locate(store.Location{URL: out})
	if err != nil {
		return artifact.Folder{}, err
	}
	if !store.IsURL(out) {
		if err := checkWritable(out); err != nil {
			return artifact.Folder{}, err
		}
	}
	folder := artifact.Folder{Store: s, Key: key}
	return folder, folder.CheckSave(ctx)
}

// checkWritable tries the nearest folder that exists, and leaves nothing behind.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe")
	if parent := filepath.Dir(filepath.Clean(dir)); errors.Is(err, os.ErrNotExist) && parent != dir {
		return checkWritable(parent)
	}
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func warnOfTargets(cmd *cobra.Command, grade manifest.Grade) {
	for _, name := range grade.Unknown {
		warnf(cmd, "the target for %q is not met, since there is no such output; check its spelling", name)
	}
	for _, o := range grade.Outputs {
		if o.Error.Bound == nil {
			warnf(cmd, "%s has no error bound: %s", o.Name, o.Error.Withheld)
		} else if o.Missed() {
			warnf(cmd, "%s misses its target; %s", o.Name, o.Remedy())
		}
	}
}

func printFit(p *Page, m *manifest.Manifest, grade manifest.Grade, url string) {
	p.Row("OUTPUT", "SAMPLES", "TERMS", "ERROR-ESTIMATE", "ERROR-BOUND", "TARGET")
	allDigits := func(x *float64) any {
		if x == nil {
			return x
		}
		return fmt.Sprint(*x)
	}
	for _, o := range grade.InOrder() {
		bound, target := o.Shown()
		p.Row(o.Name, o.Samples, o.Terms, o.Error.Estimate, allDigits(bound), allDigits(target))
	}
	p.Row()
	if slices.ContainsFunc(m.Outputs, func(o manifest.Output) bool { return o.Error.Bound != nil }) {
		p.Linef("Errors are root-mean-square, relative to each output's standard deviation. "+
			"Bounds hold at %s confidence.", percent(m.Error.Confidence))
	}
	if m.Data.Scope != "" {
		p.Linef("%s", m.Data.Scope)
	}
	p.Linef("The model is in %s, with %s.", url, manifest.Report)
}
