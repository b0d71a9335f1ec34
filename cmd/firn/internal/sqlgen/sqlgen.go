// Package sqlgen writes the SQL that reads and makes a layout's IDs inside a database.
//
// # How firn_next works
//
// It remembers the last ID in a PostgreSQL SEQUENCE, named firn_next_ and a hash of the layout, and keeps that if the
// schema is renamed. It runs with its owner's rights. postgres_next.sql has the argument that no ID repeats.
//
//   - It serves one call at a time, under an advisory lock that it frees before it returns. So no transaction waits
//     for another's commit.
//   - A statement that fails, is cancelled or is rolled back frees the lock, and its IDs are never given again.
//   - When a tick is full it sleeps until the next, so a node's rate is limited as it is in Go.
//   - When the clock goes back, however far, it counts on from the last ID. IDs are dated ahead until the clock
//     catches up.
//   - After a crash it goes on above every ID of a transaction that had committed to disk, whatever the clock says.
//     docs/using-ids.md says what keeps it from repeating the others.
//   - When the clock is outside the layout's life, it raises an error.
package sqlgen

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"strings"
	"text/template"

	"github.com/firn/firn/layout"
)

//go:embed *.sql
var templates embed.FS

// A Dialect is a family of servers.
type Dialect string

// MySQL includes MariaDB.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
)

// Functions returns a script that installs firn_time, firn_node and firn_min_id, and may be run again.
func Functions(d Dialect, l layout.Layout) (string, error) {
	return describe(l).render(d)
}

// FunctionsWithNext is [Functions] with firn_next, which issues IDs as the given node.
func FunctionsWithNext(d Dialect, l layout.Layout, node int64) (string, error) {
	if d != Postgres {
		return "", errors.New("firn_next() needs PostgreSQL: on MySQL a column's default cannot call a stored function")
	}
	nodePart, err := l.Compose(layout.Parts{Time: l.Epoch(), Node: node})
	if err != nil {
		return "", err
	}
	s := describe(l)
	s.Next = &next{Node: node, NodePart: nodePart, Sequence: fmt.Sprintf("firn_next_%.4x", sha256.Sum256([]byte(s.Identity)))}
	return s.render(d)
}

// A script is what the templates need. It holds only numbers and Firn's own words, so nothing needs quoting.
type script struct {
	Layout layout.Layout
	// Identity is the same for layouts that make the same IDs. Databases keep it, so its form is for good.
	Identity string

	Epoch                               string // in UTC, as SQL spells it
	TickMillis, TickMicros, LastTick    int64
	TimeShift, NodeShift, SequenceShift int
	NodeMask, SequenceMask              int64
	LastID                              layout.ID
	// StartMask bounds where a tick's sequence starts: in its first sixteenth, and below 256, as in the engine.
	StartMask int64

	Next *next
}

type next struct {
	Node     int64
	NodePart layout.ID
	// Sequence names the state. Each layout has its own, since the state counts that layout's ticks.
	Sequence string
}

func describe(l layout.Layout) script {
	s := script{
		Layout: l,
		Identity: fmt.Sprintf("%d,%d,%d,epoch=%d,tick=%dms,order=%v",
			l.TimeBits(), l.NodeBits(), l.SequenceBits(), l.Epoch().UnixMilli(), l.Tick().Milliseconds(), l.Order()),
		Epoch:        l.Epoch().Format("2006-01-02 15:04:05.000"),
		TickMillis:   l.Tick().Milliseconds(),
		TickMicros:   l.Tick().Microseconds(),
		LastTick:     (l.End().UnixMilli()-l.Epoch().UnixMilli())/l.Tick().Milliseconds() - 1,
		TimeShift:    l.NodeBits() + l.SequenceBits(),
		NodeShift:    l.SequenceBits(),
		NodeMask:     l.Nodes() - 1,
		SequenceMask: 1<<l.SequenceBits() - 1,
	}
	s.LastID = layout.ID(s.LastTick<<s.TimeShift | (1<<s.TimeShift - 1))
	s.StartMask = min(s.SequenceMask>>4, 255)
	if l.Order() == layout.TimeSequenceNode {
		s.NodeShift, s.SequenceShift = 0, l.NodeBits()
	}
	return s
}

func (s script) render(d Dialect) (string, error) {
	var text strings.Builder
	err := template.Must(template.ParseFS(templates, "*.sql")).ExecuteTemplate(&text, string(d)+".sql", s)
	return text.String(), err
}
