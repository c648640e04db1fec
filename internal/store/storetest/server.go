// Package storetest runs real S3 servers on loopback, for tests and the demo, and imitates
// the clouds' with proxies. It finds the servers' programs on PATH.
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"example.com/surrogate-operator/internal/store"
)

// patience allows for a machine that is compiling other tests at the same time.
const patience = 3 * time.Minute

// Server is a running S3 server with one user.
type Server struct {
	// Endpoint is http://127.0.0.1:PORT.
	Endpoint             string
	AccessKey, SecretKey string
	// Limit sets a bucket's quota, in bytes. It is nil for a server that has none.
	Limit func(bucket string, bytes int) error

	// The server's programs run in folder, with env added to their environment.
	folder string
	env    []string
	// alive ends when one of those that were spawned does.
	alive     context.Context
	died      context.CancelFunc
	stops     []func()
	connector store.Connector
}

// Start returns a server that stops when the test ends.
func Start(t testing.TB, start func() (*Server, error)) *Server {
	t.Helper()
	s, err := start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	return s
}

// MinIO starts a MinIO that stops when the test ends.
func MinIO(t testing.TB) *Server {
	t.Helper()
	return Start(t, StartMinIO)
}

// start boots a server whose S3 API is on the first of its ports, and waits until it takes objects.
func start(portCount int, boot func(s *Server, ports []string) error) (*Server, error) {
	ports, err := FreePorts(portCount)
	if err != nil {
		return nil, err
	}
	s := &Server{Endpoint: "http://127.0.0.1:" + ports[0], AccessKey: "tester", SecretKey: rand.Text()}
	if s.folder, err = os.MkdirTemp("", "storetest"); err != nil {
		return nil, err
	}
	s.alive, s.died = context.WithCancel(context.Background())
	s.stops = append(s.stops, func() { _ = os.RemoveAll(s.folder) })
	if err = boot(s, ports); err == nil {
		err = s.await(s.takesObjects)
	}
	if err != nil {
		output, _ := os.ReadFile(filepath.Join(s.folder, "log"))
		s.Stop()
		return nil, fmt.Errorf("the store did not start: %w\n%s", err, output)
	}
	return s, nil
}

func (s *Server) command(ctx context.Context, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Env, command.SysProcAttr = s.folder, append(os.Environ(), s.env...), dieWithParent()
	return command
}

// spawn starts a program that runs until the server is stopped.
func (s *Server) spawn(args ...string) error {
	log, err := os.OpenFile(filepath.Join(s.folder, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	command, exited := s.command(s.alive, args), make(chan struct{})
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		return fmt.Errorf("%w; `make test` installs it", err)
	}
	go func() {
		_ = command.Wait()
		s.died()
		close(exited)
	}()
	s.stops = append(s.stops, func() { s.died(); <-exited })
	return nil
}

// Run runs one of the server's own tools to its end, and returns what it printed.
func (s *Server) Run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(s.alive, patience)
	defer cancel()
	output, err := s.command(ctx, args).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s", args, err, exit.Stderr)
	}
	return strings.TrimSpace(string(output)), err
}

// runAll runs command lines, whose arguments have no spaces, up to the first that fails.
func (s *Server) runAll(lines ...string) error {
	for _, line := range lines {
		if _, err := s.Run(strings.Fields(line)...); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) write(name, content string) error {
	return os.WriteFile(filepath.Join(s.folder, name), []byte(content), 0o600)
}

// FreePorts returns some that nothing on loopback listens on.
func FreePorts(count int) ([]string, error) {
	ports := make([]string, count)
	for i := range ports {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports[i] = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// await calls try until it succeeds.
func (s *Server) await(try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(s.alive, patience)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (s *Server) takesObjects(ctx context.Context) error {
	bucket, _, err := s.MakeBucket(ctx, "probe")
	if err != nil {
		return err
	}
	return bucket.Put(ctx, "probe", []byte("probe"), store.Condition{})
}

// Stop ends the server and removes its data.
func (s *Server) Stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}

// Tool returns a client of the whole S3 API, as other programs are.
func (s *Server) Tool() (*minio.Core, error) {
	return minio.NewCore(strings.TrimPrefix(s.Endpoint, "http://"),
		&minio.Options{Creds: credentials.NewStaticV4(s.AccessKey, s.SecretKey, ""), MaxRetries: 2})
}

// Secret returns the data of a Secret for the server's user.
func (s *Server) Secret() map[string][]byte {
	return map[string][]byte{"AWS_ACCESS_KEY_ID": []byte(s.AccessKey), "AWS_SECRET_ACCESS_KEY": []byte(s.SecretKey)}
}

// Bucket returns a new, empty bucket.
func (s *Server) Bucket(t testing.TB) (store.Store, store.Location) {
	t.Helper()
	bucket, location, err := s.MakeBucket(t.Context(), "test-"+strings.ToLower(rand.Text()[:10]))
	if err != nil {
		t.Fatal(err)
	}
	return bucket, location
}

// MakeBucket returns the named bucket, which it creates if need be.
func (s *Server) MakeBucket(ctx context.Context, name string) (store.Store, store.Location, error) {
	location := store.Location{URL: "s3://" + name + "/", Endpoint: s.Endpoint}
	client, err := s.Tool()
	if err != nil {
		return nil, location, err
	}
	err = client.MakeBucket(ctx, name, minio.MakeBucketOptions{})
	if err != nil && !strings.HasPrefix(minio.ToErrorResponse(err).Code, "BucketAlready") {
		return nil, location, err
	}
	access, err := store.FromSecret(s.Secret())
	if err != nil {
		return nil, location, err
	}
	bucket, err := s.connector.Connect(location, access)
	return bucket, location, err
}
