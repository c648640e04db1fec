package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubenames "k8s.io/apimachinery/pkg/util/validation"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/api/v1alpha1"
	"example.com/surrogate-operator/internal/artifact"
	"example.com/surrogate-operator/internal/campaign"
	"example.com/surrogate-operator/internal/campaign/local"
	"example.com/surrogate-operator/internal/fault"
	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/simulator"
	"example.com/surrogate-operator/internal/store"
	"example.com/surrogate-operator/trainer"
	"example.com/surrogate-operator/trainer/planner"
)

type runOptions struct {
	manifests            []string
	name, samples, out   string
	maxRuns, parallelism int32
	format               Format
}

// runResult is what `surrogate run` prints.
type runResult struct {
	v1alpha1.CampaignSum
	Message string `json:"message"`
	// Model is absent if the runs are too few for one.
	Model string `json:"model,omitempty"`
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run -f MANIFESTS --samples DIR --out DIR [-- COMMAND...]",
		Short: "Run a Campaign on this machine: simulate until its goal is met",
		Long: `Run a Campaign on this machine: simulate until its goal is met.

The manifests hold a SampleSet, a Surrogate and a Campaign. COMMAND takes the place of
the Campaign's simulator. It finds its point in the JSON file $SURROGATE_POINT and in a
variable for each input, and writes its outputs into the folder $SURROGATE_RESULTS.

Each run is kept below --samples, beside any that are there. If this is interrupted,
the same command resumes it.`,
		Example: "  surrogate run -f manifests.yaml --samples runs --out model -- ./simulate.sh",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fmt.Errorf("put -- before the simulator's command; usage: %s", cmd.UseLine())
			}
			return a.run(cmd, args, &o)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.manifests, "filename", "f", nil, "a `file` of manifests; may be repeated")
	flags.StringVar(&o.name, "name", "", "the Campaign to run, where the manifests have several")
	flags.StringVar(&o.samples, "samples", "", "the `DIR` of the runs, in place of the SampleSet's URL")
	flags.StringVar(&o.out, "out", "",
		"the `DIR` for the model; an earlier model there is replaced, and other files are kept")
	flags.Int32Var(&o.maxRuns, "max-runs", 0, "the most runs in all (default: the Campaign's)")
	flags.Int32Var(&o.parallelism, "parallelism", 0, "the most runs at a time (default: the Campaign's)")
	o.format.AddTo(cmd)
	for _, name := range []string{"filename", "samples", "out"} {
		_ = cmd.MarkFlagRequired(name)
	}
	return cmd
}

func (a *app) run(cmd *cobra.Command, command []string, o *runOptions) error {
	c, m, err := o.resolve(cmd, command)
	if err != nil {
		return err
	}
	out, err := a.outFolder(cmd.Context(), o.out)
	if err != nil {
		return err
	}
	ctx, stop := untilStopped(cmd.Context())
	defer stop()
	trainer.LimitMemory()
	progress := startProgress(cmd)
	c.Observe = func(d campaign.Decision) { progress.campaign(d, c.Spec) }
	ledger, err := c.Run(ctx)
	result := runResult{CampaignSum: ledger.Sum(c.Spec), Message: ledger.Describe(c.Spec)}
	failing := result.Reason == v1alpha1.ReasonSimulatorFailing
	if err == nil && !failing {
		result.Model, err = a.saveModel(ctx, c, m, out, progress)
	}
	progress.stop()
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted; the finished runs are kept, and the same command resumes the Campaign")
	case err != nil:
		return err
	}
	if err := o.format.Print(cmd.OutOrStdout(), result, result.print); err != nil || !failing {
		return err
	}
	return fmt.Errorf("the simulator is failing; the end of its last log is in %s",
		c.Folder.RunKey(int(ledger.LastFailure.Run)))
}

// resolve finds whatever is wrong before a run is paid for.
func (o *runOptions) resolve(cmd *cobra.Command, command []string) (c local.Campaign, m manifests, err error) {
	object, m, err := loadCampaign(cmd.InOrStdin(), o.manifests, o.name)
	if err != nil {
		return c, m, err
	}
	spec := &object.Spec
	spec.MaxRuns, spec.Parallelism = cmp.Or(o.maxRuns, spec.MaxRuns), cmp.Or(o.parallelism, spec.Parallelism)
	if len(command) > 0 {
		spec.Simulator.Command = command
	}
	if err := o.check(spec); err != nil {
		return c, m, fault.Errorf(fault.InvalidSpec, "the Campaign %q: %w", object.Name, err)
	}
	m.Source.Location = store.Location{URL: o.samples}
	m.Recipe.Samples.OnBadFile = cmp.Or(m.Recipe.Samples.OnBadFile, recipe.OnBadFileSkip)
	if c.Question, err = campaign.NewQuestion(object, m.Recipe, m.Targets, m.Source); err != nil {
		return c, m, fmt.Errorf("the Campaign %q: %w", object.Name, err)
	}
	// To run the command again is to ask for another try.
	c.Spec = campaign.NewSpec(object, c.Question)
	c.Spec.Retry = rand.Text()
	location := campaign.Locate(m.Source.Location, object.Namespace, object.Name)
	c.Folder = campaign.Folder{Store: store.Disk{}, Key: location.URL}
	c.Simulator = simulator.Command{
		Args: spec.Simulator.Command, Deadline: spec.Simulator.DeadlineOrDefault(), Output: io.Discard,
	}
	for _, v := range spec.Simulator.Env {
		// What a pod would take from a Secret or a ConfigMap comes from this process's own environment.
		if v.ValueFrom == nil {
			c.Simulator.Env = append(c.Simulator.Env, v.Name+"="+v.Value)
		}
	}
	return c, m, nil
}

