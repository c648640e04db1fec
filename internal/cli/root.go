// Package cli is the surrogate command. Results go to standard output, and
// progress and warnings to standard error.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/surrogate-operator/internal/request"
	"example.com/surrogate-operator/internal/store"
)

// app holds what every command shares.
type app struct {
	version          string
	endpoint, region string
	regionFlag       *pflag.Flag
	digest           string
	connector        store.Connector
}

// New returns the surrogate command.
func New(version string) *cobra.Command {
	a := &app{version: Version(version)}
	root := &cobra.Command{
		Use:   "surrogate",
		Short: "Fit a fast model of a simulator, and know how wrong it can be",
		Long: `Fit a fast model of a simulator, and know how wrong it can be.

A FILE or a MODEL is a local path or an s3:// URL. A MODEL is a folder written
by fit, one revision in a bucket, or a Surrogate's folder, for its current revision.`,
		Example: `  surrogate fit runs.csv --inputs '*' --outputs drag --out model
  surrogate predict model points.csv --intervals`,
		Version: a.version,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.endpoint, "endpoint", "", "the `URL` of the S3 API (default $AWS_ENDPOINT_URL, or AWS)")
	flags.StringVar(&a.region, "region", "",
		"the bucket's `region` (default $AWS_REGION); if empty, the endpoint is asked")
	a.regionFlag = flags.Lookup("region")
	flags.StringVar(&a.digest, "digest", "", "refuse a MODEL whose manifest does not have this `sha256:HEX`")
	root.AddCommand(
		a.fitCommand(),
		a.predictCommand(a.loadModel),
		a.validateCommand(),
		a.inspectCommand(),
		a.suggestCommand(),
		a.runCommand(),
		a.serveCommand(),
		a.exportCommand(),
		a.trainCommand(),
		a.campaignCommand(),
		a.bridgeCommand(),
		VersionCommand(a.version),
	)
	return root
}

// Version returns the version that the linker set or, with none, the one that the go command recorded.
func Version(linked string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(linked, info.Main.Version)
	}
	return linked
}

// VersionCommand returns a command that prints the version.
func VersionCommand(version string) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  Arguments(),
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), version) },
	}
}

// Execute runs a command, prints any error, and returns the exit code.
func Execute(root *cobra.Command) int {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	err := root.ExecuteContext(context.Background())
	if err == nil {
		return 0
	}
	fmt.Fprintln(root.ErrOrStderr(), "error:", Printable(err.Error()))
	code, _ := request.Terminate(err)
	return code
}

// Arguments requires the named arguments. A name in brackets is optional, and one with dots may repeat.
func Arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing; usage: %s", strings.TrimSuffix(names[len(args)], "..."), cmd.UseLine())
		case len(args) > len(names) && (len(names) == 0 || !strings.Contains(names[len(names)-1], "...")):
			return fmt.Errorf("%q is one argument too many; usage: %s", args[len(names)], cmd.UseLine())
		}
		return nil
	}
}

// hideDefaults keeps the help from saying "(default [])" of lists of numbers.
func hideDefaults(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).DefValue = ""
	}
}

func warnf(cmd *cobra.Command, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), "warning:", Printable(fmt.Sprintf(format, args...)))
}

// locate returns the store and the key of a local path or an s3:// URL.
// Its endpoint and region are the flags', else those given, else the environment's.
func (a *app) locate(location store.Location) (store.Store, string, error) {
	if !store.IsURL(location.URL) {
		if scheme, _, found := strings.Cut(location.URL, "://"); found && !strings.Contains(scheme, "/") {
			return nil, "", fmt.Errorf(
				"%s:// is not supported; give a local path, or s3://BUCKET/PATH with --endpoint", scheme)
		}
		return store.Disk{}, location.URL, nil
	}
	location.Endpoint = cmp.Or(a.endpoint, location.Endpoint, store.UserEndpoint())
	location.Region = cmp.Or(location.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	if a.regionFlag.Changed {
		location.Region = a.region
	}
	access, err := store.FromUser()
	if err != nil {
		return nil, "", err
	}
	bucket, err := a.connector.Connect(location, access)
	return bucket, location.Key(), err
}
