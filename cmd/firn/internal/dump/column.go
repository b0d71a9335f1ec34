package dump

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// idName matches id, order_id, Order ID, o.id and orderId, but not "paid" or a sentence.
	idName = regexp.MustCompile(`^((?i:([\pL\d_]+[ ._-])?(uu)?ids?)|\w*[a-z]I[Dd]s?)$`)
	// timeName matches the name of a time, which in microseconds or less is as long as an ID.
	timeName      = regexp.MustCompile(`(?i:(^|[ ._@-])(at|ts|time|timestamp|[nu]s|nanos?|micros?)$)|[a-z](At|Time|Timestamp|Nano)$`)
	null          = regexp.MustCompile(`^(?i:|null|\\N|nan|#?n/a|none|nil)$`)
	letter, digit = regexp.MustCompile(`\pL`), regexp.MustCompile(`\d`)
)

// isName reports a column that is given by its name.
func isName(column string) bool { return strings.TrimLeft(column, "0123456789") != "" }

// isWanted reports the name of the main column.
func (s *scan) isWanted(cell string) bool {
	wanted := cmp.Or(s.Column, "id")
	return isName(wanted) && strings.EqualFold(clean(cell), wanted)
}

func (s *scan) isValue(cell string) bool { return s.likeness(cell) == likeValue }

// chooseMain returns the main column, from 0, given the header, which may be nil, and the first row.
func (s *scan) chooseMain(header []string, first record) (int, error) {
	switch {
	case isName(s.Column) && !s.times && len(first.cells) == 1 && !slices.ContainsFunc(header, isFilled):
		return 0, nil // a plain list, audited together with tables
	case s.Column != "":
		return findColumn(s.Column, header, first)
	}
	column, err := s.guessColumn(header, first)
	if err == nil && len(where(first.cells, isFilled)) > 1 {
		s.Note("reading column " + describe(header, column))
	}
	return column, err
}

// chooseOthers returns the columns beside main, and makes their names known.
func (s *scan) chooseOthers(header []string, first record, main int) (columns []int, err error) {
	columns, names := make([]int, len(s.Others)), make([]string, len(s.Others))
	for i, wanted := range s.Others {
		if wanted == "" {
			columns[i], err = guessKey(header, first, main)
		} else {
			columns[i], err = findColumn(wanted, header, first)
		}
		if err != nil {
			return nil, err
		}
		names[i] = clean(cellAt(header, columns[i]))
	}
	if s.Chosen != nil {
		s.Chosen(names)
	}
	return columns, nil
}

func findColumn(wanted string, header []string, first record) (int, error) {
	named := where(header, func(name string) bool { return name == wanted })
	if len(named) == 0 {
		named = where(header, func(name string) bool { return strings.EqualFold(name, wanted) })
	}
	switch number, err := strconv.Atoi(wanted); {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return 0, fmt.Errorf("columns %s have the same name; give the column's number", describe(nil, named...))
	case err == nil && number >= 1 && number <= max(len(first.cells), len(header)):
		return number - 1, nil
	case !slices.ContainsFunc(header, isFilled):
		return 0, fmt.Errorf("no column %s: there is no header, so give a number from 1 to %d", quote(wanted), len(first.cells))
	}
	return 0, fmt.Errorf("no column %s: the header has %s", quote(wanted), describe(header, where(header, isFilled)...))
}

// guessColumn takes the column called id, or the only one that can be meant by its name or its content. Short
// numbers may be anything, so they need a name that says ID, or a file to themselves.
func (s *scan) guessColumn(header []string, first record) (int, error) {
	alone := len(where(first.cells, isFilled)) <= 1 && len(where(header, isFilled)) <= 1
	isTime := func(column int) bool { return !alone && timeName.MatchString(clean(cellAt(header, column))) }
	long := slices.DeleteFunc(where(first.cells, func(cell string) bool { return s.isValue(cell) && !isLink(cell) }), isTime)
	if len(long) == 0 {
		long = slices.DeleteFunc(where(first.cells, s.isValue), isTime)
	}
	isMissing := func(column int) bool { return null.MatchString(clean(cellAt(first.cells, column))) }
	named, calledID := where(header, idName.MatchString), where(header, s.isWanted)

	candidates := slices.Concat(named, long)
	switch {
	case len(calledID) == 1 && s.likeness(cellAt(first.cells, calledID[0])) == likeNumber:
		candidates = slices.Concat(calledID, long) // id may be the counter that the long IDs replace
	case len(calledID) > 0:
		candidates = calledID
	case len(long) == 1 && slices.Contains(named, long[0]) && !slices.ContainsFunc(named, isMissing):
		candidates = long
	case len(candidates) == 0 && alone:
		candidates = where(first.cells, func(cell string) bool { return s.likeness(cell) == likeNumber })
	}
	slices.Sort(candidates)
	switch candidates = slices.Compact(candidates); len(candidates) {
	case 0:
		return 0, fmt.Errorf("line %d: no column holds Snowflake IDs; to read other numbers, choose one of %s with --column",
			first.line, describe(header, where(first.cells, isFilled)...))
	case 1:
		return candidates[0], nil
	}
	return 0, fmt.Errorf("line %d: columns %s could each hold the IDs; choose one with --column, or give each ID of a list a line of its own",
		first.line, describe(header, candidates...))
}

// guessKey takes the column called id, or else the only one beside the main column.
func guessKey(header []string, first record, main int) (int, error) {
	// In JSON, the id beside orders.at is orders.id.
	name := cellAt(header, main)
	id := name[:strings.LastIndexByte(name, '.')+1] + "id"
	columns := where(header, func(name string) bool { return strings.EqualFold(name, id) || strings.EqualFold(name, "id") })
	if len(columns) == 0 {
		// A border, or a delimiter that ends each line, makes a column with no name and no content.
		for column := range max(len(first.cells), len(header)) {
			if column != main && (header == nil || clean(cellAt(header, column)+cellAt(first.cells, column)) != "") {
				columns = append(columns, column)
			}
		}
	}
	switch {
	case len(columns) == 0:
		return 0, errors.New("the rows have a time and no key; export the column that identifies a row too")
	// A column that a header leaves unnamed is pandas' count of the rows.
	case len(columns) > 1, clean(cellAt(header, columns[0])) == "" && isWord(name):
		return 0, fmt.Errorf("it is not clear what identifies a row; name one or more of the columns %s with --key-column", describe(header, columns...))
	}
	return columns[0], nil
}

// isWord reports a cell that could be a column's name, and is not a damaged or missing value.
func isWord(cell string) bool {
	letters, digits := letter.FindAllString(cell, -1), digit.FindAllString(cell, -1)
	return len(letters) > 0 && len(letters) >= len(digits) && !null.MatchString(clean(cell))
}

func isFilled(cell string) bool { return cell != "" }

// where lists the columns whose cleaned cell matches.
func where(cells []string, matches func(cell string) bool) (columns []int) {
	for i, cell := range cells {
		if matches(clean(cell)) {
			columns = append(columns, i)
		}
	}
	return columns
}

// describe lists columns as --column takes them: by name, or else by number.
func describe(header []string, columns ...int) string {
	const most = 20
	var names []string
	for _, column := range columns[:min(len(columns), most)] {
		if name := clean(cellAt(header, column)); isWord(name) {
			names = append(names, quote(name))
		} else {
			names = append(names, strconv.Itoa(column+1))
		}
	}
	if len(columns) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
