// Package dump reads columns from files as people and their tools save them. A dump is text in UTF-8, or in
// UTF-16 with a byte-order mark. Its lines end in LF or CRLF, and it may be gzipped. It is one of these:
//
//   - A table: one value a line, or cells divided by tabs, bars, semicolons or commas, or by spaces after an ID.
//     Only among semicolons and commas may a quoted cell hold the divider or span lines, since mysql and psql
//     do not quote.
//   - The plain output of pg_dump, with the rows of one table.
//   - JSON, or JSON Lines. Its columns are the paths of its fields.
//
// Around an ID there may be spaces, quotes, a spreadsheet's ="…" or leading apostrophe, zeros in front as from
// ZEROFILL, .0 behind, or a link.
//
// # Tables
//
// The header is the first line that has the column's name, within the first 100, and whatever is above it is
// a title. Every other line that is not filler or the header again is either read or reported. Filler is a blank
// row, a rule, a row count or a comment. A comment starts with #, -- or // and a space, and has no comma or other
// divider. Nothing that holds an ID is ever a title or filler.
//
// A last row with no line end is read, with a note that the file may be cut off.
//
// # Choosing the column
//
// A column is given by its name, or by its number from 1. If a table has a border on its left, as mysql draws it,
// the space outside the border is column 1. If none is given, it is the one called id, or else the only one that
// can be meant:
//
//   - It holds numbers of 15 digits or more, or else links with such numbers, and is not named as a time, such
//     as created_at.
//   - Or its name says ID, such as order_id. If the only column of long numbers has such a name, and the other
//     such columns are filled, it is the one.
//   - Or it is the only column.
//
// Anything else is an error, so that a column of prices or counts is never read by accident. So is a short id
// beside a long number. A column that is chosen by number or by its content may have one line of header, which has
// a word in that column. Notes say which column was chosen, and what was taken for a title or an unusual header.
//
// # JSON
//
// An ID may be a string or a number, and a number keeps all its digits. Arrays add nothing to a field's path,
// and may be of any length:
//
//	{"msg":"paid","order":{"id":1541815603606036480}}    order.id
//	[{"id":"1541815603606036480"}, …]                    id
//	{"data":[{"id":"1541815603606036480"}, …]}           data.id
//	{"ids":["1541815603606036480", …]}                   ids, as from firn serve
//	["1541815603606036480", …]                           no name
//
// If no field is named, the rules above choose among those of the first records. Records that lack a named field
// are passed over, and a note counts them. If the field was only guessed, a record that lacks it but has a long
// number elsewhere is a bad row.
//
// # Links
//
// The ID is the last part of the link's path, as in /orders/ID?ref=mail or /posts/my-title-ID.html. Failing that,
// it is the last value of the query or the fragment, as in /order?id=ID. Failing both, it is the last ID further up
// the path, as in /status/ID/photo/1.
//
// # Bad rows
//
// A bad row is reported with its line number, and reading goes on. These are bad rows:
//
//   - NULL, an empty cell, 1.87424E+18, or a row of totals;
//   - a row with too many cells;
//   - a link whose path and query both end in an ID, unless the two are spelled alike;
//   - a line of JSON Lines that is not valid JSON;
//   - a title or a comment that holds an ID, or a row above the header.
//
// # Files that are refused
//
// A wrong verdict is worse than none, so these stop the reading:
//
//   - INSERT statements, expanded output from \x or \G, or a list of IDs on one line. Export one ID a line.
//   - A pg_dump of several tables, in which a foreign key would pass for a duplicate. Use pg_dump --table.
//   - A quote that is not closed, or that would hide a row. Export only the column of IDs.
//   - Gzip, the output of pg_dump or a JSON array that is cut off or damaged. Export it again.
//   - A workbook, an archive or other binary data; UTF-32, or UTF-16 with no byte-order mark; lines that end in
//     a lone CR. Unpack it, or save it as CSV in UTF-8.
//   - Gzip that unpacks to over 16 MiB plus 200 times its size. Pipe it in through zcat, if you trust it.
//   - A line, a quoted row or a JSON record over 1 MiB, or JSON nested over 100 deep on the way to the records.
//     Pick out the IDs first.
package dump
