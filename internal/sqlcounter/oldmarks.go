package sqlcounter

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// An old mark, which is one that release f57447d stored, is this prefix and eight numbers in base 36, with dots between.
// It stands in a segment's description or in that of a side row, as the label of a serial's period, or at the end of the
// name of an autoinc key's side row.
const oldPrefix = "firn-mark:"

func sideName(key string) string { return fmt.Sprintf("firn~%.10x", sha256.Sum256([]byte(key))) }

var sideRow = regexp.MustCompile(`^firn~[0-9a-f]{20}`)

// IsSideRow reports whether a row with this name only held an old mark, and is no key.
func IsSideRow(name string) bool { return sideRow.MatchString(name) }

// Each statement bounds the primary key, which MySQL's sql_safe_updates insists on.
var oldMarkRemovals = map[Kind][]string{
	Segment: {
		"DELETE FROM leaf_alloc WHERE biz_tag LIKE 'firn~%' AND description LIKE 'firn-mark:%'",
		"UPDATE leaf_alloc SET description = '' WHERE biz_tag > '' AND biz_tag NOT LIKE 'firn~%' AND description LIKE 'firn-mark:%'",
	},
	AutoInc: {"DELETE FROM firn_autoinc WHERE name LIKE 'firn~%firn-mark:%' AND members = 0"},
}

// An oldKey is a key that has an old mark, or a blocked period.
type oldKey struct {
	mark    string
	periods map[string]oldPeriod // nil unless it is a serial
}

type oldPeriod struct {
	Count   int64 `json:"count"`
	Expires int64 `json:"expires"`
	Blocked bool  `json:"blocked,omitempty"`
}

type oldSerial struct {
	Version int                  `json:"version"`
	Format  string               `json:"format"`
	Dropped int64                `json:"dropped"`
	Periods map[string]oldPeriod `json:"periods"`
}

// readOldKeys also returns the rows of serials as they are without their marks and blocks.
func readOldKeys(ctx context.Context, tx sqldb.Tx, kind Kind, lock string) (keys map[string]oldKey, records [][]string, err error) {
	keys = make(map[string]oldKey)
	if kind == Serial {
		err = tx.Query(ctx, scanPair(func(name, record string) {
			if key, rest := splitSerial(record); rest != record {
				keys[name], records = key, append(records, []string{name, rest})
			}
		}), "SELECT name, record FROM firn_serials"+lock)
		return keys, records, err
	}
	query := "SELECT name, name FROM firn_autoinc"
	if kind == Segment {
		described := false // the table may be of the user's making
		err = tx.Query(ctx, func(rows *sql.Rows) error {
			columns, err := rows.Columns()
			described = slices.Contains(columns, "description")
			return err
		}, "SELECT * FROM leaf_alloc LIMIT 1")
		if !described {
			return nil, nil, err
		}
		query = "SELECT biz_tag, coalesce(description, '') FROM leaf_alloc"
	}
	marks := make(map[string]string)
	err = tx.Query(ctx, scanPair(func(name, text string) {
		if side := sideRow.FindString(name); side != "" {
			marks[side] = strings.TrimPrefix(text, side)
		} else if marks[name] = ""; kind == Segment && strings.HasPrefix(text, oldPrefix) {
			marks[name] = text
		}
	}), query)
	for name, mark := range marks {
		if mark == "" {
			mark = marks[sideName(name)]
		}
		if mark != "" && !IsSideRow(name) {
			keys[name] = oldKey{mark: mark}
		}
	}
	return keys, nil, err
}

// splitSerial leaves a record that it cannot read as it is.
func splitSerial(record string) (key oldKey, rest string) {
	var r oldSerial
	err := json.Unmarshal([]byte(record), &r)
	if same, _ := json.Marshal(r); err != nil || string(same) != record {
		return key, record
	}
	key.periods = make(map[string]oldPeriod)
	for label, period := range r.Periods {
		if strings.HasPrefix(label, oldPrefix) {
			key.mark = label
			delete(r.Periods, label)
		} else {
			key.periods[label], r.Periods[label] = period, oldPeriod{Count: period.Count, Expires: period.Expires}
		}
	}
	text, _ := json.Marshal(r)
	return key, string(text)
}

// oldHistory returns the hash that a mark has of a server's history, or 0 for a hidden one.
func oldHistory(history string) int64 {
	if history == "" || strings.HasPrefix(history, "/0000") { // no old mark has PostgreSQL's timeline alone
		return 0
	}
	hash := sha256.Sum256([]byte(history))
	return max(int64(binary.BigEndian.Uint64(hash[:])>>1), 2)
}

// convert returns the key's mark, and whether it has yet to act on a failover. A damaged mark becomes a block.
func (k oldKey) convert(present int64, now failover.Time) (m failover.Mark, pending bool) {
	const failedOverFlag, blockedFlag = 1, 2
	var f [8]int64
	fields := strings.Split(k.mark, ".")
	damaged := k.mark != "" && (fields[0] != oldPrefix+"1" || len(fields) != len(f)+1)
	for n := 0; n < len(f) && k.mark != "" && !damaged; n++ {
		var err error
		f[n], err = strconv.ParseInt(fields[n+1], 36, 64)
		damaged = err != nil
	}
	history, since, flags := f[0], failover.Time(f[1]), f[2]
	m = failover.Mark{Writes: 1, Born: since, Since: since, Gap: f[3], Settled: map[string]failover.Settlement{},
		Use: failover.Usage{Start: failover.Time(f[4]), Peak: f[6], Earlier: f[7]}}
	if damaged || !m.Valid() {
		return failover.Mark{Writes: 1, Blocked: now, Use: failover.Usage{Start: now}}, false
	}
	if flags&failedOverFlag != 0 {
		// A period that had begun by then, and that the record lacks, has yet to skip or be blocked.
		if m.Noticed, m.Since = since, since-1; m.Gap > 0 {
			m.Doubt = since
		} else {
			m.Blocked = since
		}
	}
	if pending = present != 0 && history != 0 && history != present; pending {
		m.Loss = max(now, since+1)
	}
	periods := k.periods
	if periods == nil {
		periods = map[string]oldPeriod{"": {Count: f[5], Blocked: flags&blockedFlag != 0}}
	}
	for label, period := range periods {
		if label >= m.Use.Label {
			m.Use.Label, m.Use.Base = label, period.Count
		}
		settlement := failover.Settlement{Loss: max(since, 1), Expires: failover.Time(period.Expires * 1000)}
		if period.Blocked {
			settlement.Loss, m.Blocked = 0, max(m.Blocked, 1)
		}
		if period.Blocked || settlement.Loss != m.Since {
			m.Settled[label] = settlement
		}
	}
	return m, pending
}
