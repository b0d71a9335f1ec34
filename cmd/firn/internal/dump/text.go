package dump

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLine is the most bytes that a line, a row of several lines or a JSON record may have.
	maxLine = 1 << 20
	// An audit keeps every ID, so a small file must not unpack to one that fills the memory. Dumps of IDs
	// shrink about 4 times, logs about 20, and one line repeated up to 1,000.
	maxExpansion = 200
	// freeExpansion is how many bytes any file may unpack to.
	freeExpansion = 16 << 20
)

// A lineReader yields the lines of a dump as UTF-8, without their endings.
type lineReader struct {
	text *bufio.Reader
	// unread has been taken from text. Lines are cut from it, since a string for each would slow an audit.
	unread string
	// number is that of the line last returned, from 1. unended says that the input stopped within that line.
	number  int64
	unended bool
	// head holds all that has been taken, until the reader is rewound.
	head      strings.Builder
	isRewound bool
}

func newLineReader(r io.Reader) (*lineReader, error) {
	packed := &countingReader{r: r}
	raw := bufio.NewReaderSize(packed, 64<<10)
	r = raw
	if start, _ := raw.Peek(2); string(start) == "\x1f\x8b" { // an error of Peek comes again with the next read
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return nil, gzipError(err)
		}
		r = &gzipReader{packed: packed, unpacked: countingReader{r: unpacked}}
	}
	r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	return &lineReader{text: bufio.NewReaderSize(r, maxLine+1)}, nil
}

// rewind goes back to a line that has been returned. It can do so only once.
func (l *lineReader) rewind(line int64) {
	l.unread, l.number, l.isRewound = l.head.String(), 0, true
	for l.number < line-1 {
		_, _ = l.next()
	}
}

// next returns a line or io.EOF. If the line is too long, its start comes with the error.
func (l *lineReader) next() (line string, err error) {
	if l.unread == "" {
		if err = l.take(); l.unread == "" {
			return "", err
		}
	}
	line, rest, isEnded := strings.Cut(l.unread, "\n")
	l.unread, l.number, l.unended = rest, l.number+1, !isEnded
	return strings.TrimRight(line, "\r"), err
}

// take waits for a line, and takes it with all the whole lines that have arrived behind it.
func (l *lineReader) take() error {
	first, err := l.text.ReadSlice('\n')
	more, _ := l.text.Peek(l.text.Buffered())
	n, _ := l.text.Discard(bytes.LastIndexByte(more, '\n') + 1)
	if l.unread = string(first) + string(more[:n]); !l.isRewound {
		l.head.WriteString(l.unread)
	}
	switch {
	case errors.Is(err, io.EOF) && l.unread != "":
		return nil
	case errors.Is(err, bufio.ErrBufferFull):
		return fmt.Errorf("line %d is longer than 1 MiB; give each row or ID a line of its own", l.number+1)
	}
	return err
}

type gzipReader struct {
	packed   *countingReader
	unpacked countingReader
}

func (g *gzipReader) Read(p []byte) (int, error) {
	if g.unpacked.bytes > freeExpansion+maxExpansion*g.packed.bytes {
		return 0, fmt.Errorf("this gzip file unpacks to over %d times its size; if you trust it, pipe it in through zcat", maxExpansion)
	}
	n, err := g.unpacked.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = gzipError(err)
	}
	return n, err
}

func gzipError(err error) error {
	return fmt.Errorf("the gzip file is cut off or damaged (%w); copy or export it again", err)
}

// A countingReader also keeps the first error. A terminal reports its end only once, and would then wait for more.
type countingReader struct {
	r     io.Reader
	bytes int64
	err   error
}

func (c *countingReader) Read(p []byte) (n int, err error) {
	if c.err == nil {
		n, c.err = c.r.Read(p)
		c.bytes += int64(n)
	}
	return n, c.err
}