func (o *runOptions) check(spec *v1alpha1.CampaignSpec) error {
	switch {
	case o.samples == "" || strings.Contains(o.samples, "://"):
		return errors.New("--samples must be a folder on this machine")
	case spec.Suspend:
		return errors.New("it is suspended; remove spec.suspend to run it")
	case len(spec.Simulator.Command) == 0:
		return errors.New("it has no simulator.command; give one there, or after --")
	}
	if err := spec.CheckLimits(); err != nil {
		return err
	}
	if _, err := exec.LookPath(spec.Simulator.Command[0]); err != nil {
		return fmt.Errorf("its simulator cannot be run on this machine (%w); give another command after --", err)
	}
	return checkWritable(o.samples)
}

// loadCampaign returns the Campaign of the given name, or the only one, and the manifests of its Surrogate.
func loadCampaign(stdin io.Reader, paths []string, name string) (*v1alpha1.Campaign, manifests, error) {
	objects, err := readObjects(stdin, paths)
	if err != nil {
		return nil, manifests{}, err
	}
	c, m, err := objects.chooseCampaign(name)
	if err != nil {
		return nil, m, fault.Errorf(fault.InvalidSpec, "%s: %w", strings.Join(paths, ", "), err)
	}
	return c, m, nil
}

func (o objects) chooseCampaign(name string) (*v1alpha1.Campaign, manifests, error) {
	name, err := chooseName(o.campaigns, name,
		"there is no Campaign; add one, with its surrogateRef, simulator and maxRuns")
	if err != nil {
		return nil, manifests{}, err
	}
	c := o.campaigns[name]
	c.Namespace = cmp.Or(c.Namespace, metav1.NamespaceDefault)
	for _, part := range []string{c.Namespace, c.Name} {
		if len(kubenames.IsDNS1123Subdomain(part)) > 0 {
			return nil, manifests{}, fmt.Errorf("%q cannot name a Campaign or its namespace: use a-z, 0-9 and -", part)
		}
	}
	if surrogate := c.Spec.SurrogateRef.Name; o.surrogates[surrogate] == nil {
		return nil, manifests{}, fmt.Errorf(
			"the Campaign %q refers to the Surrogate %q, which is not there; add its file with another -f",
			name, surrogate)
	}
	m, err := o.choose(c.Spec.SurrogateRef.Name)
	return c, m, err
}

// saveModel trains the one that a Surrogate would, and returns its folder.
func (a *app) saveModel(ctx context.Context, c local.Campaign, m manifests, out artifact.Folder,
	p *progress) (string, error) {
	listing, err := planner.List(ctx, c.Folder.Store, c.Question)
	if err != nil {
		return "", err
	}
	result, err := trainer.Trainer{Version: a.version, Observer: p}.Train(ctx, trainer.Task{
		Request: &request.Request{Name: m.Name, Recipe: m.Recipe, Targets: m.Targets, Listing: listing},
		Files:   trainer.Files(c.Folder.Store, listing),
	})
	if bad, ok := errors.AsType[*fault.Error](err); ok && bad.Reason == fault.TooFewSamples {
		p.Warn("there is no model: " + err.Error())
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return out.URL(""), out.Save(ctx, result.Manifest, result.Payloads)
}

func (r runResult) print(p *Page) {
	p.Row("RUNS", "FAILED", "REASON", "PROGRESS")
	p.Row(r.Runs, r.Failed, r.Reason, r.Standing)
	p.Row()
	for line := range strings.Lines(strings.ToUpper(r.Message[:1]) + r.Message[1:]) {
		p.Linef("%s", strings.TrimSuffix(line, "\n"))
	}
	if r.Model != "" {
		p.Linef("The model is in %s.", r.Model)
	}
}

// campaign shows where one stands, and warns of the last failure if the decision has just found it.
func (p *progress) campaign(d campaign.Decision, spec campaign.Spec) {
	sum := d.Ledger.Sum(spec)
	if f := sum.LastFailure; f != nil && slices.Contains(d.Finished, int(f.Run)) {
		p.Warn(fmt.Sprintf("run %d failed: %s", f.Run, f.Cause))
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.line = fmt.Sprintf("%d/%d runs, %d failed, %d running; %s;", sum.Runs, spec.MaxRuns, sum.Failed, sum.Running,
		Printable(cmp.Or(sum.Standing, "planning")))
}
