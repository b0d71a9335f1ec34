package dump

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/firn/firn/layout"
)

// FuzzReader puts a line with an ID after any text. That line must give a value or an error.
func FuzzReader(f *testing.F) {
	for _, file := range soundFiles {
		f.Add(withIDs(file), "", uint8(0))
	}
	f.Add("a,b\n017f22e2-79b0-7cc3-98c4-dc0c0c07398f,1565a11f6217a000\n", "b", uint8(1))
	f.Add(`{"a":[{"b":1}],"c":{"d":"\u0031"}}`, "c.d", uint8(0))
	f.Add("usr_1asd13xh1f800\n/o/tea-ord_7zzzzzzzzzzzzzzzzzzzzzzzzz?u=usr_1asd13xh1f80\n", "", uint8(0))
	f.Add("\xff\xfe1\x00\n\x00", "1", uint8(2))
	f.Fuzz(func(t *testing.T, file, column string, format uint8) {
		syntax := Syntax{Format: layout.Format(format % 3), UUIDs: true, Typed: true}
		before := readAll(strings.NewReader(file+"\n"), syntax, column)
		for _, message := range append(before.errors, before.notes) {
			checkPrintable(t, message)
		}
		const planted layout.ID = 1234567890123456789
		line := "\n" + syntax.Format.Text(planted) + "\n"
		if strings.HasPrefix(file, "\xff\xfe") || strings.HasPrefix(file, "\xfe\xff") { // there ASCII bytes would be no line
			return
		}
		after := readAll(strings.NewReader(file+line), syntax, column)
		if !slices.Contains(after.ids, planted) && after.errors == nil {
			t.Fatalf("the last line was skipped: %+v", after)
		}
	})
}

// FuzzCSV has encoding/csv write any text around a column of IDs. They must all come back, or the file be refused.
func FuzzCSV(f *testing.F) {
	f.Add("plain", "", uint8(0))
	f.Add("a \"b\",\nc", " ;|\t", uint8(1))
	f.Add("(2 rows)", "--\n\n", uint8(3))
	f.Fuzz(func(t *testing.T, left, right string, delimiter uint8) {
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma = rune(",;"[delimiter%2])
		rows := [][]string{{"left", "id", "right"}, {left, firstID.String(), right}, {right, secondID.String(), left}}
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		got := readAll(strings.NewReader(file.String()), Syntax{}, "id")
		if slices.Equal(got.ids, []layout.ID{firstID, secondID}) && got.errors == nil {
			return
		}
		// Only a cell that has a number on a line of its own, or a long one, can pass for a row.
		confusing := strings.ContainsAny(left+right, "0123456789")
		if got.errors == nil || !confusing {
			t.Fatalf("%q: got %+v", file.String(), got)
		}
	})
}

// FuzzJSON has encoding/json write any names and text around the IDs. They must all come back.
func FuzzJSON(f *testing.F) {
	f.Add("note", `}", "id": [`, false)
	f.Add("id.x", "\\", true)
	f.Fuzz(func(t *testing.T, name, text string, indented bool) {
		if name == "o" || name == "o.id" || len(name)+len(text) > 100 {
			return
		}
		var file strings.Builder
		w := json.NewEncoder(&file)
		if indented {
			w.SetIndent("", " ")
		}
		for _, id := range []any{int64(firstID), secondID} {
			if err := w.Encode(map[string]any{name: []any{text, map[string]string{"id": text}}, "o": map[string]any{"id": id, "z": text}}); err != nil {
				t.Fatal(err)
			}
		}
		got := readAll(strings.NewReader(file.String()), Syntax{}, "o.id")
		// Names match whatever their case and padding, so these two fields could pass for the one that is wanted.
		wanted := scan{Reader: Reader{Column: "o.id"}}
		if (wanted.isWanted(name) || wanted.isWanted(name+".id")) && got.errors != nil {
			return
		}
		if !slices.Equal(got.ids, []layout.ID{firstID, secondID}) || got.errors != nil {
			t.Fatalf("%q: got %+v", file.String(), got)
		}
	})
}

// FuzzTimeReader wants no panic, and no message that is unfit for a terminal.
func FuzzTimeReader(f *testing.F) {
	for _, file := range soundFiles {
		f.Add(strings.NewReplacer("@1", "2024-01-02 03:04:05", "@2", "1735689600").Replace(file), "id", "")
	}
	f.Fuzz(func(t *testing.T, file, column, key string) {
		reader := Reader{Column: column, Others: []string{key}, Note: func(text string) { checkPrintable(t, text) }}
		reader.BadRow = func(err *RowError) { checkPrintable(t, err.Error()) }
		if err := reader.Times(strings.NewReader(file), func(*Row) error { return nil }); err != nil {
			checkPrintable(t, err.Error())
		}
	})
}

func checkPrintable(t *testing.T, message string) {
	if strings.ContainsFunc(message, func(r rune) bool { return !strconv.IsPrint(r) }) {
		t.Fatalf("%q is not fit for a terminal", message)
	}
}
