// Package decode takes IDs and UUIDs apart, and reads the keys that open and seal tokens.
//
// A UUID may have hyphens, or be 32 digits. Versions 1, 6 and 7 hold a time, and a UUID that is not of the standard
// variant shows version 0. An order number needs at least 21 digits, as a shorter number is more likely an ID.
// An ID below [audit.LeastDated] is shown as small, except for 0, which decodes as the epoch.
//
// A link to discord.com or discordapp.com holds an ID of the discord layout. Unless a layout is given, firn decode
// reads it in that one, and firn audit, which uses one layout for all its IDs, asks for --layout.
package decode

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/firn/firn/cmd/firn/internal/audit"
	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/layout"
)

// TimeFormat is how the command writes a time.
const TimeFormat = audit.TimeFormat

// JSON returns the parts of the ID or UUID in text, or why the text is neither.
func JSON(l layout.Layout, text string, format layout.Format) ([]byte, error) {
	value, err := dump.Syntax{Format: format, UUIDs: true, OrderNumbers: true}.Parse(text)
	if err != nil {
		return nil, err
	}
	object, err := Value(l, value, true)
	return []byte(object), err
}

// Value returns the parts of an ID or a UUID, as one line of text or as one JSON object.
func Value(l layout.Layout, value dump.Value, asJSON bool) (text string, err error) {
	var parts fmt.Stringer
	if value.UUID != nil {
		parts = decodeUUID(*value.UUID)
	} else if parts, err = decodeID(l, value); err != nil {
		return "", err
	}
	if !asJSON {
		return parts.String(), nil
	}
	object, err := json.Marshal(parts)
	return string(object), err
}

// decoded is an ID taken apart, in the form that --json prints.
type decoded struct {
	ID         layout.ID `json:"id"`
	Time       string    `json:"time"`
	Node       int64     `json:"node"`
	Sequence   int64     `json:"sequence"`
	Datacenter *int64    `json:"datacenter,omitempty"`
	Worker     *int64    `json:"worker,omitempty"`
	// Type is the prefix, if the ID came as a typed ID.
	Type string `json:"type,omitempty"`
	// UserSuffix is the last six digits of the user's ID, if the ID came in an order number.
	UserSuffix string `json:"user_suffix,omitempty"`
	// Small says that the ID is more likely a number from a counter, unless the epoch is young.
	Small bool `json:"small,omitempty"`
}

func decodeID(l layout.Layout, value dump.Value) (decoded, error) {
	parts, err := l.Decompose(value.ID)
	if err != nil {
		return decoded{}, err
	}
	d := decoded{ID: value.ID, Time: parts.Time.Format(TimeFormat), Node: parts.Node, Sequence: parts.Sequence}
	d.Type, d.UserSuffix = value.Prefix, value.UserSuffix
	d.Small = value.ID > 0 && value.ID < audit.LeastDated(l) // no counter gives 0, but firn range does, for the epoch
	if l.DatacenterBits() > 0 {
		d.Datacenter, d.Worker = new(int64), new(int64)
		*d.Datacenter, *d.Worker, err = l.SplitNode(parts.Node)
	}
	return d, err
}

func (d decoded) String() string {
	text := d.ID.String()
	if d.Type != "" {
		text += " type=" + d.Type
	}
	if d.Small {
		return text + " time=none (too small to hold a time)"
	}
	text += fmt.Sprintf(" time=%s node=%d sequence=%d", d.Time, d.Node, d.Sequence)
	if d.Datacenter != nil {
		text += fmt.Sprintf(" datacenter=%d worker=%d", *d.Datacenter, *d.Worker)
	}
	if d.UserSuffix != "" {
		text += " user_suffix=" + d.UserSuffix
	}
	return text
}

// decodedUUID has version 0 if the UUID is not of the standard variant, the only one that has versions.
type decodedUUID struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	Time    string `json:"time,omitempty"`
}

func decodeUUID(u uuid.UUID) decodedUUID {
	d := decodedUUID{ID: u.String()}
	if u.Variant() == uuid.RFC4122 {
		d.Version = int(u.Version())
	}
	made := u.Time()
	switch d.Version {
	case 1, 7:
	case 6:
		// The library reads the four version bits as part of the time.
		high := binary.BigEndian.Uint64(u[:])
		made = uuid.Time(high>>16<<12 | high&0xfff)
	default:
		return d
	}
	d.Time = time.Unix(made.UnixTime()).UTC().Format(TimeFormat)
	return d
}

func (d decodedUUID) String() string {
	text := fmt.Sprintf("%s version=%d", d.ID, d.Version)
	if d.Time != "" {
		text += " time=" + d.Time
	}
	return text
}
