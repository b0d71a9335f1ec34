package dump

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/firn/firn/layout"
)

// In the files below, @1 and @2 stand for these.
const firstID, secondID layout.ID = 1541815603606036480, 1874244142494646273

var withIDs = strings.NewReplacer("@1", firstID.String(), "@2", secondID.String()).Replace

type reading struct {
	ids    []layout.ID
	errors []string // of rows, and then any that ended the reading
	notes  string
}

func readAll(in io.Reader, syntax Syntax, column string) (got reading) {
	var notes []string
	reader := Reader{
		Column: column,
		Note:   func(text string) { notes = append(notes, text) },
		BadRow: func(err *RowError) { got.errors = append(got.errors, err.Error()) },
	}
	err := reader.IDs(in, syntax, func(row *Row) error {
		got.ids = append(got.ids, row.ID)
		return nil
	})
	if err != nil {
		got.errors = append(got.errors, err.Error())
	}
	got.notes = strings.Join(notes, "; ")
	return got
}

func readText(file, column string) reading {
	return readAll(strings.NewReader(withIDs(file)), Syntax{}, column)
}

var soundFiles = map[string]string{
	"one a line":        "@1\n@2\n",
	"no last newline":   "@1\n@2",
	"CRLF":              "id\r\n@1\r\n@2\r\n\x1a",
	"blank rows":        "\n \nid,name\n\n@1,a\n,\n\"\",\"\"\n@2,b\n\n",
	"padding":           "  @1\t\n\u00a0@2\u200b\n",
	"zero-filled":       "0@1\n0000000000000@2\n",
	"spreadsheet guard": "=\"@1\"\n'@2\n",
	"guard in CSV":      "id,n\n\"=\"\"@1\"\"\",1\n'@2',2\n",
	"joined files":      "\ufeffid,n\n@1,1\n\ufeffid,n\n@2,2\n",
	"quotes":            "\"name\",\"order_id\"\n\"a, \"\"b\"\"\",\"@1\"\n5\" disk, \"@2\"\n",
	"cell of two lines": "note,id,more\n\"a\nb\",@1,\"c\n\nd\"\n\"e\"\"\n\",@2,\"f\ng\"\n",
	"semicolons":        "sep=;\nBetrag;Nummer\n1,5;@1\n2,5;@2\n",
	"semicolon in CSV":  "@1,a;b\n@2,c\n",
	"TSV":               "name\tid\n\t@1\nb, c\t@2\n",
	"no header":         "7,@1,1735689600000\n8,@2,1735689600000\n",
	"spaces":            "id                   name\n-------------------  ----\n@1  a\n@2  b\n",
	"title":             "Orders,2025\nExported on 2025-01-01,\n\nname,id\na,@1\nb,@2\n",
	"id among others":   "user_id,ID\n@2,@1\n@1,@2\n",
	"comments":          "# from the replica\n@1\n-- and the primary\n@2\n",
	"psql":              " name |         id\n------+-----\n \"a   | @1\n b    | @2\n(2 rows)\n\nTime: 0.512 ms\n",
	"psql, one column":  "db=# select id from t where id > 0;\n   id\n-------\n @1\n @2\n(2 rows)\n",
	"psql, unaligned":   "id|name\n@1|a\n@2|b\n(2 rows)\n",
	"mysql":             "+----+---+\n| id | n |\n+----+---+\n| @1 | a |\n| @2 | b |\n+----+---+\n2 rows in set (0.00 sec)\n\nmysql> \nBye\n",
	"psql, in Unicode":  " id │ n\n────┼───\n @1 │ a\n @2 │ b\n(2 rows)\n\ndb=# ",
	"DuckDB":            "D from t;\n┌───┬────┐\n│ n │ id │\n├───┼────┤\n│ a │ @1 │\n│ b │ @2 │\n└───┴────┘\n",
	"links":             "text,url,stars\na,https://a.example/u/1/status/@1?s=20,5\nb,a.example/p/@2/,6\n",
	"links, quoted":     "\"https://a.example/p?tags=a,b&id=@1\"\n/posts/hello-@2.html#top\n",
	"ID beside a link":  "order_id,url\n@1,https://a.example/@2\n@2,\n",
	"ID beside a time":  "created_ns,key\n1735689600000000000,@1\n1735689600000000000,@2\n",
	"last cell 0":       "@1,0\n@2,5\n",
	"point zero":        "id\n@1.0\n@2.000\n",
	"comma zero":        "n;id\na;@1,00\nb;@2,0\n",
	"pg_dump": "--\n-- PostgreSQL database dump\n--\n" + strings.Repeat("SET a = 1;\n", 200) +
		"COPY public.none (id) FROM stdin;\n\\.\nCOPY public.t (\"a, b\", id) FROM stdin;\n\"a\t@1\n-- b\t@2\n\\.\n\n" +
		"SELECT pg_catalog.setval('s', @2, true);\n",
	"pg_dump, joined":     "COPY t (id) FROM stdin;\n@1\n\\.\nCOPY t (id) FROM stdin;\n@2\n\\.",
	"JSON Lines":          "{\"msg\":\"up\"}\n{\"ts\":1735689600000000000,\"o\":{\"k\":@1}}\r\n\n{\"a\":[\"}\\\"\"], \"o.k\" : \"@2\" }",
	"JSON below a banner": "Starting up\n{\"id\":@1}\n# rotated\n{\"id\":@2}\n",
	"JSON from psql":      " doc\n-----\n {\"id\": @1}\n {\"id\": @2}\n(2 rows)\n",
	"JSON in a cell":      "doc\tid\n{\"a\":1}\t@1\n{}\t@2\n",
	"JSON array":          "[@1, \"@2\"]",
	"JSON records":        "[\n {\"id\": @1, \"tags\": [1]},\n {\"\\u0069d\": \"@2\"}\n]\n",
	"JSON, indented":      "{\n \"id\": @1\n}\n{\n \"id\": @2\n}\n",
	"JSON, wrapped":       `{"n":2,"data":[{"id":@1},{"id":@2}],"next":{"page":[2]}}`,
	"firn serve":          `{"ids":["@1"]}` + "\n" + `{"ids":[]}{"ids":["@2"]}`,
	"firn serve, slurped": `[{"ids":["@1"]},{"ids":["@2"]}]`,
	"quotes in TSV":       "name\tid\n\"big\t@1\n27\"\t\"@2\"\n",
	"hash in a row":       "# 1 of the year,@1\nb,@2\n",
	"links with tails":    "url\nhttps://a.example/@2/status/@1/photo/1\nhttps://a.example/status/@2/likes\n",
	"title, one column":   "Orders of today\nnumber\n@1\n@2\n",
	"title and no header": "Orders\na,@1\nb,@2\n",
	"title with a year":   "Orders,2025\nname,order_id\na,@1\nb,@2\n",
	"title and no id":     "Orders of today,,\nname,number,n\na,@1,1\nb,@2,2\n",
	"JSON, nested IDs":    `[{"cites":[{"id":7}],"id":@1},{"id":@2}]`,
	"Markdown":            "```\n| id |\n|:--|\n| @1 |\n| @2 |\n```\n",
}

