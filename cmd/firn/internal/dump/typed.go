package dump

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/firn/firn/internal/prefixed"
	"github.com/firn/firn/internal/sealing"
)

// typedText also matches a typed ID that has lost, gained or changed a few digits.
var typedText = regexp.MustCompile(`^[a-zA-Z][a-zA-Z_]*_(\d[a-zA-Z\d]{9,29})$`)

// A typedError is about a typed ID that cannot be read. Such a cell still shows which column is meant.
type typedError struct{ error }

// looksTyped reports a cell that is a typed ID, whole or damaged, and nothing else.
func looksTyped(cell string) bool {
	match := typedText.FindStringSubmatch(cell)
	if match == nil || looksSealed(cell) && hasBothCases(match[1]) { // a token has this shape by chance
		return false
	}
	return len(match[1]) == prefixed.PlainDigits || !isDigits(match[1])
}

func hasBothCases(text string) bool {
	return text != strings.ToLower(text) && text != strings.ToUpper(text)
}

func (s Syntax) parseTyped(cell string) (Value, error) {
	prefix, isSealed, ok := prefixed.Split(cell)
	form, remedy := prefixed.Form{Prefix: prefix}, "is no typed ID; check that it was copied whole and unchanged"
	if ok && isSealed {
		if s.Tokens == nil {
			return Value{}, typedError{fmt.Errorf("%s is sealed; give the keys that open it with --key-file", quote(cell))}
		}
		form.Keys, form.Tag = (*sealing.Keys)(s.Tokens), prefixed.TagOf(prefix)
		remedy = "is no token of these keys; check that the key file has the old keys too, and that the prefix and digits are unchanged"
	}
	if ok {
		if id, err := prefixed.Parse(form, cell); err == nil {
			return Value{ID: id, Prefix: prefix, isSealed: isSealed}, nil
		}
	}
	return Value{}, typedError{fmt.Errorf("%s %s", quote(cell), remedy)}
}
