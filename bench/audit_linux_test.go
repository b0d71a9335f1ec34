package bench

import (
	"bufio"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/firn/firn/layout"
)

const auditRows = 10_000_000

// auditDumps give the ID in each row of a dump. The IDs lie in 2025, in the standard layout.
var auditDumps = []struct {
	name string
	id   func(row uint64) layout.ID
}{
	{"ordered", func(row uint64) layout.ID { return startOf2025 + layout.ID(row/64<<22|row%64) }},
	{"ordered-fleet", func(row uint64) layout.ID { return startOf2025 + layout.ID(row/64<<22|row%64<<12) }},
	{"shuffled", scatteredID},
	{"each-twice", func(row uint64) layout.ID { return scatteredID(row % (auditRows / 2)) }},
	{"all-same", func(uint64) layout.ID { return startOf2025 }},
}

const startOf2025 layout.ID = 1874244142494646272

// scatteredID spreads IDs over all nodes and half a year, so that nearly every duplicate is reported apart.
func scatteredID(row uint64) layout.ID {
	var source rand.PCG
	source.Seed(row, row)
	return startOf2025 + layout.ID(source.Uint64()>>8)
}

// BenchmarkAudit runs firn audit, on a file and on a pipe, beside sort | uniq -d in its fastest locale.
// It reports the CPU time of all the processes and the peak memory of the largest.
func BenchmarkAudit(b *testing.B) {
	firn, path := buildFirn(b), filepath.Join(b.TempDir(), "ids.txt")
	for _, dump := range auditDumps {
		b.Run(dump.name, func(b *testing.B) {
			writeAuditDump(b, path, dump.id)
			status := 0
			if dump.id(0) == dump.id(auditRows/2) {
				status = 1
			}
			b.Run("firn", func(b *testing.B) { runShell(b, status, `"$1" audit "$2"`, firn, path) })
			b.Run("firn-pipe", func(b *testing.B) { runShell(b, status, `cat "$2" | "$1" audit`, firn, path) })
			b.Run("sort", func(b *testing.B) { runShell(b, 0, `LC_ALL=C sort "$1" | LC_ALL=C uniq -d`, path) })
		})
	}
}

func buildFirn(b *testing.B) (path string) {
	path = filepath.Join(b.TempDir(), "firn")
	if output, err := exec.Command("go", "build", "-o", path, "../cmd/firn").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	return path
}

func writeAuditDump(b *testing.B, path string, id func(row uint64) layout.ID) {
	file, err := os.Create(path)
	check(b, err)
	w := bufio.NewWriter(file)
	for row := range uint64(auditRows) {
		_, err := w.Write(append(layout.Decimal.Append(w.AvailableBuffer(), id(row)), '\n'))
		check(b, err)
	}
	check(b, w.Flush())
	check(b, file.Close())
}

func runShell(b *testing.B, wantStatus int, script string, args ...string) {
	var cpuSeconds, peakMB float64
	for range b.N {
		cmd := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != wantStatus {
			b.Fatalf("%s: %v, want exit status %d", script, err, wantStatus)
		}
		cpuSeconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		peakMB = max(peakMB, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
	}
	b.ReportMetric(cpuSeconds/float64(b.N), "cpu-s")
	b.ReportMetric(peakMB, "peak-MB")
}