func TestSoundFiles(t *testing.T) {
	encodings := []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for name, file := range soundFiles {
		for _, e := range encodings {
			encoded, err := e.NewEncoder().String(withIDs(file))
			if err != nil {
				t.Fatal(err)
			}
			got := readAll(iotest.OneByteReader(strings.NewReader(encoded)), Syntax{}, "")
			if !slices.Equal(got.ids, []layout.ID{firstID, secondID}) || got.errors != nil {
				t.Errorf("%s in %v: got %+v", name, e, got)
			}
		}
	}
}

func TestLastRowWithNoLineEndIsReadWithANote(t *testing.T) {
	for _, file := range []string{"10\n9", "@1\n874244142494646273", "id,n\n@1,a\n@2"} {
		if got := readText(file, ""); len(got.ids) != 2 || got.errors != nil || !strings.Contains(got.notes, "has no line end") {
			t.Errorf("%q: got %+v", file, got)
		}
	}
}

func TestOtherEncodingsGetNoVerdict(t *testing.T) {
	for _, e := range []encoding.Encoding{
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for name, file := range soundFiles {
			encoded, _ := e.NewEncoder().String(withIDs(strings.TrimPrefix(file, "\ufeff")))
			if got := readText(encoded, ""); got.ids != nil || len(got.errors) != 1 || !strings.Contains(got.errors[0], "UTF-8") {
				t.Errorf("%s in %v: got %+v", name, e, got)
			}
		}
	}
}

// Whatever stands around it, a line with an ID gives that ID or an error.
func TestNoIDIsPassedOver(t *testing.T) {
	for name, file := range soundFiles {
		lines := strings.SplitAfter(file, "\n")
		for _, planted := range []string{"%s", "# see the order %s for more", "-- %s", "a,%s", "%s\tb", `{"other":[%s]}`, "(%s rows)"} {
			for i := range min(len(lines), 12) {
				if strings.HasPrefix(name, "pg_dump") && planted != "%s" { // its statements and comments mention numbers
					continue
				}
				text := strings.Join(slices.Insert(slices.Clone(lines), i, fmt.Sprintf(planted, "1234567890123456789")+"\n"), "")
				got := readText(text, "")
				inOtherCell := len(got.ids) == 3 || strings.Contains(name, "two lines")
				if got.errors == nil && !slices.Contains(got.ids, 1234567890123456789) && !inOtherCell {
					t.Errorf("%s: %.200q: got %+v", name, text, got)
				}
			}
		}
	}
}

