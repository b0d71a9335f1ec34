package audit

import (
	"strconv"
	"time"
)

// A report may list millions of duplicates. So the list is appended to one buffer, where package fmt would take
// longer than the rest of the audit, and leave garbage that doubles the memory in use.

// TimeFormat is RFC 3339 with milliseconds.
const TimeFormat = "2006-01-02T15:04:05.000Z07:00"

func appendNumber(dst []byte, label string, n int64) []byte {
	return strconv.AppendInt(append(dst, label...), n, 10)
}

// appendTime appends t, which is in UTC, in TimeFormat. Package time writes RFC3339 several times as fast as that.
func appendTime(dst []byte, label string, t time.Time) []byte {
	dst = t.AppendFormat(append(dst, label...), time.RFC3339)
	millis := t.Nanosecond() / int(time.Millisecond)
	return append(dst[:len(dst)-len("Z")], '.', byte('0'+millis/100), byte('0'+millis/10%10), byte('0'+millis%10), 'Z')
}
