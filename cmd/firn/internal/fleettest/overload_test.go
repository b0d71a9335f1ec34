//go:build linux

package fleettest

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/internal/testkit/idtest"
)

// These tests are not parallel: each keeps the machine busy, which would lapse the short leases of the others.

// withDescriptors makes p run with a limit on open files.
func withDescriptors(p *process, limit int) *process {
	p.cmd.Args = append([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$0" "$@"`, limit)}, p.cmd.Args...)
	p.cmd.Path = "/bin/sh"
	return p
}

// A client is one connection to a server.
type client struct {
	net.Conn
	answers *bufio.Reader
}

func (w webServer) connect(dialer net.Dialer) client {
	conn, err := dialer.Dial("tcp", w.address)
	idtest.Check(w.t, err)
	w.t.Cleanup(func() { conn.Close() })
	idtest.Check(w.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return client{conn, bufio.NewReaderSize(conn, 512)}
}

func (c client) ask(target string) {
	fmt.Fprintf(c, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", target)
}

// get reserved the status of the answer, or 0 if there was none.
func (c client) get(target string) int {
	c.ask(target)
	response, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		return 0
	}
	defer response.Body.Close() // which reads the rest
	return response.StatusCode
}

// expectIDsFor asks for Snowflake IDs on new connections, one after another, and expects each to be issued.
func (w webServer) expectIDsFor(span time.Duration) {
	w.t.Helper()
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		c := w.connect(net.Dialer{})
		idtest.Check(w.t, c.SetDeadline(time.Now().Add(4*time.Second))) // less than any time-out that frees a connection
		if status := c.get("/v1/ids"); status != http.StatusOK {
			w.t.Fatalf("a Snowflake ID: status %d\n%.2000s", status, &w.stderr)
		}
		c.Close()
	}
}

func TestIdleConnectionsLeaveDescriptorsForTheLease(t *testing.T) {
	for name, greet := range map[string]func(client){"silent": func(client) {}, "kept alive": func(c client) { c.ask("/healthz") }} {
		t.Run(name, func(t *testing.T) {
			w := listening(withDescriptors(prepare(t, "serve", "--listen", "127.0.0.1:0", "--store", "local", "--ttl", ttl.String()), 1024).start())
			w.awaitStatus("/readyz", http.StatusOK)
			for range 1100 {
				greet(w.connect(net.Dialer{}))
			}
			w.expectIDsFor(ttl + ttl/4)
		})
	}
}

func TestBusyConnectionsMakeWayForANewOne(t *testing.T) {
	w := listening(firn(t, "serve", "--listen", "127.0.0.1:0", "--node", "1", "--max-connections", "2"))
	for range 2 {
		c := w.connect(net.Dialer{})
		go func() {
			for c.get("/healthz") != 0 {
				time.Sleep(time.Millisecond)
			}
		}()
	}
	w.expectIDsFor(time.Millisecond)
}

func TestMaxConnectionsMustFitTheDescriptors(t *testing.T) {
	p := withDescriptors(prepare(t, "serve", "--listen", "127.0.0.1:0", "--node", "1", "--max-connections", "1000"), 1024).start()
	if p.expectExit(2); !strings.Contains(p.stderr.String(), "ulimit -n") {
		t.Error(&p.stderr)
	}
}

func TestClientsThatNeverReadTakeLittleMemory(t *testing.T) {
	// Loopback's segments are so large that its buffers would swallow each answer, as a network's do not.
	overEthernet := net.Dialer{Control: func(_, _ string, raw syscall.RawConn) error {
		return raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_MAXSEG, 536) })
	}}
	w := listening(firn(t, "serve", "--listen", "127.0.0.1:0", "--store", "local"))
	w.awaitStatus("/readyz", http.StatusOK)
	for range 1200 {
		w.connect(overEthernet).ask("/v1/ids?n=10000")
	}
	w.expectIDsFor(4 * time.Second)
	// Those that do not read must give way before the 20 s that a client otherwise has.
	if status := w.connect(net.Dialer{}).get("/v1/ids?n=10000"); status != http.StatusOK {
		t.Errorf("a client that reads got status %d", status)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.cmd.Process.Pid))
	idtest.Check(t, err)
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	idtest.Check(t, err)
	build, _ := debug.ReadBuildInfo()
	raceDetector := slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) // which multiplies memory
	if t.Logf("at most %d MB", kilobytes/1000); kilobytes >= 250_000 && !raceDetector {
		t.Error("that is not under 256 MB")
	}
}

// crowd keeps 3,000 connections asking until the test ends, and counts their answers by status.
func (w webServer) crowd(target func(k int) string) *[600]atomic.Int64 {
	var answers [600]atomic.Int64
	clients := make([]client, 3000)
	for k := range clients {
		clients[k] = w.connect(net.Dialer{})
	}
	for k, c := range clients {
		go func() {
			for status := -1; status != 0; answers[status].Add(1) {
				status = c.get(target(k))
			}
		}()
	}
	return &answers
}

func serveSerials(t *testing.T, dir string, keys ...string) webServer {
	opened, err := storeurl.Open(ctx, "file://"+dir)
	idtest.Check(t, err)
	for _, key := range keys {
		_, err := service.Counters{Store: opened}.Create(ctx, service.Serial, key, time.UTC, serial.WithPeriod(serial.Month), serial.WithWidth(9))
		idtest.Check(t, err)
	}
	w := listening(firn(t, "serve", "--listen", "127.0.0.1:0", "--store", "file://"+dir, "--ttl", ttl.String()))
	w.awaitStatus("/readyz", http.StatusOK)
	return w
}

func TestACrowdOnOneSerialHarmsNobodyElse(t *testing.T) {
	w := serveSerials(t, t.TempDir(), "crowded", "other")
	other := w.connect(net.Dialer{})
	answers := w.crowd(func(int) string { return "/v1/ids?kind=serial&key=crowded" })
	var served int64
	for end := time.Now().Add(ttl); time.Now().Before(end); served++ {
		if status := other.get("/v1/ids?kind=serial&key=other"); status != http.StatusOK {
			t.Fatalf("the other key: status %d", status)
		}
	}
	// In one queue with the crowd, it would get one answer to their 3,000.
	if crowds := answers[http.StatusOK].Load(); crowds == 0 || crowds > 1000*served || answers[0].Load() != 0 {
		t.Errorf("the other key had %d answers and the crowd %d; %d got no answer", served, crowds, answers[0].Load())
	}
	w.expectIDsFor(ttl / 4)
}

func TestACrowdOnManySerialsLeavesRenewalsAlone(t *testing.T) {
	keys := make([]string, 1000)
	for k := range keys {
		keys[k] = strconv.Itoa(k)
	}
	w := serveSerials(t, t.TempDir(), keys...)
	w.crowd(func(k int) string { return "/v1/ids?kind=serial&key=" + keys[k%len(keys)] })
	w.expectIDsFor(2 * ttl)
}