func TestShortIDsAndOtherFormats(t *testing.T) {
	for file, format := range map[string]layout.Format{
		"[0,10]":                            layout.Decimal,
		"n\n0.0\n10.0\n":                    layout.Decimal,
		"0\n10\n":                           layout.Decimal,
		"name,id,n\na,000,5\nb,10,6\n":      layout.Decimal,
		"Report;2025\nid;name\n0;a\n10;b\n": layout.Decimal,
		"n,key\n1,0000000000000000\n2,000000000000000A\n": layout.Hex,
		"identificator\n0000000000000\n000000000000a\n":   layout.Base32,
	} {
		if got := readAll(strings.NewReader(file), Syntax{Format: format}, ""); !slices.Equal(got.ids, []layout.ID{0, 10}) || got.errors != nil {
			t.Errorf("%q: got %+v", file, got)
		}
	}
}

func TestChoosingAColumn(t *testing.T) {
	for _, column := range []string{"buyer", "BUYER", "2"} {
		got := readText("order_id,buyer\n@1,@2\n", column)
		if !slices.Equal(got.ids, []layout.ID{secondID}) || got.errors != nil {
			t.Errorf("column %s: got %+v", column, got)
		}
	}
}

func TestShortFirstRowIsNoPlainList(t *testing.T) {
	if got := readText(",id\n7\n0,@2\n", "id"); !slices.Equal(got.ids, []layout.ID{secondID}) || len(got.errors) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestGuessesAreTold(t *testing.T) {
	for file, want := range map[string]string{
		"id\n@1\n":                     "",
		"name,order_id\na,@1\n":        `reading column "order_id"`,
		"oops\n@1\n":                   `taking "oops" for a header`,
		"Orders\nid\n@1\n":             `taking "Orders" for a title; lines: 1`,
		"Orders\n\nof today\nid\n@1\n": `taking "Orders\nof today" for a title; lines: 2`,
	} {
		if got := readText(file, ""); got.notes != want || len(got.ids) != 1 {
			t.Errorf("%q: got %+v, want %s", file, got, want)
		}
	}
}

func TestBadRowIsReportedAndReadingGoesOn(t *testing.T) {
	for file, want := range map[string]string{
		"15418156036x6036480\n@2\n":               `line 1: layout: not an ID: "15418156036x6036480"`,
		"order=@1,a\n@2,b\n":                      "line 1: ",
		",ann\n@2,bob\n":                          "line 1: the cell for the ID is empty",
		"name,order_id\nann,oops\nbob,@2\n":       "line 2: ",
		"# the order that failed is @1\nid\n@2\n": "line 1: ",
		"@2\nhttps://a.example/@1/status/@1x\n":   "has no ID",
		"Orders,2025\nname,number\na,@2\n":        `line 1: "Orders,2025" may be a row`,
		"12x\n@2\n":                               "line 1: ",
		"NULL\n@2\n":                              "line 1: ",
		"id\r\n\r\n-5\r\n@2\r\n":                  "line 3: ",
		"id\noops\n@2\n":                          "line 2: ",
		"id\n@2\n#N/A\n":                          "line 3: ",
		"@2\n# @1\n":                              "line 2: ",
		"@2\n@1,@1\n":                             "line 2: ",
		"@2\n\x1b[2J\n":                           `"\x1b[2J"`,
		"id,n\n,a\n@2,b\n":                        "line 2: the cell for the ID is empty",
		"n,id\na,@2\nb\n":                         `line 3: "b" has no column 2`,
		"n,id\na,@2\nb,7,@1\n":                    "line 3: 3 cells, where the table has 2",
		"n,id\n\"a\nb\",@2\nc,\n":                 "line 4: ",
		"id;n\n1,87424E+18;a\n@2;b\n":             "line 2: layout: not an ID: \"1,87424E+18\" is a floating-point number",
		"order=@1 user=ann\nid\n@2\n":             "line 1: ",
		"id\n9223372036854775808\n@2\n":           "line 2: layout: out of range",
		"n,id\na,@2\nid,n\n":                      "line 3: ",
		"id\n@2\n@1.5\n":                          "line 3: ",
		"id\n@2\n5.000\n":                         "line 3: ",
		"@2\nhttps://a.example/about\n":           "has no ID",
		"@2\nhttps://a.example/@1?reply=@2\n":     "two IDs",
		"COPY t (id) FROM stdin;\n\\N\n@2\n\\.\n": "line 2: ",
		"COPY t (id) FROM stdin;\n\n@2\n\\.\n":    "line 2: the cell for the ID is empty",
		"{\"id\":@2}\npanic: no\n":                `line 2: "panic: no" is not one whole JSON value`,
		"{\"id\":@2}\n{\"id\":18742":              "line 2: ",
		"{\"id\":@2}\n{\"id\":null}\n":            "line 2: ",
		"{\"id\":@2}\n{\"key\":@1}\n":             `line 2: the record has no field "id"`,
		"{\"id\":@2}\n{\"id\":@1,\"id\":@1}\n":    "two fields of the same name",
		"[\n@2,\n1.8742441424946463e18\n]":        "line 3: layout: not an ID: \"1.8742441424946463e18\" is a floating-point",
		"{\"ids\":[@2]}\n{\"error\":\"no\"}\n":    `line 2: the record has no field "ids"`,
		"[@2]\n{\"id\":@1}\n":                     "line 2: ",
		"id\n\"1,541,815,603,606\"\n@2\n":         "line 2: ",
	} {
		got := readText(file, "")
		if !slices.Equal(got.ids, []layout.ID{secondID}) || len(got.errors) != 1 || !strings.Contains(got.errors[0], want) {
			t.Errorf("%q: got %+v, want %s", file, got, want)
		}
	}
}

func TestUnreadableFileNamesTheCause(t *testing.T) {
	for _, c := range []struct{ file, column, want string }{
		{"order_id,user_id\n@1,@2\n", "", `line 2: columns "order_id", "user_id" could each hold the IDs; choose one with --column`},
		{"order_id,url\n77,https://a.example/p/@1\n", "", `columns "order_id", "url" could each`},
		{"@1,@2,@1\n", "1", "is a list of IDs"},
		{"order_id,user_id\n,@1\n@2,@1\n", "", `columns "order_id", "user_id" could each`},
		{"@1, @2\n", "", "give each ID of a list a line"},
		{"id\r@1\r@2\r", "", "lone CR"},
		{"id,n\n1,\"a\n2,b\"\n", "", "a quote stays open"},
		{"id,key\n1,@2\n", "", `columns "id", "key" could each`},
		{"@1 @2\n@2 @1\n", "", "columns 1, 2 could each"},
		{"id\n1,541,815,603,606,036,480\n", "", "line 2: "},
		{"id,n\n1,@1,a\n", "id", "the table has 2"},
		{"a,b\n@1,@2\n", "c", `no column "c": the header has "a", "b"`},
		{"a,a\n@1,@2\n", "a", "same name"},
		{"@1,@2\n", "3", "a number from 1 to 2"},
		{"id,n\n@1,\"a\n", "", "line 2: a quote is never closed"},
		{"id,n\n@1,\"a\n@2,b\n@1,c\"\n", "", "line 2: a quote stays open"},
		{"n,id\na,@2\n\"b,@1\n\"c\",@2\n", "", "line 3: a quote stays open"},
		{"hello\n", "", `no values to read, found up to line 1; the last text is "hello"`},
		{"id\n@1,@2\n", "", "line 2: "},
		{"text,stars\nhi,52\nho,17\n", "", `no column holds Snowflake IDs; to read other numbers, choose one of "text", "stars"`},
		{"text,stars\n,52\n", "", "no column holds Snowflake IDs"},
		{"hi,52\nho,17\n", "", "no column holds Snowflake IDs"},
		{"text,created_us\nhi,1735689600000000\n", "", "no column holds Snowflake IDs"},
		{"id,url\n1,https://a.example/p/@1\n", "", `columns "id", "url" could each`},
		{"INSERT INTO t VALUES (@1,'a'),(@2,'b');\n", "", "line 1: these are SQL statements, not rows; export one column"},
		{"BEGIN;\ninsert into \"t\" (id, n)\nvalues\n(@1,'a');\n", "1", "SQL statements"},
		{"-- MySQL dump 10.13\n" + strings.Repeat("SET a=1;\n", 200) + "INSERT INTO `t` VALUES\n(@1);\n", "", "line 202: these are SQL"},
		{"-- MySQL dump 10.13\nCREATE TABLE t (id bigint);\n", "", "SQL statements"},
		{"INSERT INTO t VALUES " + strings.Repeat("(1),", maxLine), "", "SQL statements"},
		{"COPY a (id) FROM stdin;\n@1\n\\.\nCOPY b (id) FROM stdin;\n@1\n\\.\n", "", `line 5: the rows of "b" follow those of another`},
		{"COPY a (id) FROM stdin;\n@1\n", "", "cut off"},
		{"d\":@1}\n", "", "line 1: "},
		{"PGDMP\x01", "", "pg_restore"},
		{"ids.txt\x00\x00ustar\x00@1\n", "", "unpack an archive"},
		{`{"order_id":@1,"user":{"id":@2}}`, "", `columns "order_id", "user.id" could each`},
		{`[{"text":"hi","stars":52}]`, "", "no column holds Snowflake IDs"},
		{`{"a":{"b":@1}}`, "b", `no column "b": the header has "a.b"`},
		{"[\n@1,\n@2", "", "line 3: the JSON is cut off"},
		{"[\n@1,\n@2 x]", "", "bad JSON from line 3 on"},
		{"-[ RECORD 1 ]---\nid | @1\n", "", `without \x`},
		{"\x1f\x8b\x08", "", "gzip"},
		{"PK\x03\x04", "", "workbook"},
		{"SQLite format 3\x00", "", "binary"},
	} {
		if got := readText(c.file, c.column); len(got.errors) != 1 || !strings.Contains(got.errors[0], c.want) {
			t.Errorf("%q: got %+v, want %s", c.file, got, c.want)
		}
	}
}

func TestEmptyTables(t *testing.T) {
	for _, file := range []string{"", "\n", "name,id\n", " id \n----\n(0 rows)\n", "Empty set (0.00 sec)\n", "[]", `{"ids":[]}`,
		"COPY t (id) FROM stdin;\n\\.\n",
	} {
		if got := readText(file, ""); got.ids != nil || got.errors != nil {
			t.Errorf("%q: got %+v", file, got)
		}
	}
}

// endless repeats its text for ever, and counts the bytes taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = e.text[(e.taken+i)%len(e.text)]
	}
	e.taken += len(p)
	return len(p), nil
}

