package backfillcsv

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/engine/backfill"
	"github.com/firn/firn/layout"
)

var twitter = layout.Must(layout.Parse("twitter"))

func newJob() *Job {
	return &Job{
		Rows: dump.Reader{Column: "at", Others: []string{""}, Note: func(string) {}},
		Open: func() (*backfill.Generator, error) { return backfill.New(twitter, 1) }, Progress: func() {},
	}
}

func timeOf(row int) time.Time { return time.Unix(1_600_000_000+int64(row*7919%1000), 0) }

func keyOf(row int) string { return fmt.Sprint([]string{"k", "a,b", `say "x"`, "é"}[row%4], row) }

func manyRows(count int, isBad func(row int) bool) *bytes.Buffer {
	var input bytes.Buffer
	w := csv.NewWriter(&input)
	_ = w.Write([]string{"name", "at"})
	for row := range count {
		at := fmt.Sprint(timeOf(row).Unix())
		if isBad(row) {
			at = []string{"NULL", "1000000000"}[row%2]
		}
		_ = w.Write([]string{keyOf(row), at})
	}
	w.Flush()
	return &input
}

func TestRowsKeepTheirKeysAndOrder(t *testing.T) {
	const count = 20_000
	isBad := func(row int) bool { return row%1001 == 1000 }
	job := newJob()
	var written int
	job.Progress = func() { written++ }
	var badLines []int64
	job.Rows.BadRow = func(err *dump.RowError) { badLines = append(badLines, err.Line) }
	var output bytes.Buffer
	if err := job.Run(manyRows(count, isBad), &output); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(&output).ReadAll()
	if err != nil || !slices.Equal(records[0], []string{"name", "new_id"}) {
		t.Fatalf("%v; the header is %q", err, records[0])
	}
	for row := range count {
		if isBad(row) {
			if badLines[0] != int64(row+2) {
				t.Fatalf("row %d is reported on line %d", row, badLines[0])
			}
			badLines = badLines[1:]
			continue
		}
		records = records[1:]
		id, _ := layout.ParseID(records[0][1])
		if parts, _ := twitter.Decompose(id); records[0][0] != keyOf(row) || !parts.Time.Equal(timeOf(row)) {
			t.Fatalf("row %d is %q", row, records[0])
		}
	}
	if len(records) != 1 || written != count-count/1001 {
		t.Errorf("%d rows too many, and %d written", len(records)-1, written)
	}
}

var errBroken = errors.New("broken")

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, errBroken }

func TestFailuresEndTheRun(t *testing.T) {
	rows := func() io.Reader { return manyRows(20_000, func(int) bool { return false }) }
	if err := newJob().Run(rows(), brokenWriter{}); !errors.Is(err, errBroken) {
		t.Errorf("a full disk gave %v", err)
	}
	var output strings.Builder
	err := newJob().Run(io.MultiReader(rows(), iotest.ErrReader(errBroken)), &output)
	if !errors.Is(err, errBroken) || !strings.HasSuffix(output.String(), "\n") {
		t.Errorf("an input that broke off gave %v", err)
	}
}

// A killed run stops between two writes, or inside one that is too long for a pipe to take whole.
type killableWriter struct{ *testing.T }

func (w killableWriter) Write(p []byte) (int, error) {
	pipeAtom := 512
	if runtime.GOOS == "linux" {
		pipeAtom = 4096
	}
	if len(p) > pipeAtom || !bytes.HasSuffix(p, []byte("\n")) {
		w.Fatalf("a write of %d bytes ends in %q", len(p), p[max(0, len(p)-30):])
	}
	return len(p), nil
}

func TestEachWriteIsWholeLines(t *testing.T) {
	if err := newJob().Run(manyRows(20_000, func(int) bool { return false }), killableWriter{t}); err != nil {
		t.Fatal(err)
	}
}
