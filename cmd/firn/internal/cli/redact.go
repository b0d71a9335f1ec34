package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const mask = "xxxxx"

// A safeWriter is every command's standard error. It hides passwords and escapes control characters, whoever made
// the message. Each write is a whole message, and one in JSON stays JSON.
type safeWriter struct{ w io.Writer }

func (s safeWriter) Write(p []byte) (int, error) {
	text, kept := string(p), "\n"
	if strings.HasPrefix(text, "\r") { // the progress of a dumpLog
		kept = "\r"
	}
	if _, err := io.WriteString(s.w, escapeControls(withoutPasswords(text), kept)); err != nil {
		return 0, err
	}
	return len(p), nil
}

// escapeControls spells out the characters that a terminal would act on, but for those in kept. Bytes that are not
// UTF-8 become U+FFFD.
func escapeControls(text, kept string) string {
	var escaped strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && !strings.ContainsRune(kept, r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// These stop at the end of a quoted string, or of one within it, and never split an escape.
var (
	afterUser    = regexp.MustCompile(`(://[^:/?\s"\[]*:)((?:\\[^"]|\\"(?:\\.|[^\s"\\])*@|[^\s"\\])+)`)
	afterSetting = regexp.MustCompile(`((?i:password)=)(?:\\[^"]|[^&\s"\\])+`)
	port         = regexp.MustCompile(`^\d{1,5}([/?,:;)]|$)`)
)

// withoutPasswords hides what looks like a URL's password. Clipping may have taken the @ that ends one, so
// whatever follows the colon counts, unless it is a port.
func withoutPasswords(message string) string {
	message = afterUser.ReplaceAllStringFunc(message, func(match string) string {
		parts := afterUser.FindStringSubmatch(match)
		user, rest := parts[1], parts[2]
		if at := strings.LastIndex(rest, "@"); at >= 0 {
			return user + mask + rest[at:]
		}
		if port.MatchString(rest) {
			return match
		}
		return user + mask
	})
	return afterSetting.ReplaceAllString(message, "${1}"+mask)
}

var (
	passwordInWord = regexp.MustCompile(`(?s):.+@|(?i:password)=[^&]+`)
	quotedText     = regexp.MustCompile(`"(?:\\.|[^"\\])*"`)
)

// withoutPasswordsOf hides whatever the message quotes of a word that the user typed and that may hold a password.
// A parser may have clipped or split the word until it no longer looks like a URL.
func withoutPasswordsOf(words []string, message string) string {
	for _, word := range words {
		at := passwordInWord.FindStringIndex(word)
		if at == nil {
			continue
		}
		message = quotedText.ReplaceAllStringFunc(message, func(quoted string) string {
			if piece, _ := strconv.Unquote(quoted); strings.Contains(word, piece) && !strings.Contains(word[:at[0]], piece) {
				return strconv.Quote(mask)
			}
			return quoted
		})
		message = strings.ReplaceAll(message, word[at[0]:at[1]], mask) // where it is repeated with no quotes
	}
	return message
}

// strayWords returns the arguments and variables that an error may quote: all but the URLs that were given in their
// proper place, which package storeurl never quotes.
func strayWords(cmd *cobra.Command, args []string) []string {
	words := slices.Clone(args)
	var proper []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch flag.Name {
		case "store":
			proper = append(proper, flag.Value.String())
		case "database":
			urls, _ := cmd.Flags().GetStringArray(flag.Name)
			proper = append(proper, urls...)
		default:
			words = append(words, os.Getenv(variableOf(flag.Name)))
		}
	})
	for _, url := range proper {
		if k := slices.IndexFunc(words, func(word string) bool { return word == url || word == "--store="+url || word == "--database="+url }); k >= 0 {
			words = slices.Delete(words, k, k+1)
		}
	}
	return words
}
