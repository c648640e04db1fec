package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/surrogate-operator/internal/server"
	"example.com/surrogate-operator/trainer"
)

func (a *app) serveCommand() *cobra.Command {
	o, address, tokenFile := server.Options{Version: a.version}, "", ""
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer for a model over HTTP",
		Long: `Answer for a model over HTTP, in the Open Inference Protocol v2 and in UM-Bridge 1.0.

The model is verified before the server listens. The server has no TLS, and asks
for no token without --token-file, so it listens on loopback unless --listen says otherwise.`,
		Example: "  surrogate serve model --listen 127.0.0.1:4242 --name forward",
		Args:    Arguments("MODEL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case o.Name == "" || o.Name == "." || o.Name == ".." || strings.Contains(o.Name, "/"):
				return fmt.Errorf("--name is %q, which cannot stand in a URL's path; give a word such as forward",
					o.Name)
			case o.Timeout <= 0 || o.ShutdownTimeout <= 0 || o.DrainDelay < 0,
				o.MaxRequestBytes <= 0 || o.MaxValues <= 0:
				return errors.New("time-outs and limits must be positive")
			}
			if cmd.Flags().Changed("token-file") {
				var err error
				if o.Tokens, err = server.ReadTokens(tokenFile); err != nil {
					return fmt.Errorf("%w; put a token in it or, in a cluster, in the key \"token\" of the Secret "+
						"that spec.serving.tokenSecretRef names", err)
				}
			}
			trainer.LimitMemory()
			m, err := a.loadModel(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			handler := server.New(m, o)
			ctx, restore := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer restore()
			context.AfterFunc(ctx, restore) // A second signal ends the process at once.
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
			if err != nil {
				return fmt.Errorf("%w; give --listen a free HOST:PORT", err)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "serving %s, revision %s, at http://%s\n",
				Printable(o.Name), m.Manifest.Revision, listener.Addr())
			return handler.Serve(ctx, listener)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "listen", "127.0.0.1:8080", "the `HOST:PORT` to listen on; :PORT is every interface")
	flags.StringVar(&o.Name, "name", server.DefaultName, "the model's `name` in requests")
	flags.StringVar(&tokenFile, "token-file", "", "require one of the bearer tokens in this `file`, one on each line")
	flags.DurationVar(&o.Timeout, "timeout", server.DefaultTimeout, "the time to read and answer one request")
	flags.Int64Var(&o.MaxRequestBytes, "max-request-bytes", server.DefaultMaxRequestBytes, "the largest request")
	flags.IntVar(&o.MaxValues, "max-values", server.DefaultMaxValues, "the most predicted values in one response")
	flags.DurationVar(&o.DrainDelay, "drain-delay", 0, "how long to go on taking requests after a signal to stop")
	flags.DurationVar(&o.ShutdownTimeout, "shutdown-timeout", server.DefaultShutdownTimeout,
		"how long then to wait for requests under way")
	return cmd
}
