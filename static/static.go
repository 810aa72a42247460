// Package static embeds the styles and scripts of the pages, so that nothing
// loads from another host.
package static

import "embed"

// Files holds the assets.
//
//go:embed app.css app.js icon.svg vendor/echarts
var Files embed.FS
