package dump

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
)

// readTimes spells out each row as line:key@time, and each error.
func readTimes(in io.Reader, column, key string) string {
	var got []string
	reader := Reader{Column: column, Others: []string{key}, Note: func(string) {}, BadRow: func(err *RowError) { got = append(got, err.Error()) }}
	err := reader.Times(in, func(row *Row) error {
		if !timestamp.IsTime(row.Main) {
			return fmt.Errorf("%q is no time", row.Main)
		}
		got = append(got, fmt.Sprintf("%d:%s@%s", row.Line, strings.TrimSpace(row.Others[0]), row.Main))
		return nil
	})
	if err != nil {
		got = append(got, err.Error())
	}
	return strings.Join(got, " ")
}

func TestTimesAndKeys(t *testing.T) {
	withTime := strings.NewReplacer("%T", "2024-01-02 03:04:05+00").Replace
	for _, c := range []struct{ file, column, key, want string }{
		{"key,at\na,%T\n\nb, %T\nkey,at\n", "at", "", "2:a@%T 4:b@%T"},
		{"at\n%T\n", "at", "at", "2:%T@%T"},
		{"%T;a,b\n%T;c\n", "1", "2", "1:a,b@%T 2:c@%T"},
		{"7\t1735689600\n8\t1735689600123", "2", "", "1:7@1735689600 2:8@1735689600123"},
		{"Exported,2025-01-01\n\nAt,key\n\"%T\",\"'a \"\"b\"\"\"\n", "at", "key", `4:'a "b"@%T`},
		{"key,at\na,\nb,soon\n", "at", "", `line 2: "" is no time line 3: "soon" is no time`},
		{"key,at\na,%T\nb,c,%T\nd\n", "at", "", `2:a@%T line 3: 3 cells, where the table has 2 line 4: "d" has no column 2`},
		{"key,at\na,%T\nat,key\nid,at\n", "at", "", `2:a@%T line 3: "key" is no time line 4: "at" is no time`},
		{" k | at\n---+---\n 1 | %T\n(1 row)\n", "at", "", "3:1@%T"},
		{" k │ at\n───┼───\n 1 │ %T\n(1 row)\n", "at", "", "3:1@%T"},
		{"+--+--+\n| k | at |\n+--+--+\n| 1 | %T |\n+--+--+\n1000 rows in set (0.00 sec)\n", "at", "", "4:1@%T"},
		{"COPY t (k, at) FROM stdin;\na\\tb\\\\\t%T\n\\N\t%T\n\\.\n", "at", "", "2:a\tb\\@%T 3:\\N@%T"},
		{`{"k":"a\"","m":{"at":"%T"}}` + "\n" + `{"k":null,"m":{"at":1735689600}}` + "\n{}", "m.at", "",
			`1:a"@%T 2:null@1735689600 line 3: the record has no field "m.at"`},
		{"{\"n\":1,\"rows\":[\n{\"k\":9007199254740993,\n\"at\":\"%T\"}]}", "rows.at", "", "2:9007199254740993@%T"},
		{`{"n":1,"rows":[{"at":"%T"}]}`, "rows.at", "n", `line 1, in the first record with "rows.at": no column "n": the header has "rows.at"`},
		{"key,at\na,%T\n", "when", "", `no column "when": the header has "key", "at"`},
		{"key,at\na,%T\n", "at", "k", `no column "k": the header has "key", "at"`},
		{"at\n%T,a\n", "at", "at", "line 2: \"%T,a\" is no time"},
		{"1 %T\n", "2", "", `no column "2", and no values to read, found up to line 1; the last text is "1 %T"`},
		{"a7,\nb8,\nc9,%T\n", "2", "", `line 1: "" is no time line 2: "" is no time 3:c9@%T`},
		{"key,made\na7,soon\nc9,%T\n", "2", "", `line 2: "soon" is no time 3:c9@%T`},
		{"id\tn\tat\n2\t\"big\t%T\n3\t27\"\t1735689600\n", "at", "", "2:2@%T 3:3@1735689600"},
		{"1,%T\nid,at\n", "at", "", `line 1: "1,%T" may be a row, but stands above the table; move it down, or remove it`},
		{"a,\nkey,made\nb,%T\n", "2", "", `line 1: "a," may be a row, but stands above the table; move it down, or remove it 3:b@%T`},
		{"Exported,2025-01-01\nid,at\n1,%T\n", "at", "", "3:1@%T"},
		{"", "at", "", ""},
		{"[]", "at", "", ""},
	} {
		if got := readTimes(strings.NewReader(withTime(c.file)), c.column, c.key); got != withTime(c.want) {
			t.Errorf("%q:\n got %q\nwant %q", c.file, got, withTime(c.want))
		}
	}
}

func TestIDsBesideAnotherColumn(t *testing.T) {
	for _, file := range []string{
		"at,key\n\"2024-01-02 03:04\",@1\n",
		" key | at\n---+---\n @1 | 2024-01-02 03:04\n",
		`[{"at":"2024-01-02 03:04","key":@1}]`,
	} {
		var got string
		var names []string
		reader := Reader{Others: []string{"at"}, Note: func(string) {}, Chosen: func(others []string) { names = others }}
		err := reader.IDs(strings.NewReader(withIDs(file)), Syntax{}, func(row *Row) error {
			got += fmt.Sprintf("%d %s=%s", row.ID, names[0], strings.TrimSpace(row.Others[0]))
			return nil
		})
		if err != nil || got != withIDs("@1 at=2024-01-02 03:04") {
			t.Errorf("%q: got %s, %v", file, got, err)
		}
	}
}

func TestRecordsWithoutTheNamedFieldAreCounted(t *testing.T) {
	file := strings.Repeat("{\"user\":@2}\n", 50_000) + "{\"order\":@1}\n"
	if got := readText(file, "order"); len(got.ids) != 1 || got.errors != nil || !strings.HasSuffix(got.notes, `"order": 50000`) {
		t.Errorf("got %+v", got)
	}
}

func TestJSONArrayMayBeLongerThanALine(t *testing.T) {
	const count = 100_000
	file := `{"data":[` + strings.Repeat(`{"id":@1},`, count-1) + `{"id":@2}]}`
	if got := readText(file, "id"); len(got.errors) != 1 || !strings.Contains(got.errors[0], `has "data.id"`) {
		t.Errorf("a wrong name: got %v", got.errors)
	}
	got := readText(file, "data.id")
	if len(got.ids) != count || got.errors != nil {
		t.Errorf("got %d IDs, %v", len(got.ids), got.errors)
	}
}
