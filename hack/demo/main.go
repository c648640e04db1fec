// Demo shows the operator at work in a sandbox. It is run from the top of the checkout, by make demo.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"example.com/surrogate-operator/test/sandbox"
)

func main() {
	keep := flag.Bool("keep", false, "leave the sandbox running until interrupted")
	flag.Parse()
	if err := run(*keep); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(keep bool) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "surrogate-demo-")
	if err != nil {
		return err
	}
	defer func() {
		if err == nil || ctx.Err() != nil {
			_ = os.RemoveAll(dir)
		} else {
			err = fmt.Errorf("%w\nThe logs are in %s", err, dir)
		}
	}()

	fmt.Println("Starting etcd, kube-apiserver, kube-controller-manager, MinIO and the operator on loopback...")
	bin, chart := filepath.Join(top, "bin"), filepath.Join(top, "charts", "surrogate-operator")
	box, err := sandbox.Start(ctx, sandbox.Options{Chart: chart, Bin: bin, Dir: dir})
	if err != nil {
		return err
	}
	defer func() {
		fmt.Println("\nStopping everything.")
		err = errors.Join(err, box.Stop())
	}()

	env := append([]string{"PATH=" + bin + ":" + os.Getenv("PATH")}, box.Env...)
	show := exec.CommandContext(ctx, filepath.Join(top, "hack", "demo", "show.sh"), filepath.Join(top, "examples"))
	show.Dir, show.Env, show.Stdout, show.Stderr = dir, sandbox.Environ(env...), os.Stdout, os.Stderr
	if err := show.Run(); err != nil || !keep {
		return err
	}

	script := "unset AWS_SESSION_TOKEN\n"
	for _, variable := range env {
		script += "export '" + strings.ReplaceAll(variable, "'", `'\''`) + "'\n"
	}
	file := filepath.Join(dir, "env")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		return err
	}
	fmt.Printf("\nIt is still running. In another terminal, run\n\n  source %s\n\n", file)
	fmt.Println("and follow docs/tutorial.md. Ctrl-C here stops it.")
	<-ctx.Done()
	return nil
}
