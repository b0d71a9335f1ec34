package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/firn/firn/cmd/firn/internal/backfillcsv"
	"github.com/firn/firn/engine/backfill"
	"github.com/firn/firn/engine/lease"
)

type backfillFlags struct {
	nodes      nodeFlags
	store      storeFlags
	times      timeFlags
	form       formatFlag
	keyColumns []string
	spillLimit time.Duration
}

func backfillCommand() *cobra.Command {
	var f backfillFlags
	cmd := &cobra.Command{
		Use:   "backfill (--store URL | --node N) --time-column NAME [--key-column NAME,...] [FILE]",
		Short: "Make IDs for existing rows, dated at the rows' own times",
		Long: `Make IDs for existing rows, dated at the rows' own times. It reads a dump as audit does, and prints CSV of
each row's key and new ID, under a header and in the input's order. With no FILE, or with -, it reads
standard input. A bad row is left out and reported with its line, and the exit status is then 1.

The key is the columns of --key-column, or else the column called id, or else the only one beside the time.
A row is bad if its key is empty, NULL or rounded, has a control character, or would run as a spreadsheet's formula.

` + timeHelp + `

Each run takes a node that has never been used, so neither another run nor any lease can repeat its IDs.
Give it the --store, --namespace, --layout and --node-range of the table's writers, and first reserve the nodes of
any that did not lease. With --node in place of --store, it is up to you that the node has no other IDs for those times.
FIRN_NODE and FIRN_WORKER are not read, since they name a node that a program already uses.

` + storeHelp,
		Example: `  firn backfill --store "$URL" --time-column created_at orders.csv > new-ids.csv
  firn backfill --store "$URL" --time-column created --zone Asia/Shanghai --key-column shop,order_no orders.tsv`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	f.nodes.register(flags)
	// FIRN_DATACENTER and FIRN_NODE_RANGE still count: the nodes outside them may belong to another store's writers.
	ignoreVariable(flags, "node")
	ignoreVariable(flags, "worker")
	f.store.register(flags)
	f.times.register(flags)
	f.form.register(flags)
	flags.StringSliceVar(&f.keyColumns, "key-column", nil, "the `NAMES` or numbers of the columns that identify a row, with commas between them")
	flags.DurationVar(&f.spillLimit, "spill-limit", backfill.DefaultSpillLimit, "how much later than its row an ID may be dated, when ticks are full")
	for _, name := range []string{"ttl", "pool", "burst"} { // taken, so that one set of flags serves gen, serve and backfill
		_ = flags.MarkDeprecated(name, "as --"+name+" has no effect on a backfill, which takes one node's whole past at once")
	}
	return cmd
}

func (f *backfillFlags) run(cmd *cobra.Command, args []string) error {
	nodes, err := f.check(cmd)
	if err != nil {
		return err
	}
	paths, err := dumpPaths(args)
	if err != nil {
		return err
	}
	if isFixed(cmd.Flags()) { // nothing vouches for the node's past
		warn(cmd, fmt.Sprintf("node %d is fixed, so these IDs are unique only if no writer and no other run has used it for these times", nodes.First))
	}
	keyColumns := f.keyColumns
	if len(keyColumns) == 0 {
		keyColumns = []string{""} // the reader chooses
	}
	log := newDumpLog(cmd)
	log.mostShown = 100                                                      // more than audit shows, as each is a row left without an ID
	log.onTerminal = log.onTerminal && !term.IsTerminal(int(os.Stdout.Fd())) // there the rows are the progress
	job := &backfillcsv.Job{Rows: log.reader(f.times.column, keyColumns...), Times: f.times.parser, Format: f.form.format, Progress: log.countRow}
	job.Open = func() (*backfill.Generator, error) {
		g, err := f.open(cmd, nodes)
		if err != nil {
			log.prefix = "" // the file is not at fault
		}
		return g, err
	}
	err = log.readFile(paths[0], func(in io.Reader) error { return outputError(job.Run(in, cmd.OutOrStdout())) })
	if err != nil && (log.badRows == 0 || !errors.Is(err, errClosedPipe)) {
		return err
	}
	return concludeBackfill(log, job)
}

func (f *backfillFlags) check(cmd *cobra.Command) (lease.NodeRange, error) {
	switch {
	case f.times.column == "":
		return lease.NodeRange{}, usage("give --time-column, the column that says when each row was made")
	case slices.Contains(f.keyColumns, ""):
		return lease.NodeRange{}, usage("--key-column has an empty name; put one comma between names")
	case f.spillLimit < 0:
		return lease.NodeRange{}, usage("--spill-limit is negative; use 0 for none")
	}
	if !isFixed(cmd.Flags()) {
		if err := f.store.check(cmd); err != nil {
			return lease.NodeRange{}, fmt.Errorf("%w; or give --node a node that has never been used", err)
		}
	}
	return f.nodes.check(cmd.Flags())
}

func (f *backfillFlags) open(cmd *cobra.Command, nodes lease.NodeRange) (*backfill.Generator, error) {
	l, spill := f.nodes.layout.layout, backfill.WithSpillLimit(f.spillLimit)
	if isFixed(cmd.Flags()) {
		return backfill.New(l, nodes.First, spill)
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), adminTimeout)
	defer cancel()
	s, err := f.store.open(ctx, cmd)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	opts := []backfill.Option{spill, backfill.WithNodeRange(nodes.First, nodes.Last)}
	if cmd.Flags().Changed("namespace") {
		opts = append(opts, backfill.WithNamespace(f.nodes.namespace))
	}
	g, err := backfill.Open(ctx, s.Leases, l, opts...)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "firn: note: took node %d, which no later backfill will get\n", g.Node())
	return g, nil
}

func concludeBackfill(log *dumpLog, job *backfillcsv.Job) error {
	if job.Repeated > 0 {
		log.say(fmt.Sprintf("warning: %sthe clocks of %v went back and showed some times twice, and each is taken as the earlier; rows: %d, from line %d",
			log.prefix, job.Times.Zone, job.Repeated, job.FirstRepeated))
	}
	if job.TooEarly != nil && log.badRows > 1 {
		log.say(fmt.Sprintf("%sthe earliest time is on %v", log.prefix, job.TooEarly))
	}
	if log.badRows > 0 {
		return fmt.Errorf("%s%d of %d rows got no ID", log.prefix, log.badRows, log.badRows+log.rows)
	}
	return nil
}
