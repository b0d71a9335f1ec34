package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/dump"
	"github.com/firn/firn/layout/opaque"
)

// A converter is decode or encode. It answers each of the arguments, or else each row of a dump on standard input.
type converter struct {
	syntax dump.Syntax
	column string
	answer func(dump.Value) (string, error)
	// keepsLines puts each answer on the line that its row has.
	keepsLines bool

	// out keeps its first error, which the next flush returns. lines is how many it has been given.
	out   *bufio.Writer
	lines int64
}

func (c *converter) run(cmd *cobra.Command, args []string) error {
	c.out = bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	var err error
	if len(args) > 0 {
		err = c.readArguments(args)
	} else {
		err = c.readDump(cmd)
	}
	return cmp.Or(outputError(c.out.Flush()), err)
}

// readArguments stops at the first that is bad.
func (c *converter) readArguments(args []string) error {
	for _, arg := range args {
		value, err := c.syntax.Parse(arg)
		if err == nil {
			err = c.write(&dump.Row{Value: value})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) readDump(cmd *cobra.Command) error {
	log := newDumpLog(cmd)
	err := log.reader(c.column).IDs(flushingReader{cmd.InOrStdin(), c.out}, c.syntax, c.write)
	c.skipTo(log.lastBad)
	if err == nil && log.badRows > 0 {
		return fmt.Errorf("rows that could not be %sd: %d", cmd.Name(), log.badRows)
	}
	return err
}

func (c *converter) write(row *dump.Row) error {
	answer, err := c.answer(row.Value)
	if err == nil {
		c.skipTo(row.Line - 1)
		fmt.Fprintln(c.out, answer)
		c.lines++
	}
	return err
}

// skipTo writes empty lines, up to and including line.
func (c *converter) skipTo(line int64) {
	for ; c.keepsLines && c.lines < line; c.lines++ {
		fmt.Fprintln(c.out)
	}
}

// A flushingReader flushes the output before it waits for input, so that a pipe streams.
type flushingReader struct {
	in  io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(p []byte) (int, error) {
	if err := r.out.Flush(); err != nil {
		return 0, err
	}
	return r.in.Read(p)
}

// readKeyFile returns a nil sealer only if neither --key-file nor its variable is set.
func readKeyFile(cmd *cobra.Command, read func(io.Reader) (*opaque.Sealer, error)) (sealer *opaque.Sealer, err error) {
	flag := cmd.Flags().Lookup("key-file")
	if !flag.Changed {
		return sealer, nil
	}
	file, err := os.Open(flag.Value.String())
	if err == nil {
		defer file.Close()
		sealer, err = read(file)
	}
	if err != nil {
		return nil, fmt.Errorf("--key-file %w", fileError(flag.Value.String(), err))
	}
	return sealer, nil
}
