package dump

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"github.com/firn/firn/layout"
	"github.com/firn/firn/layout/opaque"
)

// A Value is what a cell holds: a UUID if that is not nil, or else an ID.
type Value struct {
	ID   layout.ID
	UUID *uuid.UUID
	// UserSuffix is the last six digits of the order number that the ID came in, if any.
	UserSuffix string
	// Prefix is that of the typed ID that the ID came in, if any.
	Prefix string
	// isSealed says that a key opened the ID.
	isSealed bool
	// Host is that of the link that the value came in, if any.
	Host string
}

// A Syntax says which values are expected.
type Syntax struct {
	Format       layout.Format
	UUIDs        bool
	OrderNumbers bool
	Typed        bool
	// Tokens opens opaque tokens and sealed typed IDs. It may be nil.
	Tokens *opaque.Sealer
}

// leastLong is the first number with more digits than a date, a phone number or a time in milliseconds has.
const leastLong layout.ID = 1e14

var (
	tokenText = regexp.MustCompile(`^[\w-]{22}$`)
	// padded is a number with zeros that do not change it: in front, as from ZEROFILL, or the .0 of a DECIMAL
	// column. grouped is no such number, since 5.000 may be five thousand.
	padded  = regexp.MustCompile(`^0*(\d+)(?:[.,]0+)?$`)
	grouped = regexp.MustCompile(`^\d{1,3}[.,]000$`)
	// damaged is an ID that is ruined or has a few stray characters. It still shows which column is meant.
	damaged = regexp.MustCompile(`^(\d([.,]\d+)?[eE]\+?[12]\d|[^\s|;,]{0,3}\d{15,}[^\s|;,]{0,3})$`)
)

// Parse reads a cell, which may be padded or quoted, or a link to the value.
func (s Syntax) Parse(cell string) (Value, error) {
	if cell = clean(cell); isLink(cell) {
		return s.parseLink(cell)
	}
	return s.parseBare(cell)
}

func (s Syntax) parseBare(cell string) (Value, error) {
	if cell == "" {
		return Value{}, errors.New("the cell for the ID is empty")
	}
	if u := parseUUID(cell); u != nil && s.UUIDs {
		return Value{UUID: u}, nil
	}
	if s.Tokens != nil {
		if id, err := s.Tokens.Open(cell); err == nil {
			return Value{ID: id, isSealed: true}, nil
		}
	}
	if s.Typed && looksTyped(cell) {
		return s.parseTyped(cell)
	}
	id, err := s.Format.Parse(cell)
	if err != nil && s.Format == layout.Decimal && !grouped.MatchString(cell) {
		cell = padded.ReplaceAllString(cell, "$1")
		id, err = s.Format.Parse(cell)
	}
	if err == nil {
		return Value{ID: id}, nil
	}
	if s.OrderNumbers && s.Format == layout.Decimal {
		// If the ID in it would be short, this is more likely an ID that overflowed.
		if id, suffix, err := layout.ParseOrderNumber(cell); err == nil && id >= leastLong {
			return Value{ID: id, UserSuffix: fmt.Sprintf("%06d", suffix)}, nil
		}
	}
	switch {
	case !looksSealed(cell):
		return Value{}, err
	case s.Tokens != nil:
		return Value{}, fmt.Errorf("%s is no token of these keys; check the key file, and the token's upper and lower case", quote(cell))
	}
	return Value{}, fmt.Errorf("%w; if it is an opaque token, firn decode --key-file opens it", err)
}

func looksSealed(cell string) bool { return tokenText.MatchString(cell) && !isDigits(cell) }

// parseUUID returns nil unless text is a UUID, with hyphens or as 32 digits.
func parseUUID(text string) *uuid.UUID {
	if len(text) != 32 && len(text) != 36 {
		return nil
	}
	u, err := uuid.Parse(text)
	// 32 decimal digits are more likely a padded or damaged ID, unless they bear the marks of a UUID.
	marked := u.Variant() == uuid.RFC4122 && u.Version() >= 1 && u.Version() <= 8
	if err != nil || !marked && isDigits(text) {
		return nil
	}
	return &u
}

// A likeness says how much a cell looks like a value of the column sought.
type likeness uint8

const (
	likeText   likeness = iota
	likeNumber          // a short ID, but as well a count or a year
	likeValue           // a long ID, whole or damaged, or a time if times are sought
	likeName            // the name of the column
)

func (s Syntax) likeness(cell string) likeness {
	const longestLink = 2 << 10
	if len(cell) > longestLink {
		return likeText
	}
	cell = clean(cell)
	value, err := s.Parse(cell)
	switch {
	case s.isDistinct(value, err) && (value.isSealed || hasDigit(cell)), damaged.MatchString(cell):
		return likeValue
	case err == nil && s.Format == layout.Decimal && !isLink(cell), isDigits(strings.TrimPrefix(cell, "-")):
		return likeNumber
	}
	return likeText
}

// isDistinct takes what Parse returned, and reports an ID that cannot be a page number or the like.
func (s Syntax) isDistinct(v Value, err error) bool {
	if err != nil {
		return errors.As(err, new(typedError))
	}
	return v.UUID != nil || v.isSealed || v.Prefix != "" || v.ID >= leastLong || s.Format != layout.Decimal
}

// clean strips a cell of padding, of quotes, and of the ="…" or '… that keeps a spreadsheet from rounding it.
func clean(cell string) string {
	for {
		cell = trimPadding(cell)
		switch last := len(cell) - 1; {
		case last > 0 && (cell[0] == '"' || cell[0] == '\'') && cell[last] == cell[0]:
			cell = cell[1:last]
		case last > 0 && (cell[0] == '\'' || cell[0] == '=' && cell[1] == '"'):
			cell = cell[1:]
		default:
			return cell
		}
	}
}

// trimPadding also takes what cannot be seen: the byte-order marks of joined files, and DOS's end of file.
func trimPadding(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\x1a' || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
	})
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
