//go:build unix

package fleettest

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

// paste runs a line in a shell, in a directory whose one file is firn.
func paste(t *testing.T, url, line string) string {
	t.Helper()
	p, dir := prepare(t), t.TempDir()
	idtest.Check(t, os.Symlink(p.cmd.Path, filepath.Join(dir, "firn")))
	shell := exec.Command("sh", "-c", line)
	shell.Dir, shell.Env = dir, slices.Concat(p.cmd.Env, []string{"PATH=" + dir, "FIRN_STORE=" + url})
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", line, err, output)
	}
	return string(output)
}

func TestTheCommandsOfABlockedKeyCanBePasted(t *testing.T) {
	t.Parallel()
	pair := testserver.NewPair(testserver.Postgres(t))
	const password = "s3cret"
	url := strings.Replace(pair.Front.URL, "firn@", "firn:"+password+"@", 1)
	remedies := []struct{ pattern, next string }{
		{"run `(.*)` if nothing was lost", `^2\n`},
		{"was lost, or `(.*)` to jump", `^\d{5,}\n`},
		{"by a gap, or `(.*) NEXT` with", `^70\n`},
	}
	keys := []string{"orders", "two  words ", `it's "so" \`, "-n", "--skip", "$(echo x);`echo y`*#~!", "发票/é", "tenant:7@eu"}
	gen := func(key string, k int) []string {
		return []string{"gen", "--kind", "segment", "--key=" + key + strings.Repeat("+", k), "--store", url}
	}
	for _, key := range keys {
		for k := range remedies {
			expectOutput(t, `^1\n`, gen(key, k)...)
		}
	}
	pair.Lag()
	pair.Failover()
	for _, key := range keys {
		for k, remedy := range remedies {
			refused := firn(t, gen(key, k)...)
			refused.expectExit(1)
			message := refused.stderr.String()
			command := regexp.MustCompile("(?m)^firn: .*" + remedy.pattern).FindStringSubmatch(message)
			if command == nil || strings.Contains(message, password) {
				t.Fatalf("key %q: %s", key, message)
			}
			if strings.Contains(remedy.pattern, "NEXT") {
				command[1] += " 70"
			}
			if shown := paste(t, url, command[1]); !strings.Contains(shown, " ok\n") || strings.Contains(shown, password) {
				t.Errorf("%s shows:\n%s", command[1], shown)
			}
			expectOutput(t, remedy.next, gen(key, k)...)
		}
	}
}

func TestResumeOnANewRedis(t *testing.T) {
	t.Parallel()
	url := testserver.Redis(t).URL
	gen := func(key string) []string {
		return []string{"gen", "--kind", "serial", "--key", key, "--period", "month", "--store", url}
	}
	refused := firn(t, gen("it's")...)
	refused.expectExit(1)
	command := regexp.MustCompile("run `(.*)` if nothing was lost").FindStringSubmatch(refused.stderr.String())
	if command == nil {
		t.Fatal(&refused.stderr)
	}
	firn(t, "counter", "resume", "--skip", "--store", url).expectExit(2)
	paste(t, url, command[1])
	expectOutput(t, `^\d+01\n`, gen("it's")...)
	expectOutput(t, `blocked`, gen("other")...)
	paste(t, url, "firn counter resume --nothing-lost")
	expectOutput(t, `^\d+01\n`, gen("other")...)
	expectOutput(t, `^\d+01\n`, gen("later")...)
}

func TestResumeCoversWhatItIsToldAndNoMore(t *testing.T) {
	t.Parallel()
	primary := testserver.Postgres(t)
	primary.Exec("CREATE DATABASE second")
	pair := testserver.NewPair(primary)
	first := pair.Front.URL
	both := []string{"--database", first, "--database", strings.Replace(first, "/postgres?", "/second?", 1)}
	inStore := func(pattern string, args ...string) {
		t.Helper()
		expectOutput(t, pattern, append(args, "--store", first)...)
	}
	inBoth := func(pattern string, args ...string) {
		t.Helper()
		expectOutput(t, pattern, slices.Concat(args, both)...)
	}
	for _, key := range []string{"shared", "own", "rest"} {
		inStore(`^1\n`, "gen", "--kind", "segment", "--key", key)
	}
	inBoth(`^\d\n`, "gen", "--kind", "autoinc", "--key", "shared")
	inBoth(`^\d\n`, "gen", "--kind", "autoinc", "--key", "spread")
	pair.Lag()
	pair.Failover()

	w := listening(firn(t, "serve", "--listen", "127.0.0.1:0", "--store", first))
	w.awaitStatus("/v1/ids?kind=segment&key=rest", http.StatusServiceUnavailable)
	w.expectMetrics(`firn_counter_blocked_total{kind="segment"} 1`, `firn_counter_blocked_total{kind="serial"} 0`)

	inStore(`every kind; leave out --kind`, "counter", "resume", "own", "shared", "--skip", "--kind", "segment")
	inBoth(`every kind; leave out --kind`, "counter", "resume", "shared", "--skip", "--kind", "autoinc")
	inStore(`every kind; leave out --kind`, "counter", "resume", "--skip", "--kind", "segment")
	inStore(`^firn: .*"typo"`, "counter", "resume", "typo", "--skip")
	inStore(`^KIND.*\n(segment .* blocked: .*firn counter resume.*\n){3}$`, "counter", "--kind", "segment")

	inStore(`^KIND.*\nsegment +own +2 .* ok\n`, "counter", "resume", "own", "--nothing-lost")
	inBoth(`^KIND.*\n(autoinc +spread .* ok\n){2}`, "counter", "resume", "spread", "--skip", "--store", first)
	inBoth(`^2\d{4}\n`, "gen", "--kind", "autoinc", "--key", "spread") // one gap, though the first database was named twice
	inBoth(`^KIND.*\n(autoinc +shared .* blocked: .*\n){2}$`, "counter", "show", "shared")

	inBoth(`^KIND.*\n(autoinc .* ok\n){4}`, "counter", "resume", "--nothing-lost")
	w.awaitStatus("/v1/ids?kind=segment&key=rest", http.StatusOK)
}

func (w webServer) expectMetrics(lines ...string) {
	w.t.Helper()
	_, text := w.get("/metrics")
	for _, line := range lines {
		if !strings.Contains(text, "\n"+line+"\n") {
			w.t.Errorf("no %s in %q", line, regexp.MustCompile(`(?m)^firn_(lease|counter).*`).FindAllString(text, -1))
		}
	}
}
