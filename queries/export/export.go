// Package export writes query results for people, programs and spreadsheets.
package export

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tidemark-audit/tidemark/queries"
)

// Format is a way to write a result.
type Format string

// The formats of the commands.
const (
	Table Format = "table"
	CSV   Format = "csv"
	JSON  Format = "json"
)

// ParseFormat reads the value of --format.
func ParseFormat(text string) (Format, error) {
	if f := Format(strings.ToLower(text)); f == Table || f == CSV || f == JSON {
		return f, nil
	}
	return "", fmt.Errorf("%q is not a format: use table, csv or json", text)
}

// Write writes a result.
func (f Format) Write(w io.Writer, result *queries.Result) error {
	out := bufio.NewWriter(w)
	var err error
	switch f {
	case CSV:
		err = writeCSV(out, result, func(text string, _ queries.Column) string { return text })
	case JSON:
		err = writeJSON(out, result)
	default:
		err = writeTable(out, result)
	}
	return errors.Join(err, out.Flush())
}

// writeCSV writes RFC 4180. It is not encoding/csv, which cannot tell an empty
// text from NULL and alters line breaks inside a field.
func writeCSV(out *bufio.Writer, result *queries.Result, cell func(string, queries.Column) string) error {
	line := func(row []sql.NullString) error {
		for i, v := range row {
			if i > 0 {
				_ = out.WriteByte(',')
			}
			// An empty line would be skipped, so a lone NULL is quoted too.
			if strings.ContainsAny(v.String, ",\"\r\n") || (v.String == "" && (v.Valid || len(row) == 1)) {
				v.String = `"` + strings.ReplaceAll(v.String, `"`, `""`) + `"`
			}
			_, _ = out.WriteString(v.String)
		}
		_, err := out.WriteString("\r\n") // the writer keeps its first error
		return err
	}
	header := make([]sql.NullString, len(result.Columns))
	for i, c := range result.Columns {
		header[i] = sql.NullString{String: cell(c.Name, queries.Column{}), Valid: true}
	}
	if err := line(header); err != nil {
		return err
	}
	return result.Each(func(row []sql.NullString) error {
		for i, v := range row {
			if v.Valid {
				row[i].String = cell(v.String, result.Columns[i])
			}
		}
		return line(row)
	})
}

// writeJSON writes an array of objects, one to a line.
func writeJSON(out *bufio.Writer, result *queries.Result) error {
	opening := "[\n"
	err := result.Each(func(row []sql.NullString) error {
		fields := make([]string, len(row))
		for i, v := range row {
			fields[i] = quote(result.Columns[i].Name) + ":" + jsonValue(v, result.Columns[i])
		}
		_, err := out.WriteString(opening + "{" + strings.Join(fields, ",") + "}")
		opening = ",\n"
		return err
	})
	if err != nil {
		return err
	}
	if opening == "[\n" {
		_, err = out.WriteString("[]\n")
	} else {
		_, err = out.WriteString("\n]\n")
	}
	return err
}

func isSnapshotID(c queries.Column) bool { return strings.HasSuffix(c.Name, "snapshot_id") }

// jsonValue writes as a string any integer that a reader which uses doubles would damage.
func jsonValue(v sql.NullString, c queries.Column) string {
	switch {
	case !v.Valid:
		return "null"
	case c.Kind == queries.KindInteger:
		if _, err := strconv.ParseInt(v.String, 10, 54); err != nil || isSnapshotID(c) {
			return quote(v.String)
		}
		return v.String
	case c.Kind == queries.KindText || c.Kind == queries.KindTime || !json.Valid([]byte(v.String)):
		return quote(v.String)
	default:
		return v.String
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}