func TestOversizedInputIsRefusedEarly(t *testing.T) {
	for _, c := range []struct{ start, rest, want string }{
		{"", "1", "line 1 is longer than 1 MiB"},
		{"@1\n", " ", "line 2 is longer than 1 MiB"},
		{"@1,a\n@2,\"", "\n", "line 2: a quote opens a row that is longer than 1 MiB"},
		{"", "[", "nested more than 100 deep"},
		{"", `{"a":`, "nested more than 100 deep"},
		{`[{"id":@1},`, "[", "nested more than 100 deep"},
		{`["`, "1", "longer than 1 MiB"},
		{`[@1,{"a":"`, "1", "longer than 1 MiB"},
		{`{"ids":[@1],"a":`, " ", "longer than 1 MiB"},
		{"", "words\n", "found up to line 100"},
	} {
		rest := &endless{text: c.rest}
		got := readAll(io.MultiReader(strings.NewReader(withIDs(c.start)), rest), Syntax{}, "")
		if len(got.errors) != 1 || !strings.Contains(got.errors[0], c.want) || rest.taken > 3*maxLine {
			t.Errorf("%q: got %+v after %d bytes", c.start+c.rest, got, rest.taken)
		}
	}
	if got := readText("7\n"+strings.Repeat(" ", maxLine-1)+"7\n", ""); len(got.ids) != 2 {
		t.Errorf("a line of exactly 1 MiB: %+v", got)
	}
}

func TestFirstValueNeedsNoFurtherInput(t *testing.T) {
	errBlocked := errors.New("would block")
	for _, start := range []string{"77\n", "@1\n", "id,n\r\n@1,a\r\n", "{\"id\":@1}\n", "[\n@1,"} {
		got := readAll(io.MultiReader(strings.NewReader(withIDs(start)), iotest.ErrReader(errBlocked)), Syntax{}, "")
		if len(got.ids) != 1 || !slices.Equal(got.errors, []string{errBlocked.Error()}) {
			t.Errorf("%q: got %+v", start, got)
		}
	}
}

// A terminal gives more after its end, if it is asked again.
type terminal struct{ reads []string }

func (t *terminal) Read(p []byte) (int, error) {
	text := t.reads[0]
	if t.reads = t.reads[1:]; text == "" {
		return 0, io.EOF
	}
	return copy(p, text), nil
}

func TestEndOfInputIsFinal(t *testing.T) {
	if got := readAll(&terminal{[]string{"7", "", "8\n", "", ""}}, Syntax{}, ""); !slices.Equal(got.ids, []layout.ID{7}) {
		t.Errorf("got %+v", got)
	}
}
