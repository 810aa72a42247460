// Package static embeds the styles and scripts of the pages, so that nothing
// loads from another host.
package static

import "embed"

// Files holds the assets.
//
//go:embed css js icon.svg vendor/echarts vendor/idiomorph vendor/codemirror/codemirror.js vendor/codemirror/LICENSES
var Files embed.FS
