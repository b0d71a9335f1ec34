// Package wholelines never divides a line between two writes. So a process that is killed does not leave the
// first digits of an ID, which would read as another ID, and several processes can share a pipe.
package wholelines

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"runtime"
)

// Write writes lines, in pieces that a pipe takes whole or not at all. If a full disk accepts only a part of a
// line, it takes that part back.
func Write(w io.Writer, lines []byte) error {
	pipeAtom := 512 // the least that POSIX allows
	if runtime.GOOS == "linux" {
		pipeAtom = 4096
	}
	for len(lines) > 0 {
		end := cmp.Or(wholeLength(lines[:min(len(lines), pipeAtom)]), bytes.IndexByte(lines, '\n')+1, len(lines))
		if n, err := w.Write(lines[:end]); err != nil {
			if file, ok := w.(*os.File); ok {
				takeBack(file, n-wholeLength(lines[:n]))
			}
			return err
		}
		lines = lines[end:]
	}
	return nil
}

func wholeLength(text []byte) int { return bytes.LastIndexByte(text, '\n') + 1 }

// takeBack returns no error, since that of the write is the one to report.
func takeBack(file *os.File, count int) {
	if end, err := file.Seek(-int64(count), io.SeekCurrent); err == nil && count > 0 {
		_ = file.Truncate(end)
	}
}
