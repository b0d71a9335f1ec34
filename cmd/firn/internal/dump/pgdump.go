package dump

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var (
	// sqlBanner starts a dump whose rows may follow any number of statements.
	sqlBanner = regexp.MustCompile(`^(-- (PostgreSQL database( cluster)?|MySQL|MariaDB) dump|PRAGMA foreign_keys=OFF;)`)
	copyStart = regexp.MustCompile(`(?i)^COPY (.+?) ?\((.*)\) FROM stdin;$`)
	copyName  = regexp.MustCompile(`("[^"]*")+|[^ ,]+`)
	insert    = regexp.MustCompile(`(?i)^\s*(INSERT|REPLACE)( IGNORE)? INTO [^,;]+?( ?\(.*\))?( VALUES\b|\s*$)`)

	copyEscapes = strings.NewReplacer(`\\`, `\`, `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")

	errStatements = errors.New("these are SQL statements, not rows; export one column instead, as with " +
		"psql -Atc 'SELECT id FROM orders' or mysql -Ne 'SELECT id FROM orders'")
)

// readPGDump reads the plain output of pg_dump. It is a table whose header is a COPY statement and whose rows end
// at \. with tabs between cells, no quoting, and backslash escapes.
func (s *scan) readPGDump() error {
	s.lines.rewind(1)
	t := &table{scan: s}
	var statement string // the last COPY
	for inRows := false; ; {
		line, err := s.lines.next()
		switch {
		case inRows && line == `\.`:
			inRows = false
		case inRows && (errors.Is(err, io.EOF) || err == nil && s.lines.unended):
			return errors.New(`the rows do not end with \. so the file is cut off; export it again`)
		case !inRows && insert.MatchString(line), errors.Is(err, io.EOF) && statement == "":
			return fmt.Errorf("line %d: %w", s.lines.number, errStatements)
		case err != nil:
		case inRows:
			err = t.readCopied(line, statement)
		case copyStart.MatchString(line):
			statement, inRows = line, true
		case s.divide(line).like == likeValue && !strings.HasSuffix(line, ";") && !strings.HasPrefix(line, " "):
			s.BadRow(&RowError{s.lines.number, fmt.Errorf("%s stands outside the rows of COPY", quote(line))})
		}
		if err != nil {
			return err
		}
	}
}

// readCopied reads a line that stands under statement. Each is a row, even if it looks like filler.
func (t *table) readCopied(line, statement string) error {
	row := record{line: t.lines.number, cells: strings.Split(line, "\t")}
	for i, cell := range row.cells {
		if strings.Contains(cell, `\`) {
			row.cells[i] = copyEscapes.Replace(cell)
		}
	}
	if statement != t.header.text {
		parts := copyStart.FindStringSubmatch(statement)
		if t.header.text != "" { // its IDs may refer to those of the first table, and would pass for duplicates
			return fmt.Errorf("line %d: the rows of %s follow those of another table; dump one table to a file, with pg_dump --table", row.line, quote(parts[1]))
		}
		t.header = record{text: statement, cells: copyName.FindAllString(parts[2], -1)}
		if err := t.choose(row, true); err != nil {
			return err
		}
	}
	if len(row.cells) != t.width || t.column >= t.width {
		return t.settle(row.line, fmt.Errorf("%d cells, where COPY names %d", len(row.cells), t.width))
	}
	return t.settle(row.line, t.deliver(&row))
}
