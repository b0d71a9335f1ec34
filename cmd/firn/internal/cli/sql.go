package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/firn/firn/cmd/firn/internal/sqlgen"
)

func sqlCommand() *cobra.Command {
	var (
		spec    layoutFlag
		dialect sqlgen.Dialect
		node    decimalFlag
	)
	cmd := &cobra.Command{
		Use:   "sql --dialect postgres|mysql [--node N]",
		Short: "Print SQL functions that read and make IDs inside a database",
		Long: `Print a script that installs firn_time(id), firn_node(id) and firn_min_id(time) in the current schema or
database. It is safe to run again. An ID that is negative, or too large for the layout, gives NULL. A time
outside the layout's life counts as its first or last tick.

On PostgreSQL, times are timestamptz. The functions are immutable, so an index or a generated column may use
them. Declare such a column STORED, since a virtual one, the default of PostgreSQL 18, refuses them. While
anything uses them, a script for another layout fails and changes nothing.

On MySQL and MariaDB, times are DATETIME in the session's zone, where times after January 2038 get that
January's offset. firn_time_utc and firn_min_id_utc use UTC. Grant callers EXECUTE on the database, since
the functions call each other and the script drops grants on single functions. With the binary log on, the
script needs SUPER or log_bin_trust_function_creators=1, and otherwise fails before it changes anything.

On PostgreSQL 14 or later, --node adds firn_next(), for a column's default. Nothing else may use that node, so
reserve it with firn nodes reserve, or leave it out of every --node-range. FIRN_NODE is not read, since it
names a node that a program already uses. Callers need no grant on the function's SEQUENCE, and lastval()
gives the new ID.`,
		Example: `  firn sql --dialect postgres --node 31 | psql -v ON_ERROR_STOP=1 shop
  firn sql --dialect mysql --layout sonyflake | mysql shop`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if dialect != sqlgen.Postgres && dialect != sqlgen.MySQL {
				return usage("give --dialect: use postgres, or mysql for MySQL and MariaDB")
			}
			var script string
			if cmd.Flags().Changed("node") {
				script, err = sqlgen.FunctionsWithNext(dialect, spec.layout, int64(node))
				warnOfLife(cmd, spec.layout)
			} else {
				script, err = sqlgen.Functions(dialect, spec.layout)
			}
			if err != nil {
				return usageError{err}
			}
			_, err = io.WriteString(cmd.OutOrStdout(), script)
			return outputError(err)
		},
	}
	flags := cmd.Flags()
	spec.register(flags)
	flags.StringVar((*string)(&dialect), "dialect", "", "the dialect's `NAME`: postgres, or mysql for MySQL and MariaDB")
	flags.Var(&node, "node", "add firn_next(), which issues IDs as this node")
	ignoreVariable(flags, "node")
	return cmd
}
