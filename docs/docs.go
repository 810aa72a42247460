// Package docs embeds the part of the manual that the SQL page shows.
package docs

import _ "embed"

// Views describes each view in a section: a paragraph, and then a table with a row for each column.
//
//go:embed views.md
var Views string
