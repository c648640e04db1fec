package server

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"
	"time"
)

// start serves on loopback, and returns a connection that has sent all but the last byte of a request.
func start(t *testing.T, ctx context.Context, s *Server) (conn net.Conn, stopped chan error) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped = make(chan error, 1)
	go func() { stopped <- s.Serve(ctx, listener) }()
	if conn, err = net.Dial("tcp", listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	body := inputs(tensor("inputs", "[1,4]", text(inside)))
	_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", inferPath, len(body)+1, body)
	return conn, stopped
}

func status(t *testing.T, conn net.Conn) int {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	return response.StatusCode
}

func TestAStalledRequestTimesOut(t *testing.T) {
	conn, _ := start(t, t.Context(), New(testModel(), Options{Timeout: 500 * time.Millisecond}))
	if code := status(t, conn); code != http.StatusRequestTimeout {
		t.Errorf("status %d", code)
	}
}

func TestStoppingLosesNoRequest(t *testing.T) {
	const delay = time.Second
	ctx, stop := context.WithCancel(t.Context())
	s := New(testModel(), Options{DrainDelay: delay})
	conn, stopped := start(t, ctx, s)
	stop()
	for send(s, "/v2/health/ready", "").Code != http.StatusServiceUnavailable {
		time.Sleep(time.Millisecond)
	}
	body := inputs(tensor("inputs", "[1,4]", text(inside)))
	response, err := http.Post("http://"+conn.RemoteAddr().String()+inferPath, "application/json", bytes.NewBufferString(body))
	if err != nil || response.StatusCode != http.StatusOK || !response.Close {
		t.Fatalf("a request while draining: %+v, %v", response, err)
	}
	_ = response.Body.Close()
	select {
	case err := <-stopped:
		t.Fatalf("the server stopped with a request under way: %v", err)
	case <-time.After(delay + delay/4):
	}
	_, _ = io.WriteString(conn, " ")
	if code, err := status(t, conn), <-stopped; code != 200 || err != nil {
		t.Errorf("the request under way: status %d, and the server ended with %v", code, err)
	}
}
