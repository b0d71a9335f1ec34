package dump

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

// linkStart matches a scheme, a host as people type it, or the path of a request.
var linkStart = regexp.MustCompile(`^(?i:[a-z][a-z\d+.-]*://|[a-z\d.-]+\.[a-z]{2,}(:\d+)?/|/[a-z@])`)

func isLink(cell string) bool {
	return strings.Contains(cell, "/") && !strings.Contains(cell, " ") && linkStart.MatchString(cell)
}

// parseLink reads the value at the end of a link's path, or else at the end of the whole link, or else the last
// one in the path, as in /status/ID/photo/1.
func (s Syntax) parseLink(cell string) (Value, error) {
	text := cell
	if !strings.Contains(text, "://") && text[0] != '/' {
		text = "//" + text
	}
	link, err := url.Parse(text)
	if err != nil {
		return Value{}, fmt.Errorf("the link %s is malformed", quote(cell))
	}
	segments := strings.Split(strings.TrimSuffix(link.Path, "/"), "/")
	slices.Reverse(segments)
	tail := strings.TrimSuffix(link.RawQuery+"/"+link.Fragment, "/")
	last := trimExtension(segments[0])
	inPath, inTail := s.idIn(segments[0]), s.idIn(after(tail, "=/"))
	if inPath != "" && inTail != "" && inPath != inTail {
		return Value{}, fmt.Errorf("the link has two IDs, %s and %s; give only one", quote(inPath), quote(inTail))
	}
	id := cmp.Or(inPath, inTail)
	for _, segment := range segments {
		if id = cmp.Or(id, s.idIn(segment)); longNumber.MatchString(segment) || looksSealed(segment) {
			break // if this is a damaged ID, one further up is that of something else
		}
	}
	// With no long number about, a short one is a counted ID.
	if id == "" && (!isDigits(last) || longNumber.MatchString(cell)) && !looksSealed(last) {
		return Value{}, fmt.Errorf("the link %s has no ID in its path or at its end", quote(cell))
	}
	value, err := s.parseBare(cmp.Or(id, last))
	value.Host = link.Hostname()
	return value, err
}

// idIn returns the ID that a part of a link is or ends in, as in my-first-post-1541815603606036480.html, or else "".
func (s Syntax) idIn(segment string) string {
	segment = trimExtension(segment)
	isToken := looksSealed(segment) && hasBothCases(segment) && !longNumber.MatchString(segment) // its hyphen is not that of a slug
	for _, text := range []string{segment, after(segment, "-"), after(segment, "-_")} {
		if s.isDistinct(s.parseBare(text)) && (text == segment || !isToken) {
			return text
		}
	}
	return ""
}

// after returns what follows the last of chars in text, or all of text.
func after(text, chars string) string { return text[strings.LastIndexAny(text, chars)+1:] }

func trimExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
