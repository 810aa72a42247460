package queries

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Fault is what is wrong with a user's query, and where.
type Fault struct {
	Message      string
	Line, Column int    // from 1, in characters; 0 if it has no place
	Before, From string // that line, on either side of the place
}

// pointer is how DuckDB's messages end: an excerpt of the line, and a caret below it.
var pointer = regexp.MustCompile(`\s*\n(LINE (\d+): )(.*)\n( *)\^+\s*$`)

// Locate finds in a query the place that an error points to. The driver gives it only as text.
func Locate(query string, err error) Fault {
	f := Fault{Message: err.Error()}
	m := pointer.FindStringSubmatch(f.Message)
	if m == nil {
		return f
	}
	number, _ := strconv.Atoi(m[2])
	lines, excerpt, width := strings.Split(query, "\n"), strings.TrimSuffix(m[3], "..."), len(m[4])-len(m[1])
	if rest, shortened := strings.CutPrefix(excerpt, "..."); shortened {
		excerpt, width = rest, width-len("...")
	}
	if number < 1 || number > len(lines) || !strings.Contains(lines[number-1], excerpt) {
		return f
	}
	line := lines[number-1]
	offset := strings.Index(line, excerpt)
	for letters := uniseg.NewGraphemes(excerpt); letters.Next() && width >= letters.Width(); { // to DuckDB a tab has no width
		offset, width = offset+len(letters.Str()), width-letters.Width()
	}
	return Fault{strings.TrimSuffix(f.Message, m[0]), number, utf8.RuneCountInString(line[:offset]) + 1, line[:offset], line[offset:]}
}
